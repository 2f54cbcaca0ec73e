"""Rows of cells, from a CSV file or a worksheet, as a table of named columns."""

from collections.abc import Iterable
from itertools import islice, tee

import polars as pl

from crosstone.reviews.cells import text_series, unguarded
from crosstone.reviews.formats.headers import Layout, Row, find_layout
from crosstone.reviews.formats.table import Table, in_blocks, unique_names


def rows_table(rows: Iterable[Row], header_row: int | None) -> Table:
    """Read rows whose header is still to be found."""
    head, rows = tee(rows)
    layout = find_layout(head, header_row)
    return grid_table(layout, islice(rows, layout.start, None))


def grid_table(layout: Layout, rows: Iterable[Row]) -> Table:
    """Name the columns of the rows below the header, and keep only their records."""
    names = unique_names(unguarded(text_series("", layout.header or [""] * layout.width)))
    notes = [f"Skipped {layout.title_rows} title row(s) at the top."] if layout.title_rows else []
    if layout.header_rows[1:]:
        notes.append(f"The header has {len(layout.header_rows)} rows.")
    if not layout.header and layout.width > 1:
        notes.append("There is no header row, so columns are numbered from 0.")
    blocks = in_blocks(filter(None, rows), layout.width, lambda row: sum(map(len, row)))
    return Table(
        (_records(block, layout, names) for block in blocks),
        has_header=bool(layout.header),
        questions={names[position]: wording for position, wording in layout.questions.items()},
        notes=notes,
        is_grid=True,
    )


def _records(rows: list[Row], layout: Layout, names: list[str]) -> pl.DataFrame:
    """Leave out empty and ruled rows, totals, and the header where joined exports repeat it."""
    full = (row if len(row) >= len(names) else [*row, *[""] * len(names)] for row in rows)
    block = pl.DataFrame(list(map(text_series, names, zip(*full, strict=False))))
    cells = [pl.nth(i) for i in range(layout.width)]
    if layout.width > 1:
        is_extra = pl.all_horizontal(pl.all().str.contains(r"^\s*(?:[-=_:]+\s*|```\w*)?$"))
        is_extra |= cells[0].str.contains(r"(?i)^\s*(?:grand )?(?:totals?|sum):?\s*$") & (
            pl.all_horizontal(cell.str.contains(r"^[\d\s.,%-]*$") for cell in cells[1:])
        )
        for header in layout.header_rows:
            is_extra |= pl.all_horizontal(
                cell.str.strip_chars() == name for cell, name in zip(cells, header, strict=False)
            )
        block = block.filter(~is_extra)
    return pl.DataFrame([unguarded(column).replace("", None) for column in block])
