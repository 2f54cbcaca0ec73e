"""The clauses of some statements, split into words and encoded once for themes and aspects."""

from copy import copy
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, unit_length
from crosstone.encoders.bags import counted
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.memory import Memory
from crosstone.encoders.static import estimate_vectors, token_counts
from crosstone.encoders.topics import ENCODERS, ENGLISH, Topics, sides, topic_encoder
from crosstone.insights.opinions import COMPLAINT, MENTION
from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.subject import Subject
from crosstone.insights.themes.words import Bags

# "It never came back" needs the rest of its review.
_CONTEXT = 0.5
# A factor and a power, which lower and raise the chance that a clause is vague.
_WITH_A_SPECIFIC_WORD, _WITH_NONE = 0.6, 0.15


def list_kinds(statements: pl.DataFrame) -> pl.Series:
    """The kind of theme that each statement may have."""
    kind = pl.when("is_open").then(pl.lit(COMPLAINT)).otherwise("kind")
    return statements.select(kind=kind).to_series()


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
        #: Whether each statement may have a theme.
        self.is_listed = (list_kinds(statements) != MENTION).to_numpy()
        #: Whether each clause's vector is the static student's estimate, and not the encoder's.
        self.is_estimated = np.zeros(len(table), bool)
        self.bags, self.memory = Bags(self.table["about"]), Memory(earlier)
        self._estimates: Floats | None = None
        self._vectors: dict[tuple[str, str], Floats] = {}
        self._places: dict[bool, Places] = {}

    @property
    def are_listed(self) -> Bools:
        """Whether each clause has a statement that may have a theme."""
        return np.bincount(self.rows, self.is_listed) > 0

    def estimating(self, chosen: Bools) -> "Clauses":
        """The same clauses, of which the encoder reads no English one that is `chosen`."""
        if self._estimates is None:
            tokens = token_counts(self.bags.words, self.bags.counts)
            self._estimates = estimate_vectors(tokens[~self.is_foreign])
        other = copy(self)
        other.is_estimated, other._vectors, other._places = chosen & ~self.is_foreign, {}, {}
        return other

    def vectors(self, side: str, encoder: FrozenEncoder) -> Floats:
        """Those of the English clauses, or of the foreign ones."""
        key = side, encoder.ref.checksum
        if key not in self._vectors:
            self._vectors[key] = self._encoded(sides(self.is_foreign)[side], encoder)
        return self._vectors[key]

    def _encoded(self, rows: Bools, encoder: FrozenEncoder) -> Floats:
        texts, is_exact = self.table["about"].filter(rows), ~self.is_estimated[rows]
        # The aspects of a model of format 1 have another encoder, which has no student.
        if self._estimates is None or is_exact.all() or encoder.ref.name != ENCODERS[ENGLISH]:
            return self.memory.encode(encoder, texts.to_list())
        vectors = self._estimates.copy()
        if is_exact.any():
            vectors[is_exact] = self.memory.encode(encoder, texts.filter(is_exact).to_list())
        return vectors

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
