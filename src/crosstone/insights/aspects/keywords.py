"""Finding keywords in clauses."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from crosstone.arrays import Bools

_EDGE = r"(?-u:\b)"


def mentions(clauses: pl.Series, keyword_lists: Sequence[Sequence[str]]) -> Bools:
    """Whether each clause (row) holds a keyword of each list (column)."""
    found = np.zeros((len(clauses), len(keyword_lists)), bool)
    searches = {
        str(column): pl.first().str.contains("|".join(map(_pattern, keywords)))
        for column, keywords in enumerate(keyword_lists)
        if keywords
    }
    if searches:
        table = clauses.str.to_lowercase().to_frame().select(**searches)
        found[:, list(map(int, searches))] = table.to_numpy()
    return found


def _pattern(keyword: str) -> str:
    """Whole words, singular or plural, with spaces or hyphens. A final * stands for any ending."""
    words = re.split(r"[\s-]+", keyword.lower().rstrip("*").strip())
    stem = "[ -]+".join(map(pl.escape_regex, words))
    # Only Latin letters mark the edge of a word: Chinese has none.
    opening, closing = (bool(re.match("[a-z0-9]", end)) for end in (words[0][0], words[-1][-1]))
    if closing and not keyword.endswith("*"):
        stem = re.sub("(?<=[^aeiou])y$", "(?:y|ie)", stem) + f"(?:e?s)?{_EDGE}"
    return _EDGE + stem if opening else stem
