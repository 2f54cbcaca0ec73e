"""The clauses that aspects are fitted on: a bounded sample, however large or sorted the file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from crosstone.arrays import Bools, Floats
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.errors import CrosstoneError
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import Topic
from crosstone.insights.aspects.prototypes import Prototypes
from crosstone.insights.opinions import with_languages
from crosstone.model.routing import MULTILINGUAL_LANGUAGES

_CLAUSES_PER_REVIEW, _LONG_CLAUSE = 60, 120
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


def draw_reviews(fields: pl.DataFrame, clauses: int, seed: int) -> pl.DataFrame:
    """Enough distinct reviews to fill so many long clauses, in an order that is not the file's."""
    text = pl.col("text").cast(pl.String)
    keys = fields.select(key=text.hash(seed), chars=text.str.len_chars()).with_row_index()
    shuffled = keys.drop_nulls().unique("key", keep="first").sort("key").head(clauses)
    chars = pl.col("chars").clip(0, _LONG_CLAUSE * _CLAUSES_PER_REVIEW)
    rows = shuffled.filter(chars.cum_sum() - chars < _LONG_CLAUSE * clauses)["index"]
    return with_languages(fields[rows])


def early_clauses(clauses: pl.DataFrame, most: int) -> pl.DataFrame:
    """So that no long review crowds out the others."""
    return clauses.filter(pl.int_range(pl.len()).over("record") < _CLAUSES_PER_REVIEW).head(most)


def encode_clauses(clauses: pl.DataFrame, encoder: FrozenEncoder) -> list[Encoded]:
    """The English clauses and, where a file has enough of them, the others."""
    foreign = clauses.filter("foreign", pl.col("language").is_in(MULTILINGUAL_LANGUAGES))
    groups = [Encoded.of(clauses.filter(~pl.col("foreign")), encoder)]
    if len(foreign) > _LEAST_FOREIGN_SHARE * len(clauses):
        # Offline, the English reviews still get their aspects.
        with suppress(CrosstoneError):
            multilingual = FrozenEncoder(MULTILINGUAL_ENCODER)
            groups.append(Encoded.of(foreign.head(_FOREIGN_CLAUSES), multilingual))
    return groups
