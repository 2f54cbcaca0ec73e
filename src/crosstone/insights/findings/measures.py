"""The things that are counted in reviews, and how to report each finding about them once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings.noise import FALSE_ALARMS, level_for

Row: TypeAlias = dict[str, Any]

#: What tells one theme from another.
THEME = ("question", "kind", "theme")


class Subject(NamedTuple):
    """What is counted: the reviews of one class, complaints about an aspect, or a theme."""

    aspect: str | None
    sentiment: str
    theme: str | None = None
    question: str | None = None
    kind: str | None = None

    @property
    def is_class(self) -> bool:
        """Whether it is whole reviews that are counted, and no opinions."""
        return self.kind is None

    @property
    def identity(self) -> "Subject":
        """A theme stays itself when it moves to another aspect."""
        return self if self.theme is None else self._replace(aspect=None)

    @property
    def weight(self) -> int:
        """Its part of the false alarms. Equal parts would go mostly to the many themes."""
        return 8 if self.is_class else 3 if self.theme is None else 1


#: The columns that hold a subject.
SUBJECT = dict.fromkeys(Subject._fields, pl.String)


@dataclass(frozen=True, eq=False)
class Measure:
    """The reviews that a subject is found in."""

    subject: Subject
    rows: Ints
    is_remainder: bool = False

    def level(self, all_weights: float) -> float:
        """What to test it at. A remainder can only take a finding away, so it needs no part."""
        return FALSE_ALARMS if self.is_remainder else level_for(self.subject.weight, all_weights)

    def counts(self, bins: Ints, size: int) -> Ints:
        """How many fall into each bin, given the bin of every review."""
        return bin_sizes(bins[self.rows], size)

    def by_side(self, strata: Ints, sides: Ints) -> tuple[Ints, Ints]:
        """All reviews and its own, by stratum and side, given each review's. Side -1 is neither."""
        cells = np.where(sides < 0, -1, 2 * strata + sides)
        size = 2 * (int(strata.max()) + 1)
        return bin_sizes(cells, size).reshape(-1, 2), self.counts(cells, size).reshape(-1, 2)


def bin_sizes(bins: Ints, size: int) -> Ints:
    """Count each bin from 0 to `size`. A negative bin stands for none."""
    return np.bincount(bins[bins >= 0], minlength=size)


def told_once(
    measures: Sequence[Measure], test: Callable[[Measure], list[Row]], *alike: str
) -> list[Row]:
    """What `test` finds in each measure, without an aspect's findings that its themes explain.

    Such a finding stays if the aspect's other complaints have one that is the same in `alike`.
    """
    found, key = {measure: test(measure) for measure in measures}, itemgetter(*alike)
    told = [measure for measure in measures if measure.subject.theme is not None and found[measure]]
    for measure in measures:
        themes = [theme.rows for theme in told if theme.subject.aspect == measure.subject.aspect]
        is_aspect = measure.subject.theme is None and not measure.subject.is_class
        if themes and found[measure] and is_aspect:
            others = np.setdiff1d(measure.rows, np.concatenate(themes))
            rest = [key(row) for row in test(Measure(measure.subject, others, is_remainder=True))]
            found[measure] = [row for row in found[measure] if key(row) in rest]
    return [measure.subject._asdict() | row for measure, rows in found.items() for row in rows]


def beside_each(measures: Sequence[Measure], table: pl.DataFrame) -> pl.DataFrame:
    """The table once for each measure, with the columns of its subject."""
    subjects = pl.DataFrame([measure.subject for measure in measures], SUBJECT, orient="row")
    return subjects.join(table, how="cross", maintain_order="left_right")
