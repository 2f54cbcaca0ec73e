"""A file's themes, and how any clause finds its own among them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, Ints, softmax, unit_length
from crosstone.encoders.topics import WIDTH
from crosstone.insights.opinions import COMPLAINT, MENTION
from crosstone.insights.themes.clauses import Clauses
from crosstone.insights.themes.clustering import NONE
from crosstone.methods.student import Student
from crosstone.storage import Stored

#: `theme` is null where a centre only keeps its clauses out of the other themes.
COLUMNS = pl.Schema(
    {
        **dict.fromkeys(("theme", "kind", "question", "aspect"), pl.String()),
        "vague": pl.Boolean(),
        "keywords": pl.List(pl.String),
    }
)
#: From the first probability a clause is a bare verdict, and from the second if it fits no theme.
SURELY_VAGUE, VAGUE = 0.8, 0.5

#: The cosine that a clause needs with a theme's centre, counting a bonus for one of its keywords.
TYPICAL = 0.54
_KEYWORD = 0.2
#: The cosine that does for it where keywords can't be counted.
NEAR = TYPICAL - _KEYWORD / 2
# A mention needs this much more to count as a complaint, and twice if it shows no unease.
_FOR_A_MENTION = 0.08


def keyword_bonus(clauses: Clauses, rows: Ints, keywords: list[list[str]]) -> Floats:
    """For the statements at `rows`, and each list of keywords."""
    return np.where(clauses.bags.hold_stems(keywords)[clauses.rows[rows]], _KEYWORD, 0.0)


def list_kinds(statements: pl.DataFrame) -> pl.Series:
    """The kind of theme that each statement may have."""
    kind = pl.when("is_open").then(pl.lit(COMPLAINT)).otherwise("kind")
    return statements.select(kind=kind).to_series()


class Assignment(NamedTuple):
    """What the themes make of each statement."""

    #: Its row of their table, or NONE.
    rows: Ints
    #: How close it is to the centre of the nearest theme.
    typicality: Floats
    is_vague: Bools


@dataclass(frozen=True)
class Themes:
    """A row of `table` for each of the `centres`. Rows of one name and kind are one theme."""

    table: pl.DataFrame = field(default_factory=COLUMNS.to_frame)
    centres: Floats = field(default_factory=lambda: np.zeros((0, WIDTH), np.float32))
    #: What all of the file's clauses have in common, which tells no theme from another.
    origin: Floats = field(default_factory=lambda: np.zeros(WIDTH, np.float32))
    reads_foreign: bool = False
    #: A model of format 1 has no themes, and must not need their encoder.
    is_fitted: bool = False
    #: On a large file, it stands in for the encoder. Its last classes are no theme, and vague.
    student: Student | None = None

    def centred(self, vectors: Floats) -> Floats:
        return unit_length(vectors - self.origin * vectors.any(axis=1, keepdims=True))

    def vectors(self, clauses: Clauses) -> Floats:
        """Each statement's centred vector, which is zero where it was not encoded."""
        if not self.is_fitted or self.student:
            return np.zeros((len(clauses.rows), WIDTH))
        return self.centred(clauses.places(self.reads_foreign).vectors[clauses.rows])

    def assign(self, clauses: Clauses) -> pl.DataFrame:
        """The statements with `theme`, its `aspect`, `vague`, `typicality` and a settled `kind`."""
        rows, typicality, is_vague = self.nearest(clauses)
        table = self.table.select("theme", "aspect")
        statements = clauses.statements.hstack(pl.concat([table, table.clear(1)])[rows])
        statements = statements.with_columns(vague=is_vague, typicality=typicality.round(4))
        # What leads up to a complaint, such as "I paid by card", is not a second one.
        is_best = pl.col("typicality").arg_max() == pl.int_range(pl.len())
        is_alone = (pl.col("is_open").all() & is_best).over("passage", "theme")
        is_raised = is_alone & pl.col("theme").is_not_null()
        return statements.with_columns(
            pl.when(is_raised | ~pl.col("is_open")).then(pl.col("theme", "aspect")),
            kind=pl.when(is_raised).then(pl.lit(COMPLAINT)).otherwise("kind"),
        )

    def nearest(self, clauses: Clauses) -> Assignment:
        statements = clauses.statements
        rows, typicality = np.full(len(statements), NONE), np.zeros(len(statements))
        if not self.is_fitted:
            return Assignment(rows, typicality, rows != NONE)
        if self.student:
            return self._by_student(self.student, statements)
        vectors, vague = clauses.places(self.reads_foreign)
        vague = vague[clauses.rows]
        is_listed = (list_kinds(statements) != MENTION).to_numpy()
        chosen = np.flatnonzero(is_listed & (vague < SURELY_VAGUE))
        listed = statements.select("kind", "question", "is_open", "is_suspect")[chosen]
        cosines = self.centred(vectors[clauses.rows[chosen]]) @ self.centres.T
        cosines += keyword_bonus(clauses, chosen, self.table["keywords"].to_list())
        cosines *= self._may_join(listed)
        doubts = listed["is_open"].to_numpy() * (2 - listed["is_suspect"].to_numpy())
        needed = TYPICAL + _FOR_A_MENTION * doubts
        rows[chosen] = np.column_stack([needed, cosines]).argmax(axis=1) - 1
        typicality[chosen] = cosines.max(axis=1, initial=0)
        is_vague = np.where(rows == NONE, vague > VAGUE, self._is_vague(rows))
        return Assignment(rows, typicality, is_vague)

    def _by_student(self, student: Student, statements: pl.DataFrame) -> Assignment:
        chances = softmax(student.logits(statements["about"].to_list()))
        known = chances.shape[1] - 2
        chances[:, :known] *= self._may_join(statements)[:, :known]
        best = chances.argmax(axis=1)
        rows = np.where(best < known, best, NONE)
        is_vague = (best > known) | self._is_vague(rows)
        return Assignment(rows, chances.max(axis=1), is_vague)

    def _is_vague(self, rows: Ints) -> Bools:
        return np.append(self.table["vague"].to_numpy(), False)[rows].astype(bool)

    def _may_join(self, statements: pl.DataFrame) -> Bools:
        """Themes of its kind and its question, or of any question if its own has none."""
        lists = pl.DataFrame([list_kinds(statements), statements["question"].fill_null("")])
        distinct = lists.unique(maintain_order=True).with_row_index()
        kinds, questions = self.table["kind"], self.table["question"].fill_null("")
        allowed = np.zeros((len(distinct), len(self.table)), bool)
        for row, kind, question in distinct.iter_rows():
            allowed[row] = (kinds == kind) & ((questions == question) | (question not in questions))
        return allowed[lists.join(distinct, lists.columns, maintain_order="left")["index"]]

    def to_stored(self) -> Stored:
        settings = {"table": self.table.to_dicts(), "reads_foreign": self.reads_foreign}
        parts = {"student": self.student.to_stored()} if self.student else {}
        return Stored(settings, {"centres": self.centres, "origin": self.origin}, parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "Themes":
        student = stored.parts.get("student")
        return cls(
            pl.DataFrame(stored.settings["table"], COLUMNS),
            reads_foreign=stored.settings["reads_foreign"],
            is_fitted=True,
            student=Student.from_stored(student) if student else None,
            **stored.arrays,
        )
