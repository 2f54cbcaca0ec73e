"""Columns that say again what others say: copies, excerpts, translations and joins."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import as_text
from crosstone.reviews.columns.profile import Column, spread

_ROWS, _CHARS, _MOST_COLUMNS = 150, 3_000, 30
# Stems survive cleaning, and without short words two unrelated texts share little.
_STEM = re.compile(r"\b\w{4}")
_CONTAINED = 0.8
_LEAST_PAIRS, _SAME_LENGTHS = 12, 0.9

Stems = list[set[str]]


def without_copies(text: Sequence[Column], title: Column | None) -> list[Column]:
    """Keep the parts of a join, and of two copies the fuller or the original one."""
    if len(text) < 2:
        return list(text)
    compared = sorted(text, key=lambda column: -column.length)[:_MOST_COLUMNS]
    cells = {
        column: as_text(spread(column.values, _ROWS)).fill_null("").str.head(_CHARS).to_list()
        for column in (*compared, *filter(None, [title]))
    }
    stems = {column: _stems(texts) for column, texts in cells.items()}

    def is_in(part: Column, *wholes: Column) -> bool:
        return _share_in(stems[part], [stems[whole] for whole in wholes]) >= _CONTAINED

    dropped = set()
    for column in compared:
        parts = [other for other in stems if is_in(other, column) and not is_in(column, other)]
        if any(not is_in(a, b) and not is_in(b, a) for a, b in combinations(parts, 2)) and is_in(
            column, *parts
        ):
            dropped.add(column)
    for pair in combinations(sorted(compared, key=_originality, reverse=True), 2):
        first, second = pair
        if dropped.intersection(pair) or (first.is_question and second.is_question):
            continue
        if is_in(second, first) or first.sample.equals(second.sample):
            dropped.add(second)
        elif is_in(first, second):
            dropped.add(first)
        elif not (first.box or second.box) and _vary_together(cells[first], cells[second]):
            dropped.add(second)
    return [column for column in text if column not in dropped]


def _originality(column: Column) -> tuple[bool, float, int, int]:
    is_named = column.says_only(vocab.TEXT)
    return is_named, round(column.filled, 1), -len(column.words), -column.position


def _stems(cells: list[str]) -> Stems:
    """Each cell's stems, without those that most cells have, such as a join's "Liked:"."""
    stems = [set(_STEM.findall(cell.lower())) for cell in cells]
    counts = Counter(stem for cell in stems for stem in cell)
    most = max(0.7 * sum(map(bool, stems)), 3)
    return [{stem for stem in cell if counts[stem] <= most} for cell in stems]


def _share_in(part: Stems, wholes: list[Stems]) -> float:
    rows = zip(part, *wholes, strict=True)
    found = sum(len(cell & set().union(*others)) for cell, *others in rows)
    return found / max(sum(map(len, part)), 1)


def _vary_together(first: list[str], second: list[str]) -> bool:
    """A translation shares no words with its original, but is long where that is long."""
    lengths = np.log([(len(a), len(b)) for a, b in zip(first, second, strict=True) if a and b])
    if len(lengths) < _LEAST_PAIRS or lengths.std(axis=0).min() < 0.2:
        return False
    return bool(np.corrcoef(lengths.T)[0, 1] >= _SAME_LENGTHS)
