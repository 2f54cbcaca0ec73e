"""Which aspects a clause is about, from its keywords and its nearest topics."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, Ints, softmax
from crosstone.encoders.topics import ENGLISH, sides
from crosstone.insights.aspects.keywords import Mentions, mentions
from crosstone.insights.aspects.prototypes import Prototypes
from crosstone.insights.themes import Clauses
from crosstone.methods.student import Student
from crosstone.storage import Stored

# Log-odds. A keyword overrules all but a vector that is sure of another sense.
_KEYWORD, _BIAS = 5.0, -0.3
# The keywords are English, so other languages must do with less.
_FOREIGN = 1.0
# Against public annotations, a score of 0 is right about half the time and 9 nineteen in twenty.
_CALIBRATION = 0.3
_INHERITED, _OF_THE_WHOLE = 0.85, 0.8


@dataclass(frozen=True)
class Matcher:
    """Shares have a column for each aspect, and a last one for everything else."""

    #: A list for each aspect.
    keywords: list[list[str]]
    #: For each topic of the prototypes, its column.
    owners: Ints
    english: Prototypes
    foreign: Prototypes | None = None
    #: The aspect that names the thing reviewed, which takes what the first `given` leave.
    whole: int | None = None
    given: int = 0
    #: In a large model of format 1, it stands in for the English prototypes and their encoder.
    student: Student | None = None
    #: What an estimated vector gains for each aspect, so that estimates don't change its count.
    offsets: Floats | None = None

    def scores(self, clauses: Clauses, searched: Mentions) -> Floats:
        """For each clause and aspect, the log-odds of a match by its own vector and keywords."""
        own = np.clip(self._shares(clauses)[:, :-1], 1e-9, 1 - 1e-6)
        scores = np.log(own / (1 - own)) + _KEYWORD * searched.of(self.keywords) + _BIAS
        if self.offsets is not None:
            scores += self.offsets * clauses.is_estimated[:, None]
        return np.asarray(scores + _FOREIGN * clauses.is_foreign[:, None])

    def chances(self, clauses: Clauses, searched: Mentions) -> Floats:
        """For each clause and aspect, the chance of a match. It is one above a half."""
        chances: Floats = 1 / (1 + np.exp(-_CALIBRATION * self.scores(clauses, searched)))
        if self.whole is not None:
            chances[:, self.whole] = 0
        self._inherit(chances, clauses.table["subject"], searched.of(self.keywords))
        if self.whole is not None:
            is_read = ~clauses.is_foreign | (self.foreign is not None)
            is_left = (chances[:, : self.given].max(axis=1) <= 0.5) & is_read
            chances[:, self.whole] = _OF_THE_WHOLE * is_left
        return chances

    def _inherit(self, chances: Floats, subjects: pl.Series, mentioned: Bools) -> None:
        """Give a fragment with no aspect that of its subject.

        After "the staff were kind", "but slow" is about the staff. After "the room was clean",
        "but small" is about the room, and not about its cleanliness.
        """
        has_none = chances.max(axis=1) <= 0.5
        heirs = np.flatnonzero(subjects.is_not_null().to_numpy() & has_none)
        passes_on = mentions(subjects.gather(heirs), self.keywords) | ~mentioned[heirs - 1]
        chances[heirs] = _INHERITED * chances[heirs - 1] * passes_on

    def _shares(self, clauses: Clauses) -> Floats:
        """All zero for a clause in a language that the prototypes can't read."""
        shares = np.zeros((len(clauses.table), len(self.keywords) + 1))
        columns = np.eye(shares.shape[1])[self.owners]
        for side, rows in sides(clauses.is_foreign).items():
            prototypes = self.english if side == ENGLISH else self.foreign
            if self.student and side == ENGLISH:
                texts = clauses.table["about"].filter(rows).to_list()
                shares[rows] = softmax(self.student.logits(texts))
            elif prototypes and rows.any():
                vectors = clauses.vectors(side, prototypes.encoder)
                shares[rows] = prototypes.shares(vectors) @ columns
        return shares

    def to_stored(self) -> Stored:
        settings = {key: getattr(self, key) for key in ("keywords", "whole", "given")}
        parts = {"english": self.english, "foreign": self.foreign, "student": self.student}
        stored = {name: part.to_stored() for name, part in parts.items() if part}
        offsets = {} if self.offsets is None else {"offsets": self.offsets}
        return Stored(settings, {"owners": self.owners, **offsets}, stored)

    @classmethod
    def from_stored(cls, stored: Stored) -> "Matcher":
        foreign, student = stored.parts.get("foreign"), stored.parts.get("student")
        return cls(
            owners=stored.arrays["owners"],
            offsets=stored.arrays.get("offsets"),
            english=Prototypes.from_stored(stored.parts["english"]),
            foreign=Prototypes.from_stored(foreign) if foreign else None,
            student=Student.from_stored(student) if student else None,
            **stored.settings,
        )
