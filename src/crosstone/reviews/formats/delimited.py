"""CSV, TSV and plain text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.decoding import TextFile
from crosstone.reviews.formats.grid import grid_table
from crosstone.reviews.formats.headers import HEAD_ROWS, Layout, Row, find_layout, is_value
from crosstone.reviews.formats.table import Table
from crosstone.reviews.limits import MAX_RECORD_BYTES, MB, check_width
from crosstone.reviews.vocabulary import TEXT, says_only, words_of

_HEAD_CHARS = 200_000
_SEPARATORS = ",;\t|"
_UNSPLIT = "\x1f"  # a separator that no text has


@dataclass(frozen=True)
class _Dialect:
    separator: str
    escape: str | None = None
    quoted: bool = True
    padded: bool = False  # a space follows each separator

    def read(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )


def delimited_table(file: TextFile, header_row: int | None, *, is_plain: bool) -> Table:
    """Read a table, or one review a line where nothing separates columns."""
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    file.allowance.check_cells(file.line_ends, 1)
    dialect = _find_dialect(file.head(_HEAD_CHARS), (header_row or 1) - 1, is_plain)
    layout = find_layout((row for _, row in _rows(file.lines(), dialect)), header_row)
    is_list = is_plain and layout.width == 1 and header_row is None
    if is_list and (layout.title_rows or not says_only(words_of("".join(layout.header)), TEXT)):
        layout = Layout(start=0, width=1)
    # Short rows are filled up, so a wide header makes cells that the file does not hold.
    if not file.allowance.has_room(file.line_ends, layout.width, file.size):
        for records, _ in enumerate(row for _, row in _rows(file.lines(), dialect) if row):
            file.allowance.check_cells(records, layout.width, file.size)
    return grid_table(layout, _body(file, layout, dialect))


def _find_dialect(head: str, skipped: int, is_plain: bool) -> _Dialect:
    """Choose the separator that gives a header or even columns, and doesn't just cut up prose."""
    lines = list(islice(io.StringIO(head, newline=""), skipped, skipped + 20 * HEAD_ROWS))
    uses_backslash = re.search(r'\\"[^\r\n,;\t|"]', head) and not re.search(r'\w""|""\w', head)
    escape = "\\" if uses_backslash else None
    fits = {}
    for separator in filter(head.__contains__, _SEPARATORS):
        rows = _sample(lines, _Dialect(separator, escape))
        cells = [cell for row in rows for cell in row[1:] if cell]
        padded = sum(cell.startswith(" ") for cell in cells) > 0.8 * len(cells)
        dialect = _Dialect(separator, escape, padded=padded)
        if (rows := _sample(lines, dialect)) and (fit := _fit(rows, dialect, is_plain)):
            fits[dialect] = fit
    return max(fits, key=fits.__getitem__, default=_Dialect(_UNSPLIT, escape, quoted=not is_plain))


def _sample(lines: list[str], dialect: _Dialect) -> list[list[str]]:
    return list(islice((row for row in dialect.read(lines) if any(map(str.strip, row))), HEAD_ROWS))


def _fit(rows: list[list[str]], dialect: _Dialect, is_plain: bool) -> tuple[int, float, int] | None:
    check_width(len(rows[0]) if len(rows) > 1 and len(rows[0]) == len(rows[1]) else 0)
    layout = find_layout(rows)
    if layout.width < 2:
        return None
    body = rows[layout.start :] or rows
    width, count = Counter(map(len, body)).most_common(1)[0]
    evenness = count / len(body)
    if layout.known >= 2 or (layout.known and not dialect.padded and not is_plain):
        return (layout.known, evenness, layout.width)
    # Prose has spaces after its commas, so then a first row of words proves no header.
    even = [row for row in (rows if dialect.padded and width < 3 else body) if len(row) == width]
    has_values = any(all(map(is_value, cells)) for cells in zip(*even, strict=True))
    is_prose = dialect.separator in ",;" and (dialect.padded or is_plain) and not has_values
    is_even = width > 1 and evenness >= 0.6 and (not is_plain or evenness >= 0.9)
    return (layout.known, evenness, width) if is_even and not is_prose else None


def _rows(lines: Iterator[str], dialect: _Dialect) -> Iterator[tuple[int, Row]]:
    """Each row with the line that it starts on. A blank line has no cells, and "" has one."""
    if not dialect.quoted:
        yield from enumerate(([line.rstrip("\r\n")] if line.strip() else [] for line in lines), 1)
        return
    record: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            record.append(line)
            yield line

    number = 1
    while True:
        try:
            for row in dialect.read(feed(), strict=True):
                yield number, row
                number += len(record)
                record.clear()
            return
        except csv.Error as error:
            yield number, _with_stray_quote(record, number, dialect, str(error))
            put_back.extendleft(reversed(record[1:]))
            number += 1
            record.clear()


def _with_stray_quote(record: list[str], number: int, dialect: _Dialect, error: str) -> Row:
    """Read a line whose quotes are part of its text, or stop if the record's end is unknown."""
    line = record[0].rstrip("\r\n")
    if dialect.separator in ("\t", _UNSPLIT) and "limit" not in error:
        return line.split(dialect.separator)
    if len(record) == 1 and "expected after" in error:
        return next(dialect.read([line]))
    raise CrosstoneError(
        f"the quotation mark that opens a cell on line {number:,} is never properly closed"
        + (f" within the limit of {MAX_RECORD_BYTES // MB} MB" if "limit" in error else "")
        + ". The file may be cut short. Close the quote, or export the file again."
    )


def _body(file: TextFile, layout: Layout, dialect: _Dialect) -> Iterator[Row]:
    """The rows below the header, none of which may have more cells than it."""
    width = layout.width
    for number, row in islice(_rows(file.lines(), dialect), layout.start, None):
        if len(row) > width and dialect.separator == _UNSPLIT:
            row = [_UNSPLIT.join(row)]
        elif len(row) > width and any(map(str.strip, row[width:])):
            raise CrosstoneError(
                f"line {number:,} has {len(row)} cells, but the table has {width} columns. "
                f"Put quotation marks around each text that contains {dialect.separator!r}."
            )
        yield row
