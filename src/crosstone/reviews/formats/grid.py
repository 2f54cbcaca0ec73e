"""Rows of cells, from a CSV file or a worksheet: where the header is and which rows are records."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import unguarded
from crosstone.reviews.formats.table import Table, unique_names

HEAD_ROWS = 200

Row = Sequence[str]

_MAX_TITLE_ROWS = 30
_VALUE = re.compile(
    r"[-+]?\d[\d\s.,:/+%TZ-]*(UTC|[AP]M)?|https?://.*|[^\s@]+@[\w.-]+|true|false|n/a|[★⭐☆]+", re.I
)
_UNIT = re.compile(r"|-|[(\[][^()\[\]]{1,20}[)\]]")
_SURVEY_MONKEY = ("response", "open-ended response")


@dataclass(frozen=True)
class Layout:
    """Where the records start among a grid's non-empty rows, and what their columns are called."""

    start: int
    width: int
    header: Row | None = None
    questions: Row = ()
    title_rows: int = 0
    known: int = 0  # how many headers are words that we know


def find_layout(rows: Sequence[Row]) -> Layout:
    """Find the header, if there is one, below any title rows."""
    rows = [[cell.strip() for cell in row] for row in rows]
    at = _header_row(rows)
    if at is None:
        width = max(map(len, rows), default=1)
        # A line of words above a first column of numbers or dates is a title, not a record.
        is_keyed = width > 1 and sum(is_value(row[0]) for row in rows) > 0.7 * len(rows)
        is_record = (is_value(row[0]) or any(row[1:]) for row in rows)
        start = next(i for i, found in enumerate(is_record) if found) if is_keyed else 0
        return Layout(start, width, title_rows=start)
    header, below = rows[at], rows[at + 1 : at + 3]
    questions: Row = ()
    start = at + 1
    if len(below) == 2 and below[1][0].startswith('{"ImportId"'):
        questions, start = below[0], at + 3
    elif below and _repeats_as_question(header, below[0]):
        questions, start = below[0], at + 2
    elif below and _filled(below[0]) > 1 and all(map(_UNIT.fullmatch, below[0])):
        start = at + 2
    elif below and not below[0][0] and any(cell.lower() in _SURVEY_MONKEY for cell in below[0]):
        header = [top or sub for top, sub in zip(header, [*below[0], *header], strict=False)]
        start = at + 2
    return Layout(start, len(header), header, questions, at, _known(header))


def grid_table(layout: Layout, blocks: Iterable[pl.DataFrame], sheet: str | None = None) -> Table:
    """Name the columns of the blocks below the header, and keep only their records."""
    header = unguarded(pl.Series(layout.header or [""] * layout.width, dtype=pl.String)).to_list()
    names = unique_names(header)
    notes = [f"Skipped {layout.title_rows} title row(s) at the top."] if layout.title_rows else []
    if layout.header is None and layout.width > 1:
        notes.append("There is no header row, so columns are numbered from 0.")
    return Table(
        (_records(block, layout, names) for block in blocks),
        has_header=layout.header is not None,
        questions=dict(zip(names, layout.questions, strict=False)),
        notes=notes,
        sheet=sheet,
    )


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date, a link or the like, which no header is."""
    return len(cell) < 2_000 and _VALUE.fullmatch(cell.strip()) is not None


def _records(block: pl.DataFrame, layout: Layout, names: list[str]) -> pl.DataFrame:
    """Leave out empty and ruled rows, totals, and the header where joined exports repeat it."""
    cells = [pl.nth(i).fill_null("") for i in range(layout.width)]
    if layout.width > 1:
        is_extra = pl.all_horizontal(
            cell.str.contains(r"^\s*(?:[-=_:]+\s*|```\w*)?$") for cell in cells
        )
        is_extra |= cells[0].str.contains(r"(?i)^\s*(?:grand )?(?:totals?|sum):?\s*$") & (
            pl.all_horizontal(cell.str.contains(r"^[\d\s.,%-]*$") for cell in cells[1:])
        )
        if layout.header:
            is_extra |= pl.all_horizontal(
                cell.str.strip_chars("\ufeff ") == name
                for cell, name in zip(cells, layout.header, strict=True)
            )
        block = block.filter(~is_extra)
    return pl.DataFrame(
        {name: unguarded(cells).replace("", None) for name, cells in zip(names, block, strict=True)}
    )


def _header_row(rows: list[list[str]]) -> int | None:
    used = len({i for row in rows for i, cell in enumerate(row) if cell})
    if used <= 1:
        return _lone_header([max(row, default="") for row in rows])
    top = rows[:_MAX_TITLE_ROWS]
    wide = [i for i, row in enumerate(top) if _filled(row) >= max(2, used / 2)]
    # A line such as "Hotel, Seaview" above the header is outscored by the header itself.
    scores = {
        i: (_known(row), _filled(row))
        for i, row in enumerate(top)
        if _known(row) and _has_names(row) and sum(at < i for at in wide) <= _metadata_rows(top, i)
    }
    if scores:
        best = max(scores, key=scores.__getitem__)
        if best in wide[:1] or 2 * scores[best][0] >= scores[best][1]:
            return best
    first = wide[0] if wide else 0
    return first if _stands_apart(rows[first], rows[first + 1 :]) else None


def _metadata_rows(rows: list[list[str]], header: int) -> int:
    """How many wide rows above a header may be notes: those that are only a key and a value."""
    is_certain = _known(rows[header]) >= 2
    return sum(_filled(row) <= 2 for row in rows[:header]) if is_certain else 0


def _lone_header(cells: list[str]) -> int | None:
    """In a single column, only a clear header is one: the first line may be a short review."""
    for at, cell in enumerate(cells[:5]):
        if vocab.says_only(vocab.words_of(cell), vocab.TEXT) and len(cell.split()) <= 2:
            return at
    first = cells[0] if cells else ""
    is_name = re.fullmatch(r"[A-Za-z]+(_\w+)+|Q\d+|0", first) or vocab.is_known_header(first)
    is_asked = first.endswith("?") and re.search(r"(?i)\b(you|your|vous|sie|usted)\b", first)
    return 0 if is_name or (is_asked and len(first) < 100 and len(cells) > 2) else None


def _stands_apart(row: Row, body: list[list[str]]) -> bool:
    """Whether a row of unknown words heads its columns: unlike them, it has no value or prose."""
    if list(row) in ([str(i) for i in range(len(row))], ["", *map(str, range(len(row) - 1))]):
        return True
    if not _has_names(row) or any(len(name) > 80 and "?" not in name for name in row):
        return False
    columns = [[r[i] for r in body if i < len(r) and r[i]] for i in range(len(row))]
    pairs = [(name, cells) for name, cells in zip(row, columns, strict=True) if name and cells]
    if any(sum(map(is_value, cells)) > 0.8 * len(cells) for _, cells in pairs):
        return True
    if any(name in cells for name, cells in pairs):
        return False
    return all(len(name.split()) <= 2 or name.endswith("?") for name in row)


def _repeats_as_question(header: Row, row: Row) -> bool:
    """Qualtrics writes "StartDate", then "Start Date" below it, and each question below its Q1."""
    same = [
        top != sub and bool(top) and top.lower() == sub.replace(" ", "").lower()
        for top, sub in zip(header, row, strict=False)
    ]
    return sum(same) >= 2


def _has_names(row: Row) -> bool:
    values = sum(map(is_value, row))
    return values == 0 or _known(row) >= 2 * values + 1


def _known(row: Row) -> int:
    return sum(map(vocab.is_known_header, row))


def _filled(row: Row) -> int:
    return sum(map(bool, row))
