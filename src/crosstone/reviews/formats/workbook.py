"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.grid import HEAD_ROWS, find_layout, grid_table
from crosstone.reviews.formats.table import Table
from crosstone.reviews.limits import (
    MAX_LOADED_BYTES,
    MAX_SHEET_CELLS,
    check_expansion,
    check_size,
    check_width,
)

# A cell that has content: one that only carries a style closes at once, with "/>".
_CELL = re.compile(rb'<(?:\w+:)?c [^>]{0,200}?\br="([A-Z]{1,3})(\d{1,7})"[^>/]{0,200}>')
_SAVE_AS_CSV = "Save the sheet as CSV."


def workbook_tables(content: bytes, wanted: str | int | None) -> list[Table]:
    """The wanted sheet, or else every visible sheet that has cells."""
    import fastexcel

    try:
        if content.startswith(b"PK"):
            _check_archive(content)
        book = fastexcel.read_excel(content)
        names = book.sheet_names if wanted is None else [_sheet_name(book.sheet_names, wanted)]
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        return [_table(sheet.to_polars(), sheet.name) for sheet in shown if sheet.height]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError) as error:
        raise CrosstoneError(
            "it is not a workbook that can be opened. It may be damaged, protected by a password, "
            "or a zip archive that needs unpacking first."
        ) from error


def _sheet_name(names: list[str], wanted: str | int) -> str:
    choices = {str(position): name for position, name in enumerate(names)}
    choices |= {name.strip().casefold(): name for name in names}
    if (name := choices.get(str(wanted).strip().casefold())) is None:
        raise CrosstoneError(f"--sheet {wanted} matches none of its sheets: {', '.join(names)}.")
    return name


def _table(grid: pl.DataFrame, sheet: str) -> Table:
    check_width(grid.width)
    grid = grid.filter(pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False))
    # A worksheet has no dates without a time: it shows a day as its midnight.
    grid = grid.with_columns(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
    layout = find_layout(grid.head(HEAD_ROWS).fill_null("").rows())
    return grid_table(layout, [grid.slice(layout.start)], sheet)


def _check_archive(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could ask for 500 GB."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(len(content), unpacked)
        check_size(unpacked, MAX_LOADED_BYTES, _SAVE_AS_CSV)
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as file:
                tail = b""
                while piece := file.read(1 << 20):
                    if cells := _CELL.findall(tail + piece):
                        letters, numbers = zip(*cells, strict=True)
                        columns = max(columns, *map(_column_number, set(letters)))
                        rows = max(rows, *map(int, set(numbers)))
                    tail = piece[-500:]
            if rows * columns > MAX_SHEET_CELLS:
                raise CrosstoneError(
                    f"a sheet spans {rows:,} rows and {columns:,} columns, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
