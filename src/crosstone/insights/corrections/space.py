"""How near each opinion is to a point in the themes' space, within bounded memory."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, Ints
from crosstone.encoders.topics import WIDTH, Topics
from crosstone.insights.themes import Subject, Themes
from crosstone.insights.themes.words import stems
from crosstone.model.routing import ENGLISH_ROUTE
from crosstone.parts import Parts
from crosstone.reviews.language import detect_languages

_CHUNK, _REMEMBERED = 10_000, 100_000
# Past this many quotes without a vector, only those that share a telling word are encoded.
_ALL_ENCODED = 2_000
_TELLING_SHARE, _MOST_WORDS = 0.05, 60


class Space:
    """The opinions' `vectors` where they were kept. Other quotes are encoded once needed."""

    def __init__(
        self, quotes: Parts, vectors: Floats | None, themes: Themes, subject: Subject
    ) -> None:
        self._quotes, self._vectors, self._themes, self._subject = quotes, vectors, themes, subject
        self._is_kept = np.zeros(quotes.height, bool)
        if vectors is not None:
            self._is_kept[:] = vectors.any(axis=1)
        self._encoded: dict[str, Floats] = {}

    def of_texts(self, texts: Sequence[str]) -> Floats:
        vectors = {text: self._encoded.get(text) for text in texts}
        if new := [text for text, vector in vectors.items() if vector is None]:
            about = self._subject.left_out(pl.Series(new)).to_list()
            is_foreign: Bools | bool = self._themes.reads_foreign and ~np.isin(
                detect_languages(about), list(ENGLISH_ROUTE)
            )
            found = self._themes.centred(Topics.of(about, is_foreign).vectors).astype(np.float16)
            vectors.update(zip(new, found, strict=True))
            if len(self._encoded) < _REMEMBERED:
                self._encoded.update(zip(new, found, strict=True))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, WIDTH)

    def of_opinions(self, rows: Ints) -> Floats:
        vectors, is_kept = np.zeros((len(rows), WIDTH), np.float32), self._is_kept[rows]
        if self._vectors is not None:
            vectors[is_kept] = self._vectors[rows[is_kept]]
        vectors[~is_kept] = self.of_texts(self._quotes.gather(rows[~is_kept])["quote"].to_list())
        return vectors

    def cosines(self, rows: Ints, points: Floats) -> Floats:
        """With one point, or with each column of several."""
        chunks = np.split(rows, range(_CHUNK, len(rows), _CHUNK))
        return np.concatenate([self.of_opinions(chunk) @ points for chunk in chunks])

    def worth_comparing(self, rows: Ints, cue: str) -> Ints:
        """The rising `rows`, or in a large file those that may be on the same thing as `cue`."""
        is_kept = self._is_kept[rows]
        if len(others := rows[~is_kept]) <= _ALL_ENCODED:
            return rows
        quote, words = pl.col("quote").str, list(dict.fromkeys(stems(cue)))[:_MOST_WORDS]
        tests = [quote.contains(_starting(word)).alias(word) for word in words]
        parts = self._quotes.gather_each(others)
        uses = pl.concat(part.select(quote.to_lowercase()).select(tests) for part in parts)
        counts = [int(used.sum()) for used in uses]
        most = max(_TELLING_SHARE * len(others), min(filter(None, counts), default=0))
        is_worth = is_kept.copy()
        for used, count in zip(uses, counts, strict=True):
            is_worth[~is_kept] |= used.to_numpy() & (count <= most)
        return rows[is_worth]


def _starting(stem: str) -> str:
    return r"\b" * stem.isascii() + re.escape(stem)
