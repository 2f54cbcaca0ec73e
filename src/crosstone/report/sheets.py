"""Worksheets written row by row, in which every text stays text."""

import datetime
from collections.abc import Mapping
from typing import Any

import polars as pl

# Excel holds 32,767 UTF-16 units in a cell, and an emoji takes two.
_CELL_UNITS = 32_767
_CUT = " [… cut here]"
_FIRST_DATE = datetime.date(1900, 3, 1)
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


def fits_cell(text: str) -> bool:
    return len(text) <= _CELL_UNITS // 2 or len(text.encode("utf-16-le")) // 2 < _CELL_UNITS


class Sheets:
    """Adds to an XlsxWriter workbook."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.styles = {
            name: book.add_format({"valign": "top", **style}) for name, style in _STYLES.items()
        }

    def text(self, sheet: Any, row: int, column: int, text: str, style: str = "text") -> None:
        if not fits_cell(text):
            units = text.encode("utf-16-le")[: 2 * (_CELL_UNITS - len(_CUT) - 1)]
            text = units.decode("utf-16-le", "ignore") + _CUT
        if text.endswith("</r>"):
            # XlsxWriter takes "<r>...</r>" for its own rich text, and would not escape it.
            text += " "
        sheet.write_string(row, column, text, self.styles[style])

    def table(self, name: str, table: pl.DataFrame, styles: Mapping[str, str]) -> Any:
        """A sheet with a frozen header and filters. `styles` overrides what a type implies."""
        sheet = self.book.add_worksheet(name)
        kinds = [styles.get(column.name) or _style_of(column) for column in table]
        for index, (column, kind) in enumerate(zip(table, kinds, strict=True)):
            sheet.set_column(index, index, _width(column, kind))
            self.text(sheet, 0, index, column.name, "header")
        for row, values in enumerate(table.iter_rows(), start=1):
            for index, (value, kind) in enumerate(zip(values, kinds, strict=True)):
                if isinstance(value, str):
                    self.text(sheet, row, index, value, kind)
                elif value is None:
                    if kind == "input":
                        sheet.write_blank(row, index, None, self.styles[kind])
                elif kind != "date":
                    sheet.write_number(row, index, value, self.styles[kind])
                elif value >= _FIRST_DATE:
                    sheet.write_datetime(row, index, value, self.styles[kind])
                else:
                    self.text(sheet, row, index, value.isoformat())
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet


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
