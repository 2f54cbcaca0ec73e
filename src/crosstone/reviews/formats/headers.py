"""Which rows at the top of a grid are titles and headers, judged by the cells below them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import MISSING

HEAD_ROWS = 200

Row = Sequence[str]

_MAX_TITLE_ROWS, _MAX_HEADER_ROWS = 30, 4
_HEAD_CELL_CHARS = 10_000
_VALUE = re.compile(
    r"[-+]?\d[\d\s.,:/+%TZ-]*(UTC|[AP]M)?|https?://.*|[^\s@]+@[\w.-]+|true|false|n/a|[★⭐☆]+", re.I
)
_NOTATION = re.compile(r"-|[(\[][^()\[\]]{1,20}[)\]]|\{.*\}")  # a unit, or a field's id
_CODE = re.compile(r"[^\W\d]{1,4}\d\S*")  # Q2, QID4_TEXT
_SENTENCE_END = re.compile(r"[.!…。！]\W*$")


@dataclass(frozen=True)
class Layout:
    """At which of a grid's rows the records start, and what their columns are called."""

    start: int
    width: int
    header: Row = ()
    questions: dict[int, str] = field(default_factory=dict)
    title_rows: int = 0
    header_rows: Sequence[Row] = ()
    known: int = 0  # how many headers are words that we know


def find_layout(grid: Iterable[Row], header_row: int | None = None) -> Layout:
    """Find the header below any title rows, or take it from `header_row`, where 0 means none."""
    numbered = islice(enumerate(grid), (header_row or 1) - 1, None)
    filled = islice(((i, row) for i, row in numbered if any(map(str.strip, row))), HEAD_ROWS)
    head = {i: [cell[:_HEAD_CELL_CHARS].strip() for cell in row] for i, row in filled}
    places, rows = list(head), list(head.values())
    if header_row and header_row - 1 not in head:
        raise CrosstoneError(f"--header-row {header_row} names no row that has cells.")
    at = _header_row(rows) if header_row is None else 0 if header_row else None
    if at is None:
        width = max(map(len, rows), default=1)
        # A line of words above a first column of numbers or dates is a title, not a record.
        is_keyed = width > 1 and _are_values([row[0] for row in rows], 0.7) and header_row is None
        is_record = (is_value(row[0]) or any(row[1:]) for row in rows)
        titles = next(i for i, found in enumerate(is_record) if found) if is_keyed else 0
        return Layout(places[titles] if titles else 0, width, title_rows=titles)
    header, end = rows[at], at + 1
    questions: dict[int, str] = {}
    while end < min(len(rows), at + _MAX_HEADER_ROWS) and _continues(header, rows[end:]):
        pairs = list(zip_longest(header, rows[end], fillvalue=""))
        questions = {i: sub for i, (top, sub) in enumerate(pairs) if _spells(top, sub)} | questions
        questions |= _numbered_boxes(pairs)
        # Over a full row of names, a header that spans columns only sorts them into sections.
        has_sections = header[0] and not all(header) and all(rows[end])
        header = [
            sub if not top or (has_sections and "?" not in top) else top for top, sub in pairs
        ]
        end += 1
    start = places[end - 1] + 1
    return Layout(start, len(header), header, questions, at, rows[at:end], _known(header))


