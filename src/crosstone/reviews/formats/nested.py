"""JSON and JSON Lines, flattened into columns such as `author.name`."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import cell_text, text_series
from crosstone.reviews.formats.decoding import TextFile
from crosstone.reviews.formats.table import BLOCK_CHARS, BLOCK_ROWS, Table, unique_names
from crosstone.reviews.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_NESTING,
    MAX_RECORD_BYTES,
    Allowance,
    check_expansion,
    check_size,
    check_width,
)

Record = dict[str, Any]
#: Refuses so many records, columns and characters if they are too many.
SizeCheck = Callable[[int, int, int], None]

# An id too long for 64 bits stays text.
_DECODER = json.JSONDecoder(
    strict=False, parse_int=lambda digits: int(digits) if len(digits) < 19 else digits
)
_LINES_FACTOR = 2  # JSON Lines may hold more, as only a block of them is in memory
_LONGEST_PREFIX = 1_000
# Real records spend more bytes than this on a value, which takes up to 200 once it is parsed.
_LEAST_BYTES_PER_VALUE = 8
_TOO_DEEP = f"it nests deeper than the limit of {MAX_NESTING} levels. Export flatter records."


def json_table(file: TextFile, allowance: Allowance) -> Table:
    """Read JSON Lines, or one JSON document with the reviews anywhere inside it."""

    def check(records: int, columns: int, chars: int) -> None:
        allowance.check_cells(records, columns, file.size)
        check_expansion(allowance.packed, chars)

    commas, *brackets = file.count(b",", b"[", b"{")
    values = sum(brackets) + commas // 2  # a list or an object takes twice a plain value's room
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
    text = file.head(file.size)
    items = []
    for value in _values(text, 1):
        items += _items(value, 0, check)
        check(len(items), 1, 0)
    return records_table(lambda: items, check)


def records_table(items: Callable[[], Iterable[Any]], check: SizeCheck | None = None) -> Table:
    """Go through the items twice: first for their keys and types, so that every block agrees."""
    kinds: dict[str, set[type]] = {}
    seen: set[tuple[object, ...]] = set()
    chars = 0
    for count, record in enumerate(_records(items()), 1):
        shape = (*record, *map(type, record.values()))
        if shape not in seen:
            if len(seen) < BLOCK_ROWS:
                seen.add(shape)
            for key, value in record.items():
                kinds.setdefault(key, set()).add(type(value))
            check_width(len(kinds))
        if check:
            chars += _chars(record)
            check(count, len(kinds), chars)
    return Table(_blocks(_records(items()), kinds))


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
        while True:
            while at < len(text) and text[at] in " \t\r\n,\ufeff\x1a":
                at += 1
            if at == len(text):
                return
            value, at = _DECODER.raw_decode(text, at)
            yield value
    except RecursionError:
        raise CrosstoneError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise CrosstoneError(
            f"line {line:,} is not valid JSON ({error.msg}). Mend it, or export the file again."
        ) from None


def _items(value: Any, depth: int, check: SizeCheck) -> list[Any]:
    """The reviews in a document: a list, the list inside a wrapper, or a frame saved by pandas."""
    if depth > MAX_NESTING:
        raise CrosstoneError(_TOO_DEEP)
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and _all(list, value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    parts = list(value.values())
    if _all(list, parts) and len({len(part) for part in parts}) == 1 and not _all(dict, parts[0]):
        check(len(parts[0]), len(parts), 0)
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if _all(dict, parts) and parts[0] and all(map(str.isdigit, parts[0])):
        check(len(parts[0]), len(parts), 0)
        return [{key: part.get(row) for key, part in value.items()} for row in parts[0]]
    if any(isinstance(part, str) and _is_text(key) for key, part in value.items()):
        return [value]
    if len(parts) > 1 and _all(dict, parts) and all(map(_has_text, parts)):
        return [{"key": key, **part} for key, part in value.items()]
    if len(parts) > 1 and all(_all(dict, part) and _has_text(part[0]) for part in parts):
        return [{"group": key, **item} for key, part in value.items() for item in part]
    inner = {
        key: _items(part, depth + 1, check) for key, part in value.items() if _is_container(part)
    }
    if not inner:
        return [value]

    def promise(key: str) -> tuple[bool, bool, int]:
        return any(map(_has_text, inner[key][:100])), _is_text(key), len(inner[key])

    return inner[max(inner, key=promise)]


def _records(items: Iterable[Any]) -> Iterator[Record]:
    """Flat records. A place or product that holds a list of reviews gives one for each."""
    for item in items:
        if not isinstance(item, dict):
            item = dict(enumerate(item)) if isinstance(item, list) else {"text": item}
            yield _flat({str(key): value for key, value in item.items()}, "", 1)
        elif not any(map(_is_container, item.values())):
            yield item
        elif key := next((key for key in item if _holds_reviews(key, item[key])), None):
            parent = _flat({other: item[other] for other in item if other != key}, "", 1)
            yield from (parent | _flat(review, f"{key}.", 2) for review in item[key])
        else:
            yield _flat(item, "", 1)


def _flat(record: Record, prefix: str, depth: int) -> Record:
    check_width(len(record))
    flat = {}
    for key, value in record.items():
        if _is_container(value):
            _check_depth(value, depth)
        if isinstance(value, dict):
            flat.update(_flat(value, f"{prefix}{key}."[:_LONGEST_PREFIX], depth + 1))
            check_width(len(flat))
        else:
            # A list takes far less room as the text that it will become.
            flat[f"{prefix}{key}"] = cell_text(value) if isinstance(value, list) else value
    return flat


def _check_depth(value: Any, depth: int) -> None:
    if depth >= MAX_NESTING:
        raise CrosstoneError(_TOO_DEEP)
    for inner in filter(_is_container, value.values() if isinstance(value, dict) else value):
        _check_depth(inner, depth + 1)


def _blocks(records: Iterator[Record], kinds: dict[str, set[type]]) -> Iterator[pl.DataFrame]:
    names = unique_names(text_series("", kinds))
    block: list[Record] = []

    def frame() -> pl.DataFrame:
        return pl.DataFrame(
            [
                _column(name, [record.get(key) for record in block], kinds[key] - {type(None)})
                for name, key in zip(names, kinds, strict=True)
            ]
        )

    chars = 0
    for record in records:
        block.append(record)
        chars += 50 * len(kinds) + _chars(record)
        if len(block) == BLOCK_ROWS or chars > BLOCK_CHARS:
            yield frame()
            block, chars = [], 0
    if block:
        yield frame()


def _chars(record: Record) -> int:
    return sum(len(value) for value in record.values() if isinstance(value, str))


def _column(name: str, values: list[Any], kinds: set[type]) -> pl.Series:
    if kinds == {bool}:
        return pl.Series(name, values, dtype=pl.Boolean)
    if kinds == {int}:
        return pl.Series(name, values, dtype=pl.Int64)
    if kinds and kinds <= {int, float}:
        return pl.Series(name, values, dtype=pl.Float64, strict=False)
    return text_series(name, (None if value != value else value for value in values))


def _holds_reviews(key: str, value: Any) -> bool:
    is_plural = "reviews" in vocab.words_of(str(key))
    return is_plural and _all(dict, value) and any(map(_has_text, value))


def _has_text(item: Any) -> bool:
    return isinstance(item, dict) and any(
        _is_text(key) and not isinstance(value, list | int | float) for key, value in item.items()
    )


def _is_text(key: str) -> bool:
    return vocab.says_only(vocab.words_of(key), vocab.TEXT)


def _is_container(value: Any) -> bool:
    return isinstance(value, (dict, list))


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)
