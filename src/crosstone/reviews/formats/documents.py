"""JSON and JSON Lines files: where in a document the records are."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import cell_text
from crosstone.reviews.formats.decoding import TextFile, pieces
from crosstone.reviews.formats.grid import rows_table
from crosstone.reviews.formats.nested import (
    SAMPLE,
    TOO_DEEP,
    SizeCheck,
    are_all,
    as_record,
    has_text,
    is_text,
    records_table,
)
from crosstone.reviews.formats.table import Table, unique_names
from crosstone.reviews.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_NESTING,
    MAX_RECORD_BYTES,
    Allowance,
    check_expansion,
    check_size,
)

# An id too long for 64 bits stays text.
_DECODER = json.JSONDecoder(
    strict=False, parse_int=lambda digits: int(digits) if len(digits) < 19 else digits
)
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,\ufeff\x1a]*")
_LINES_FACTOR = 2  # JSON Lines may hold more, as only a block of them is in memory
# Real records spend more bytes than this on a value, which takes up to 200 once it is parsed.
_LEAST_BYTES_PER_VALUE = 8
_DAY_OR_PAGE = re.compile(r"(?i)\d{4}-\d\d.*|page\W?_?\d+|\d{1,3}")


class _Collection(NamedTuple):
    """Items, and the keys that lead to them."""

    path: tuple[str, ...]
    items: list[Any]
    is_list: bool = True  # or else one object that may be a record


def json_table(file: TextFile, header_row: int | None) -> Table:
    """Read JSON Lines, or one JSON document with the reviews anywhere inside it."""
    allowance = file.allowance

    def check(records: int, columns: int, chars: int) -> None:
        allowance.check_cells(records, columns, file.size)
        check_expansion(allowance.packed, chars)

    # A list or an object takes twice a plain value's room.
    values = sum(
        piece.count(b"[") + piece.count(b"{") + piece.count(b",") // 2
        for piece in pieces(file.path, allowance)
    )
    if _is_json_lines(file):
        allowance.check_cells(file.line_ends, 1)
        allowance.check_values(values // _LINES_FACTOR)
        return records_table(lambda: _line_items(file), check)
    check_size(file.size, MAX_DOCUMENT_BYTES, "Save it as JSON Lines, which is read line by line.")
    # The document and its values are in memory together.
    check_expansion(2 * allowance.packed, 2 * file.size)
    Allowance(min(_LEAST_BYTES_PER_VALUE * allowance.packed, file.size)).check_values(
        values, _LEAST_BYTES_PER_VALUE
    )
    found = [
        c for value in _values(file.head(file.size), 1) for c in _collections(value, (), check)
    ]
    items, notes = _reviews([collection for collection in found if collection.items])
    if are_all(list, items) and not any(are_all(dict, row) for row in items):
        width = max(map(len, items))
        check(len(items), width, 0)
        rows = (
            [cell_text(cell) or "" for cell in row] + [""] * (width - len(row)) for row in items
        )
        table = rows_table(rows, header_row)
    else:
        table = records_table(lambda: items, check)
    table.notes.extend(notes)
    return table


def _is_json_lines(file: TextFile) -> bool:
    first, _, rest = file.head(MAX_RECORD_BYTES).lstrip().replace("\r", "\n").partition("\n")
    try:
        _DECODER.decode(first)
    except (ValueError, RecursionError):
        return False
    return bool(rest.strip())


def _line_items(file: TextFile) -> Iterator[Any]:
    for number, line in enumerate(file.lines(), 1):
        for value in _values(line, number):
            yield from value if isinstance(value, list) else (value,)


def _values(text: str, first_line: int) -> Iterator[Any]:
    """The JSON values that follow one another in a text."""
    at = 0
    try:
        while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
            value, at = _DECODER.raw_decode(text, gap.end())
            yield value
    except RecursionError:
        raise CrosstoneError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise CrosstoneError(
            f"line {line:,} is not valid JSON ({error.msg}). Mend it, or export the file again."
        ) from None


def _collections(value: Any, path: tuple[str, ...], check: SizeCheck) -> list[_Collection]:
    """Everything in a document that may be records, however deep it lies."""
    if len(path) > MAX_NESTING:
        raise CrosstoneError(TOO_DEEP)
    if isinstance(value, list):
        return [_Collection(path, value)]
    if isinstance(value, dict) and (rows := _saved_frame(value, check)):
        return [_Collection(path, rows)]
    parts = value.items() if isinstance(value, dict) else ()
    inner = [
        collection
        for key, part in parts
        if isinstance(part, dict | list)
        for collection in _collections(part, (*path, key), check)
    ]
    # A record may hold a list of replies, and a wrapper may have a description.
    is_named = path and any(isinstance(part, str) and is_text(key) for key, part in parts)
    is_wrapper = any(map(_has_reviews, inner))
    whole = [_Collection(path, [value], is_list=False)]
    if is_named or not inner or (has_text(value) and not is_wrapper):
        return whole
    # Without words anywhere in it, it may be a record that has only a rating.
    return inner if is_wrapper or not path else inner + whole


def _saved_frame(value: dict[str, Any], check: SizeCheck) -> list[dict[str, Any]]:
    """The rows of a frame that pandas saved, split or by column."""
    if isinstance(value.get("columns"), list) and are_all(list, value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    parts = list(value.values())
    if are_all(list, parts) and len({len(part) for part in parts}) == 1:
        parts = [dict(enumerate(part)) for part in parts]
    elif not (are_all(dict, parts) and all(map(str.isdigit, parts[0]))):
        return []
    row = [next(iter(part.values()), None) for part in parts]
    if are_all(dict | list, row) or any(isinstance(cell, dict) and has_text(cell) for cell in row):
        return []
    check(len(parts[0]), len(parts), 0)
    return [{key: part.get(i) for key, part in zip(value, parts, strict=True)} for i in parts[0]]


def _reviews(found: list[_Collection]) -> tuple[list[Any], list[str]]:
    """The likeliest collection and all like it, with the keys that tell them apart as columns."""
    if not found:
        return [], []
    best = max(found, key=lambda c: (_has_reviews(c), any(map(is_text, c.path)), len(c.items)))
    fields = _fields(best)
    siblings = [c for c in found if c is best or _is_sibling(c, best, fields)]
    levels: dict[int, str] = {}
    for level in range(max(len(c.path) for c in siblings)):
        keys = {c.path[level] for c in siblings if c.path[level:]}
        if len(keys) > 1:
            is_group = best.is_list or level < len(best.path) - 1
            name = "group" if is_group and not all(map(_DAY_OR_PAGE.fullmatch, keys)) else "key"
            levels[level] = unique_names([*fields, *levels.values(), name])[-1]
    items: list[Any] = []
    for path, listed, _ in siblings:
        place = {name: path[level] for level, name in levels.items() if path[level:]}
        items += [place | as_record(item) for item in listed] if place else listed
    unread = [c for c in found if _has_reviews(c) and not _is_sibling(c, best, fields)]
    paths = ", ".join(f'"{".".join(c.path)[:60]}"' for c in unread[:5])
    note = f"{sum(len(c.items) for c in unread):,} item(s) of another kind are not read: {paths}."
    return items, [note] if unread else []


def _is_sibling(other: _Collection, best: _Collection, fields: set[str]) -> bool:
    """Whether a collection has most of the best one's fields, or some and a place like its own."""
    if not fields or other.is_list != best.is_list:
        return other.is_list == best.is_list and _has_reviews(other)
    if best.is_list and _has_rated_text(best) and _has_rated_text(other):
        return True
    own = _fields(other)
    shared = len(fields & own)
    if best.is_list and other.path[-1:] != best.path[-1:]:
        return 3 * shared > len(fields) + len(own)
    return shared > 0 and (best.is_list or len(other.path) == len(best.path))


def _has_reviews(collection: _Collection) -> bool:
    return any(map(has_text, collection.items[:SAMPLE]))


def _has_rated_text(collection: _Collection) -> bool:
    """Whether the items are reviews beyond doubt, whatever they call their fields."""
    return any(
        any(is_text(key) and isinstance(value, str) for key, value in item.items())
        and any(vocab.says_only(vocab.words_of(key), vocab.RATING) for key in item)
        for item in map(as_record, collection.items[:SAMPLE])
    )


def _fields(collection: _Collection) -> set[str]:
    return {key for item in collection.items[:SAMPLE] if isinstance(item, dict) for key in item}
