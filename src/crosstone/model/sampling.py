"""Bounded samples that depend on the texts alone, and not on their order in a file."""

import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Ints
from crosstone.reviews.words import MIX

Texts: TypeAlias = Sequence[str] | NDArray[Any]


def shuffled_distinct(texts: Texts, seed: int) -> Ints:
    """The first row of each distinct, non-empty text, in a pseudo-random order."""
    first = {text: row for row, text in reversed(list(enumerate(texts))) if text}
    sums = np.fromiter((zlib.crc32(text.encode()) for text in first), np.uint64, len(first))
    keys = (sums + np.uint64(seed % 2**32)) ** np.uint64(3) * MIX
    return np.fromiter(first.values(), np.intp, len(first))[np.argsort(keys, kind="stable")]


def within(rows: Ints, texts: Texts, most_rows: int, most_chars: int) -> Ints:
    """The leading `rows` that fit both limits. One very long text doesn't crowd out the rest."""
    rows = rows[:most_rows]
    lengths = np.array([min(len(texts[row]), most_chars // 50) for row in rows], int)
    return rows[: np.searchsorted(np.cumsum(lengths), most_chars, side="right")]
