"""A file's themes, and how any clause finds its own among them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtr

from crosstone.arrays import Bools, Floats, Ints, unit_length
from crosstone.encoders.topics import WIDTH
from crosstone.insights.opinions import COMPLAINT
from crosstone.insights.themes.clauses import Clauses, list_kinds
from crosstone.insights.themes.clustering import NONE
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
# The usual error of an estimated vector's fit with a centre.
_FIT_ERROR = 0.07


def keyword_bonus(clauses: Clauses, rows: Ints, keywords: list[list[str]]) -> Floats:
    """For the statements at `rows`, and each list of keywords."""
    return np.where(clauses.bags.hold_stems(keywords)[clauses.rows[rows]], _KEYWORD, 0.0)


class Assignment(NamedTuple):
    """What the themes make of each statement."""

    #: Its row of their table, or NONE.
    rows: Ints
    #: How close it is to the centre of the nearest theme, less its doubt, so that quotes are sure.
    typicality: Floats
    is_vague: Bools
    #: The chance that the encoder's vector would give it another theme than its estimate does.
    doubt: Floats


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
    #: What an estimated vector gains for each centre, so that estimates don't change its count.
    offsets: Floats | None = None

    def centred(self, vectors: Floats) -> Floats:
        return unit_length(vectors - self.origin * vectors.any(axis=1, keepdims=True))

    def vectors(self, clauses: Clauses) -> Floats:
        """Each statement's centred vector, which is zero where it was not encoded."""
        if not self.is_fitted:
            return np.zeros((len(clauses.rows), WIDTH))
        return self.centred(clauses.places(self.reads_foreign).vectors[clauses.rows])

    def assign(self, clauses: Clauses) -> pl.DataFrame:
        """The statements with `theme`, its `aspect`, `vague`, `typicality` and a settled `kind`."""
        rows, typicality, is_vague, _ = self.nearest(clauses)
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
        rows = np.full(len(clauses.rows), NONE)
        typicality, doubt = np.zeros((2, len(rows)))
        if not self.is_fitted:
            return Assignment(rows, typicality, rows != NONE, doubt)
        (cosines, needed), listed = self.fits(clauses), clauses.is_listed
        choices = np.hstack([needed, cosines])
        rows[listed] = choices.argmax(axis=1) - 1
        typicality[listed] = cosines.max(axis=1, initial=0)
        if (is_estimated := clauses.is_estimated[clauses.rows])[listed].any():
            doubt[listed] = is_estimated[listed] * ndtr(-self._margins(choices) / _FIT_ERROR)
        vague = clauses.places(self.reads_foreign).vague[clauses.rows]
        is_vague = np.where(rows == NONE, vague > VAGUE, self._is_vague(rows))
        return Assignment(rows, typicality * (1 - doubt), is_vague, doubt)

    def _margins(self, choices: Floats) -> Floats:
        """The lead of each row's best choice over the best of another name. The first has none."""
        names = np.append(0, self.table["theme"].rank("dense").fill_null(0).to_numpy())
        is_rival = names != names[choices.argmax(axis=1), None]
        return np.asarray(choices.max(axis=1) - (choices * is_rival).max(axis=1))

    def fits(self, clauses: Clauses) -> tuple[Floats, Floats]:
        """For each listed statement, its fit with each centre, and the least that will do."""
        vectors, vague = clauses.places(self.reads_foreign)
        chosen = np.flatnonzero(clauses.is_listed)
        listed = clauses.statements.select("kind", "question", "is_open", "is_suspect")[chosen]
        own = clauses.rows[chosen]
        cosines = self.centred(vectors[own]) @ self.centres.T
        cosines += keyword_bonus(clauses, chosen, self.table["keywords"].to_list())
        if self.offsets is not None:
            cosines += self.offsets * clauses.is_estimated[own, None]
        cosines *= self._may_join(listed) & (vague[own] < SURELY_VAGUE)[:, None]
        doubts = listed["is_open"].to_numpy() * (2 - listed["is_suspect"].to_numpy())
        return cosines, TYPICAL + _FOR_A_MENTION * doubts[:, None]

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
        arrays = {"centres": self.centres, "origin": self.origin, "offsets": self.offsets}
        return Stored(settings, {key: array for key, array in arrays.items() if array is not None})

    @classmethod
    def from_stored(cls, stored: Stored) -> "Themes":
        return cls(
            pl.DataFrame(stored.settings["table"], COLUMNS),
            reads_foreign=stored.settings["reads_foreign"],
            is_fitted=True,
            **stored.arrays,
        )
