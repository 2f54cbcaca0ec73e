"""A workbook's sheets, in which every text stays text.

XlsxWriter lays them out. It takes 10 µs for a cell, so the tables' rows come from `rows`.
"""

import io
import re
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
import xlsxwriter

from crosstone.files import PathLike
from crosstone.report.rows import cut_to_cell, rows_as_xml

# Excel is wary of Zip64, so only a table whose XML may pass the plain format's limit gets it.
_ZIP64_BYTES = 2**30
_COMPRESSION = 2
_WIDEST = 34
_TEXT_WIDTH = 80

_STYLES: dict[str, dict[str, Any]] = {
    # The quote prefix keeps "=1+1" a text even after someone has edited the cell.
    "text": {"quote_prefix": True},
    "long": {"quote_prefix": True, "text_wrap": True},
    "number": {},
    "count": {"num_format": "#,##0"},
    "decimal": {"num_format": "0.0"},
    "gain": {"num_format": "+0.00;-0.00;0"},
    "percent": {"num_format": "0%"},
    "date": {"num_format": "yyyy-mm-dd", "align": "left"},
    "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": "#17598C", "quote_prefix": True},
    "title": {"bold": True, "font_size": 18},
    "heading": {"bold": True, "font_size": 13, "font_color": "#17598C"},
    "label": {"bold": True, "text_wrap": True, "quote_prefix": True},
    "input": {"bg_color": "#FFF5D1", "border": 1, "border_color": "#DFE2E5"},
}


class Sheets:
    """An XlsxWriter `book`, and the tables whose rows are put into it on saving."""

    def __init__(self) -> None:
        self._layout = io.BytesIO()
        self._tables: dict[str, pl.DataFrame] = {}
        self.book = xlsxwriter.Workbook(self._layout, {"in_memory": True})
        self.styles = {
            name: self.book.add_format({"valign": "top", **style})
            for name, style in _STYLES.items()
        }

    def text(self, sheet: Any, row: int, column: int, text: str, style: str = "text") -> None:
        text = cut_to_cell(text)
        if text.endswith("</r>"):
            # XlsxWriter takes "<r>...</r>" for its own rich text, and would not escape it.
            text += " "
        sheet.write_string(row, column, text, self.styles[style])

    def table(self, name: str, table: pl.DataFrame, styles: Mapping[str, str]) -> Any:
        """A sheet with a frozen header and filters. `styles` overrides what a type implies.

        The table must have a row.
        """
        sheet = self.book.add_worksheet(name)
        self._tables[f"xl/worksheets/sheet{len(self.book.worksheets())}.xml"] = table
        for index, column in enumerate(table):
            kind = styles.get(column.name) or _style_of(column)
            sheet.set_column(index, index, _width(column, kind))
            self.text(sheet, 0, index, column.name, "header")
            # A blank last row stands in for the rows: it sets the sheet's size and their styles.
            sheet.write_blank(table.height, index, None, self.styles[kind])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def save(self, path: PathLike) -> None:
        """Write the file. Each batch of rows goes to disk as it is made."""
        self.book.close()
        with (
            ZipFile(self._layout) as layout,
            ZipFile(path, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as packed,
        ):
            for name in layout.namelist():
                if name in self._tables:
                    self._fill(packed, name, layout.read(name).decode())
                else:
                    packed.writestr(name, layout.read(name))

    def _fill(self, packed: ZipFile, name: str, sheet: str) -> None:
        table = self._tables[name]
        start, end = sheet.rindex("<row "), sheet.rindex("</sheetData>")
        styles = re.findall(r' s="(\d+)"', sheet[start:end])
        with packed.open(name, "w", force_zip64=table.estimated_size() > _ZIP64_BYTES) as part:
            part.write(sheet[:start].encode())
            part.writelines(rows_as_xml(table, styles))
            part.write(sheet[end:].encode())


def _style_of(column: pl.Series) -> str:
    if column.dtype == pl.Date:
        return "date"
    return "number" if column.dtype.is_numeric() else "text"


def _width(column: pl.Series, kind: str) -> int:
    if kind == "long":
        return _TEXT_WIDTH
    # The header leaves room for its filter button.
    lengths = [len(column.name) + 5, 16 if kind == "input" else 0]
    if kind in ("text", "date"):
        lengths += [len(str(value)) + 2 for value in column.drop_nulls().head(200)]
    return min(_WIDEST, max(lengths))
