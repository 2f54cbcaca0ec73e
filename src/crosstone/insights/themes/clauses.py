"""The clauses of some statements, split into words and encoded once for themes and aspects."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats, unit_length
from crosstone.encoders.bags import counted
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.memory import Memory
from crosstone.encoders.topics import ENGLISH, Topics, sides, topic_encoder
from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.subject import Subject
from crosstone.insights.themes.words import Bags

# "It never came back" needs the rest of its review.
_CONTEXT = 0.5
# A factor and a power, which lower and raise the chance that a clause is vague.
_WITH_A_SPECIFIC_WORD, _WITH_NONE = 0.6, 0.15


class Places(NamedTuple):
    """Each clause's vector in the topic space, or zeros, and its chance of being vague."""

    vectors: Floats
    vague: Floats


class Clauses:
    """`statements` gain `about`: the clause as it is read for its topic."""

    def __init__(
        self, statements: pl.DataFrame, subject: Subject, earlier: Memory | None = None
    ) -> None:
        is_first = statements["clause_id"].is_first_distinct()
        table = statements.filter(is_first)
        #: The first statement of each clause, and each statement's row of that table.
        self.table = table.with_columns(about=subject.left_out(table["clause"]))
        self.rows = is_first.to_numpy().cumsum() - 1
        self.statements = statements.with_columns(self.table["about"].gather(self.rows))
        self.is_foreign = table["foreign"].to_numpy()
        self.memory = Memory(earlier)
        self._vectors: dict[tuple[str, str], Floats] = {}
        self._places: dict[bool, Places] = {}

    @cached_property
    def bags(self) -> Bags:
        return Bags(self.table["about"])

    def vectors(self, side: str, encoder: FrozenEncoder) -> Floats:
        """Those of the English clauses, or of the foreign ones."""
        key = side, encoder.ref.checksum
        if key not in self._vectors:
            texts = self.table["about"].filter(sides(self.is_foreign)[side])
            self._vectors[key] = self.memory.encode(encoder, texts.to_list())
        return self._vectors[key]

    def places(self, reads_foreign: bool) -> Places:
        if reads_foreign not in self._places:
            self._places[reads_foreign] = self._placed(reads_foreign)
        return self._places[reads_foreign]

    def _placed(self, reads_foreign: bool) -> Places:
        is_read = self.table["readable"].to_numpy() & (reads_foreign | ~self.is_foreign)
        encoded = {
            side: self.vectors(side, topic_encoder(side))
            for side, rows in sides(self.is_foreign).items()
            if rows.any() and (reads_foreign or side == ENGLISH)
        }
        topics = Topics.at(encoded, self.is_foreign)
        vectors, vague = topics.vectors, self._vagueness(topics.vague) * is_read
        vectors[~is_read] = 0

        passage = self.table["passage"].rle_id().to_numpy()
        weights = counted(np.arange(len(passage)), np.bincount(passage), len(passage))
        weights.data = _CONTEXT * (1 - vague) / (np.bincount(passage, 1 - vague)[passage] + 1e-6)
        vectors += (weights @ vectors)[passage]
        vectors[~is_read] = 0
        return Places(unit_length(vectors), vague)

    def _vagueness(self, by_vector: Floats) -> Floats:
        """A vector hears mostly the anger in "you lost my bag, idiots", so the words have a say."""
        names_something = self.bags.have(lambda word: word[0].isalpha() and is_specific(word))
        english = np.where(
            names_something, _WITH_A_SPECIFIC_WORD * by_vector, by_vector**_WITH_NONE
        )
        return np.where(self.is_foreign, by_vector**2, english)
