"""Finding keywords in clauses."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from crosstone.arrays import Bools

_EDGE = r"(?-u:\b)"


class Mentions:
    """Searches some clauses, once for each list of keywords however often it is asked for."""

    def __init__(self, clauses: pl.Series) -> None:
        self._clauses = clauses.str.to_lowercase().to_frame()
        self._found: dict[tuple[str, ...], Bools] = {(): np.zeros(len(clauses), bool)}

    def of(self, keyword_lists: Sequence[Sequence[str]]) -> Bools:
        """Whether each clause (row) holds a keyword of each list (column)."""
        lists = list(map(tuple, keyword_lists))
        new = [keywords for keywords in dict.fromkeys(lists) if keywords not in self._found]
        table = self._clauses.select(
            pl.first().str.contains(_any_of(keywords)).alias(str(column))
            for column, keywords in enumerate(new)
        )
        self._found.update(zip(new, (column.to_numpy() for column in table), strict=True))
        found = np.array([self._found[keywords] for keywords in lists], bool)
        return found.reshape(len(lists), len(self._clauses)).T


def mentions(texts: pl.Series, keyword_lists: Sequence[Sequence[str]]) -> Bools:
    """The same in one call, for texts that often repeat or are null, as targets are."""
    texts = texts.fill_null("")
    distinct = texts.unique()
    rows = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return Mentions(distinct).of(keyword_lists).take(rows, axis=0)


@lru_cache(maxsize=1_000)
def _any_of(keywords: tuple[str, ...]) -> str:
    return "|".join(map(_pattern, keywords))


def _pattern(keyword: str) -> str:
    """Whole words, singular or plural, with spaces or hyphens. A final * stands for any ending."""
    words = re.split(r"[\s-]+", keyword.lower().rstrip("*").strip())
    stem = "[ -]+".join(map(pl.escape_regex, words))
    # Only Latin letters mark the edge of a word: Chinese has none.
    opening, closing = (bool(re.match("[a-z0-9]", end)) for end in (words[0][0], words[-1][-1]))
    if closing and not keyword.endswith("*"):
        stem = re.sub("(?<=[^aeiou])y$", "(?:y|ie)", stem) + f"(?:e?s)?{_EDGE}"
    return _EDGE + stem if opening else stem
