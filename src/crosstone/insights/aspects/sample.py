"""The clauses that aspects are fitted on: a bounded sample, however large or sorted the file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.insights.aspects.evidence import clauses_of
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import Topic
from crosstone.insights.aspects.prototypes import Prototypes

_CLAUSES_PER_REVIEW = 60
# The multilingual encoder is large and slow: a stray review doesn't call for it.
_LEAST_FOREIGN_SHARE = 0.03
_FOREIGN_CLAUSES = 1_500


@dataclass(frozen=True)
class Encoded:
    """Clauses that one encoder reads, with their vectors."""

    clauses: pl.DataFrame
    encoder: FrozenEncoder
    vectors: Floats

    @classmethod
    def of(cls, clauses: pl.DataFrame, encoder: FrozenEncoder) -> "Encoded":
        return cls(clauses, encoder, encoder.encode(clauses["clause"].to_list()))

    def first_guess(self, topics: Sequence[Topic]) -> tuple[Prototypes, Bools]:
        """Prototypes from examples alone, and which topics' keywords each clause holds."""
        mentioned = mentions(self.clauses["clause"], [topic.keywords for topic in topics])
        return Prototypes.from_examples(self.encoder, topics, self.vectors, mentioned), mentioned

    def prototypes(self, topics: Sequence[Topic]) -> Prototypes:
        guess, mentioned = self.first_guess(topics)
        return guess.adapted(topics, self.vectors, mentioned)


def draw_clauses(fields: pl.DataFrame, most: int, seed: int) -> tuple[pl.DataFrame, float]:
    """The clauses of distinct reviews in random order, and an estimate of the file's count."""
    scored = np.flatnonzero(fields["text"].is_not_null().to_numpy())
    drawn = fields[np.random.default_rng(seed).permutation(scored)[:most]]
    distinct = drawn.filter(pl.col("text").is_first_distinct())
    # No clause is this short on average, so longer reviews than these would only be cut off.
    chars = pl.col("text").cast(pl.String).str.len_chars().clip(0, 100 * _CLAUSES_PER_REVIEW)
    kept = distinct.filter(chars.cum_sum() - chars < 200 * most)
    clauses = clauses_of(kept)
    estimate = len(clauses) * len(scored) / max(1, len(kept))
    is_early = pl.int_range(pl.len()).over("record") < _CLAUSES_PER_REVIEW
    return clauses.filter(is_early).head(most), estimate


def encode_clauses(clauses: pl.DataFrame, encoder: FrozenEncoder) -> list[Encoded]:
    """The English clauses and, where a file has enough of them, the others."""
    foreign = clauses.filter("foreign")
    groups = [Encoded.of(clauses.filter(~pl.col("foreign")), encoder)]
    if len(foreign) > _LEAST_FOREIGN_SHARE * len(clauses):
        multilingual = FrozenEncoder(MULTILINGUAL_ENCODER)
        groups.append(Encoded.of(foreign.head(_FOREIGN_CLAUSES), multilingual))
    return groups