def _numbered_boxes(pairs: list[tuple[str, str]]) -> dict[int, str]:
    """Boxes that are only numbered, as under "Name three faults", ask the question above them."""
    boxes, spanning = {}, ""
    for position, (top, sub) in enumerate(pairs):
        spanning = top or spanning
        if spanning and not top and re.fullmatch(r"#?\d[.)]?", sub):
            boxes[position] = f"{spanning} ({sub})"
    return boxes


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date, a link or the like, which no header is."""
    return len(cell) < 2_000 and _VALUE.fullmatch(cell.strip()) is not None


def _header_row(rows: list[list[str]]) -> int | None:
    used = len({i for row in rows for i, cell in enumerate(row) if cell})
    if used <= 1:
        return _lone_header([max(row) for row in rows])
    top = rows[:_MAX_TITLE_ROWS]
    wide = [i for i, row in enumerate(top) if _filled(row) >= max(2, used / 2)]
    # "Exported, today" is only a note where a full row of names follows it.
    full = next((i for i in wide if _filled(top[i]) > 2), 0)
    if full and all(top[full]) and _stands_apart(top[full], rows[full + 1 :]):
        wide = wide[wide.index(full) :]
    first = wide[0] if wide else 0
    # Cells that each span many columns leave the upper of two header rows mostly blank.
    for upper in range(max(first - _MAX_HEADER_ROWS + 1, 0), first):
        pairs = zip_longest(rows[upper], rows[upper + 1])
        is_needed = _filled(rows[upper]) > 2 and any(name and not sub for name, sub in pairs)
        if is_needed and _has_names(rows[upper]) and _continues(rows[upper], rows[upper + 1 :]):
            return upper
    # A line such as "Hotel, Seaview" above the header is outscored by the header itself.
    scores = {
        i: (_known(row), _filled(row))
        for i, row in enumerate(top)
        if _known(row) and _has_names(row) and _may_follow([top[j] for j in wide if j < i], row)
    }
    if scores:
        best = max(scores, key=scores.__getitem__)
        if best in wide[:1] or 2 * scores[best][0] >= scores[best][1]:
            return best
    return first if _stands_apart(rows[first], rows[first + 1 :]) else None


def _may_follow(wide_rows: list[list[str]], header: Row) -> bool:
    """Wide rows may stand above a certain header, if each is only a key and a value."""
    return all(_known(header) >= 2 and _filled(row) <= 2 for row in wide_rows)


def _lone_header(cells: list[str]) -> int | None:
    """In a single column, only a clear header is one: the first line may be a short review."""
    for at, cell in enumerate(cells[:5]):
        if vocab.says_only(vocab.words_of(cell), vocab.TEXT) and len(cell.split()) <= 2:
            return at
    first = cells[0] if cells else ""
    is_name = re.fullmatch(r"[A-Za-z]+(_\w+)+|Q\d+|0", first) or vocab.is_known_header(first)
    is_long_name = first.istitle() and _names_text(first) and not _SENTENCE_END.search(first)
    is_asked = first.endswith("?") and re.search(r"(?i)\b(you|your|we|vous|sie|usted)\b", first)
    return 0 if is_name or ((is_asked or is_long_name) and len(first) < 100 and cells[2:]) else None


def _stands_apart(row: Row, body: list[list[str]]) -> bool:
    """Whether a row of unknown words heads its columns, because it is unlike their cells."""
    if list(row) in ([str(i) for i in range(len(row))], ["", *map(str, range(len(row) - 1))]):
        return True
    if not _has_names(row):
        return False
    pairs = [(name, _column(body, i)) for i, name in enumerate(row) if name]
    has_prose = any(len(name) > 80 and "?" not in name for name in row)
    if sum(_are_values(cells) for _, cells in pairs) > has_prose:
        return True
    if has_prose or any(name in cells for name, cells in pairs):
        return False
    phrases = [(name, cells) for name, cells in pairs if len(name.split()) > 2 and "?" not in name]
    if any(_SENTENCE_END.search(name) and not _is_unlike(name, cells) for name, cells in phrases):
        return False
    return not phrases or sum(_is_unlike(name, cells) for name, cells in pairs) >= 2


def _is_unlike(name: str, cells: list[str]) -> bool:
    """Whether a cell that none below repeats reads as their name, and not as one of them."""
    if "?" in name or len(cells) >= 3 * len(set(cells)) > 0:
        return True
    are_sentences = sum(bool(_SENTENCE_END.search(cell)) for cell in cells) > 0.8 * len(cells)
    return not _SENTENCE_END.search(name) and (_names_text(name) or are_sentences)


def _continues(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the first of these rows is more of the header: it has labels, and no value."""
    row, body = rows[0], [other for other in rows if other not in (header, rows[0])]
    pairs = dict(enumerate(zip_longest(header, row, fillvalue="")))
    named = {i: (top, sub) for i, (top, sub) in pairs.items() if top and sub}
    # A header that spans columns has its options below it, which may be numbers.
    spans = {i for i in named if i + 1 in pairs and pairs[i + 1][1] and not pairs[i + 1][0]}
    if not body or header == row or not _has_names([row[i] for i in named if i not in spans]):
        return False
    gaps = sum(not sub and len(_column(body, i)) == len(body) for i, (_, sub) in pairs.items())
    labels = sum(
        (i in spans and gaps > 0) or _is_label(top, sub, _column(body, i))
        for i, (top, sub) in named.items()
    )
    is_more = _filled(row) > 1 or gaps > 1 or any(_spells(*pair) for pair in named.values())
    enough = 2 if any(map(_CODE.fullmatch, header)) else 3
    return is_more and (labels >= enough or 2 * labels > len(named))


def _is_label(top: str, sub: str, cells: list[str]) -> bool:
    """Whether a cell says more of the header above it, and is not an answer like those below."""
    if _NOTATION.fullmatch(sub):
        return not any(map(_NOTATION.fullmatch, cells[1:]))
    if sub in cells or is_value(sub) or re.search(MISSING, sub):
        return False
    return (
        _are_values(cells)
        or vocab.is_known_header(sub)
        or top.lower().replace(" ", "") == sub.lower().replace(" ", "")
        or any("?" in one and _CODE.fullmatch(other) for one, other in ((top, sub), (sub, top)))
    )


def _spells(top: str, sub: str) -> bool:
    """Whether a lower header is the wording of a question that the upper one only stands for."""
    if not top or not sub or "?" in top or _NOTATION.fullmatch(sub):
        return False
    return "?" in sub or bool(_CODE.fullmatch(top)) or (" " not in top and sub.count(" ") > 1)


def _column(rows: list[list[str]], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _are_values(cells: list[str], share: float = 0.8) -> bool:
    """Whether a column holds values. Its first cells are let off, as they may be more headers."""
    cells = cells[min(2, len(cells) // 2) :]
    return sum(map(is_value, cells)) > share * len(cells)


def _names_text(name: str) -> bool:
    return bool(vocab.words_of(name) & vocab.TEXT)


def _has_names(row: Row) -> bool:
    values = sum(map(is_value, row))
    return values == 0 or _known(row) >= 2 * values + 1


def _known(row: Row) -> int:
    return sum(map(vocab.is_known_header, row))


def _filled(row: Row) -> int:
    return sum(map(bool, row))
