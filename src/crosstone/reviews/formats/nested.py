"""Records with objects and lists inside them, flattened into columns such as `author.name`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import UnionType
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import cell_text, text_series
from crosstone.reviews.formats.table import Table, in_blocks, unique_names
from crosstone.reviews.limits import MAX_NESTING, check_width
from crosstone.reviews.questions import is_question

Record = dict[str, Any]
#: Refuses so many records, columns and characters if they are too many.
SizeCheck = Callable[[int, int, int], None]

SAMPLE = 100
TOO_DEEP = f"it nests deeper than the limit of {MAX_NESTING} levels. Export flatter records."
_LONGEST_PREFIX = 1_000
_PROSE_WORDS = 5
_ANSWERS = re.compile(r"(?i)(?:answers|fields)$")
_QUESTION = re.compile(r"(?i)question|^label$")
_ANSWER = re.compile(r"(?i)(?:value|answer|response)\b")


def records_table(items: Callable[[], Iterable[Any]], check: SizeCheck | None = None) -> Table:
    """Go through the items twice: first for their keys and types, so that every block agrees."""
    are_holders = not any(has_text(flattened(as_record(i))) for i in islice(items(), SAMPLE))
    kinds: dict[str, set[type]] = defaultdict(set)
    chars = 0
    for count, record in enumerate(_records(items(), are_holders), 1):
        for key, value in record.items():
            kinds[key].add(type(value))
        check_width(len(kinds))
        if check:
            chars += _chars(record)
            check(count, len(kinds), chars)
    names = dict(zip(kinds, unique_names(text_series("", kinds)), strict=True))
    return Table(
        pl.DataFrame([_column(names[k], [r.get(k) for r in block], kinds[k]) for k in kinds])
        for block in in_blocks(_records(items(), are_holders), len(kinds), _chars)
    )


def as_record(item: object) -> Record:
    """A bare text or a list of cells as a record."""
    if isinstance(item, list):
        return {str(position): cell for position, cell in enumerate(item)}
    return item if isinstance(item, dict) else {"text": item}


def _records(items: Iterable[Any], are_holders: bool) -> Iterator[Record]:
    """Flat records. A place that holds reviews gives one for each, and so does a page of them."""
    for item in items:
        if are_all(dict, item):
            yield from _records(item, are_holders)
            continue
        record = as_record(item)
        if not any(isinstance(value, dict | list) for value in record.values()):
            yield record
            continue
        flat = flattened(record)
        held = [key for key, value in flat.items() if _holds_reviews(key, value, are_holders)]
        own = _with_lists_as_text({key: flat[key] for key in flat if key not in held})
        if not held:
            yield own
            continue
        # Lists such as "positive_reviews" and "negative_reviews" share their columns.
        parts = held + [k for k, v in flat.items() if v == [] and "reviews" in vocab.words_of(k)]
        for key in held:
            is_part = key != "reviews" and len(parts) > 1
            prefix, part = ("reviews.", {"list": key}) if is_part else (f"{key}.", {})
            for review in _whole_items(flat[key]):
                yield part | own | _with_lists_as_text(flattened(review, prefix, 2))


def _whole_items(items: list[Record]) -> list[Record]:
    """Items with no key in common are the parts of one, such as a comment and its reply."""
    merged = {key: value for item in items for key, value in item.items()}
    return [merged] if len(merged) == sum(map(len, items)) else items


def flattened(record: Record, prefix: str = "", depth: int = 1) -> Record:
    """A record whose objects have become keys such as `author.name`."""
    check_width(len(record))
    flat = {}
    for key, value in record.items():
        _check_depth(value, depth)
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{key}."[:_LONGEST_PREFIX], depth + 1))
            check_width(len(flat))
        else:
            flat[f"{prefix}{key}"] = value
        if are_all(dict, value) and _ANSWERS.search(str(key)):
            flat.update(filter(None, map(_question_and_answer, value)))
    return flat


def _question_and_answer(item: Record) -> tuple[str, Any] | None:
    """Survey tools list each answer beside its question, which then names its column."""
    given = {key: value for key, value in flattened(item).items() if value is not None}
    asked = (str(given[key]) for key in given if _QUESTION.search(key))
    question = next(filter(is_question, asked), None)
    answers = (given[key] for key in given if _ANSWER.match(key) and not key.endswith(".id"))
    return (question[:_LONGEST_PREFIX], next(answers, None)) if question else None


def _with_lists_as_text(flat: Record) -> Record:
    """A list takes far less room as the text that it will become."""
    return {key: cell_text(v) if isinstance(v, list) else v for key, v in flat.items()}


def _check_depth(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth >= MAX_NESTING:
            raise CrosstoneError(TOO_DEEP)
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)


def _chars(record: Record) -> int:
    return sum(len(value) for value in record.values() if isinstance(value, str))


def _column(name: str, values: list[Any], kinds: set[type]) -> pl.Series:
    kinds = kinds - {type(None)}
    if kinds == {bool}:
        return pl.Series(name, values, dtype=pl.Boolean)
    if kinds == {int}:
        return pl.Series(name, values, dtype=pl.Int64)
    if kinds and kinds <= {int, float}:
        return pl.Series(name, values, dtype=pl.Float64, strict=False)
    return text_series(name, (None if value != value else value for value in values))


def _holds_reviews(key: str, value: Any, is_holder: bool) -> bool:
    """Whether a list's items are the records. In a record with words of its own, few lists are."""
    is_meant = are_all(dict, value) and (is_holder or "reviews" in vocab.words_of(key))
    return is_meant and any(map(has_text, value))


def has_text(item: object) -> bool:
    """Whether a record has a key for a review's text, or else prose under any key."""
    return any(
        (isinstance(value, str) and value.count(" ") >= _PROSE_WORDS - 1)
        or (item is not value and is_text(key) and not isinstance(value, list | int | float))
        for key, value in as_record(item).items()
    )


def is_text(key: str) -> bool:
    """Whether a key names a review's text, or a list of reviews."""
    return vocab.says_only(vocab.words_of(str(key)), vocab.TEXT)


def are_all(kind: type | UnionType, values: object) -> bool:
    """Whether this is a list that has items, and only of one kind."""
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)
