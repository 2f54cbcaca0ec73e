"""Excel and OpenDocument workbooks."""

import zipfile

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.extent import check_workbook
from crosstone.reviews.formats.grid import HEAD_ROWS, find_layout, grid_table
from crosstone.reviews.formats.table import Table
from crosstone.reviews.limits import Allowance, check_width


def workbook_tables(content: bytes, wanted: str | int | None, allowance: Allowance) -> list[Table]:
    """The wanted sheet, or else every visible sheet that has cells."""
    import fastexcel

    try:
        check_workbook(content, allowance)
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
