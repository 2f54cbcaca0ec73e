"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.extent import check_workbook
from crosstone.reviews.formats.grid import rows_table
from crosstone.reviews.formats.table import Table
from crosstone.reviews.limits import Allowance, check_width
from crosstone.reviews.reading import Overrides

_ERROR_VALUE = re.compile(rb"v>#(?:[A-Z]+!|GETTING_DATA)</")


def workbook_tables(content: bytes, overrides: Overrides, allowance: Allowance) -> list[Table]:
    """The wanted sheet, or else every visible sheet that has cells."""
    import fastexcel

    try:
        check_workbook(content, allowance)
        try:
            grids = _grids(content, overrides.sheet)
        except fastexcel.CalamineError:
            grids = _grids(_with_plain_errors(content), overrides.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError) as error:
        raise CrosstoneError(
            "it is not a workbook that can be opened. It may be damaged, protected by a password, "
            "or a zip archive that needs unpacking first."
        ) from error
    # Of several sheets, one that ends above the named header row is not the one meant.
    tall = {name: grid for name, grid in grids.items() if len(grid) > (overrides.header_row or 0)}
    return [_table(grid, overrides.header_row, name) for name, grid in (tall or grids).items()]


def _grids(content: bytes, wanted: str | int | None) -> dict[str, pl.DataFrame]:
    import fastexcel

    book = fastexcel.read_excel(content)
    names = book.sheet_names if wanted is None else [_sheet_name(book.sheet_names, wanted)]
    sheets = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
    shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    return {sheet.name: sheet.to_polars() for sheet in shown if sheet.height}


def _with_plain_errors(content: bytes) -> bytes:
    """The loader refuses Excel's newer error values, such as #SPILL!, but reads #N/A as empty."""
    mended = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(mended, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, _ERROR_VALUE.sub(b"v>#N/A</", old.read(name)))
    return mended.getvalue()


def _sheet_name(names: list[str], wanted: str | int) -> str:
    choices = {str(position): name for position, name in enumerate(names)}
    choices |= {name.strip().casefold(): name for name in names}
    if (name := choices.get(str(wanted).strip().casefold())) is None:
        raise CrosstoneError(f"--sheet {wanted} matches none of its sheets: {', '.join(names)}.")
    return name


def _table(grid: pl.DataFrame, header_row: int | None, sheet: str) -> Table:
    check_width(grid.width)
    # A worksheet has no dates without a time: it shows a day as its midnight.
    grid = grid.select(pl.all().fill_null("").str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
    rows = (row if any(map(str.strip, row)) else () for row in grid.iter_rows())
    table = rows_table(rows, header_row)
    # In one block, so that sheets can be compared by their length.
    blocks = list(table.blocks)
    return replace(table, blocks=iter([pl.concat(blocks)] if blocks else []), sheet=sheet)
