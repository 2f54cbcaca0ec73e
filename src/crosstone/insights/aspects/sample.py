"""The clauses that aspects are fitted on: a bounded sample, however large or sorted the file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.topics import ENGLISH, FOREIGN, sides, topic_encoder
from crosstone.errors import CrosstoneError
from crosstone.insights.aspects.keywords import Mentions
from crosstone.insights.aspects.lexicon import Topic
from crosstone.insights.aspects.prototypes import Prototypes
from crosstone.insights.opinions import OpinionReader, with_languages
from crosstone.insights.themes import Clauses

SAMPLE_CLAUSES = 12_000

_CLAUSES_PER_REVIEW, _SHORT_CLAUSE, _LONG_CLAUSE = 60, 45, 120
# Fewer clauses than this are not worth a reading of their own.
_LEAST_READ = 500
# The multilingual encoder is large and slow: a stray review doesn't call for it.
_LEAST_FOREIGN_SHARE = 0.03
_FOREIGN_CLAUSES = 4_000


@dataclass(frozen=True)
class Encoded:
    """Clauses that one encoder reads: their `rows` among those `searched`, and their vectors."""

    searched: Mentions
    rows: Bools
    encoder: FrozenEncoder
    vectors: Floats

    def prototypes(self, topics: Sequence[Topic]) -> Prototypes:
        mentioned = self.searched.of([topic.keywords for topic in topics])[self.rows]
        guess = Prototypes.from_examples(self.encoder, topics, self.vectors, mentioned)
        return guess.adapted(topics, self.vectors, mentioned)


def draw_reviews(fields: pl.DataFrame) -> pl.DataFrame:
    """Enough distinct reviews to fill the sample, in an order that is not the file's.

    The sentiments take turns, so that the few complaints of a large, happy file are all read.
    No seed is used, so none changes the themes.
    """
    text = pl.col("text").cast(pl.String)
    tone = pl.col("sentiment") if "sentiment" in fields.columns else pl.lit("")
    keys = fields.select(key=text.hash(), chars=text.str.len_chars(), tone=tone).with_row_index()
    distinct = keys.drop_nulls().unique("key", keep="first")
    shuffled = distinct.sort(pl.col("key").rank().over("tone"), "key").head(SAMPLE_CLAUSES)
    chars = pl.col("chars").clip(0, _LONG_CLAUSE * _CLAUSES_PER_REVIEW)
    rows = shuffled.filter(chars.cum_sum() - chars < _LONG_CLAUSE * SAMPLE_CLAUSES)["index"]
    return with_languages(fields[rows])


def read_enough(reader: OpinionReader, reviews: pl.DataFrame) -> pl.DataFrame:
    """The statements of as many of the drawn `reviews` as it takes to fill the sample."""
    ends = reviews["text"].str.len_chars().fill_null(0).cast(pl.Int64).cum_sum().to_numpy()
    parts: list[pl.DataFrame] = []
    start, missing = 0, SAMPLE_CLAUSES
    while not parts or (missing > 0 and start < len(reviews)):
        chars = _SHORT_CLAUSE * max(missing, _LEAST_READ) + (ends[start - 1] if start else 0)
        end = int(np.searchsorted(ends, chars)) + 1
        parts.append(reader.read(reviews[start:end]).with_columns(pl.col("record") + start))
        start, missing = end, missing - len(early_clauses(parts[-1]))
    return renumbered(pl.concat(parts))


def renumbered(statements: pl.DataFrame) -> pl.DataFrame:
    """Those of several readings, in order, numbered as if they had been read together."""
    return statements.with_columns(
        pl.struct("record", name).rle_id().cast(statements[name].dtype).alias(name)
        for name in ("passage", "clause_id")
    )


def early_clauses(clauses: pl.DataFrame) -> pl.DataFrame:
    """So that no long review crowds out the others."""
    is_early = pl.int_range(pl.len()).over("record") < _CLAUSES_PER_REVIEW
    return clauses.filter(is_early).head(SAMPLE_CLAUSES)


def affordable(statements: pl.DataFrame) -> pl.DataFrame:
    early = early_clauses(statements)
    return early.filter(~pl.col("foreign") | (pl.col("foreign").cum_sum() <= _FOREIGN_CLAUSES))


def encode_clauses(clauses: Clauses) -> list[Encoded]:
    """The English clauses and, where a file has enough of them, the others."""
    searched, readable = Mentions(clauses.table["about"]), clauses.table["readable"].to_numpy()

    def encoded(side: str) -> Encoded:
        rows, encoder = sides(clauses.is_foreign)[side], topic_encoder(side)
        vectors = clauses.vectors(side, encoder)[readable[rows]]
        return Encoded(searched, rows & readable, encoder, vectors)

    groups = [encoded(ENGLISH)]
    if (clauses.is_foreign & readable).sum() > _LEAST_FOREIGN_SHARE * len(readable):
        # Offline, the English reviews still get their aspects.
        with suppress(CrosstoneError):
            groups.append(encoded(FOREIGN))
    return groups
