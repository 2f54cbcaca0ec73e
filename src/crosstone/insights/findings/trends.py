"""Shares over time, and the changes in them that exceed noise."""

import datetime

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.measures import SUBJECT, Measure, Row, bin_sizes, told_once
from crosstone.insights.findings.steps import (
    FEWEST_PER_SIDE,
    FIGURES,
    Series,
    Step,
    direction,
    figures,
)
from crosstone.insights.findings.tally import Tally

_FEWEST_PER_GROUP = 40
_MOST_GROUPS = 30
# The part of the false-alarm allowance that goes to changes within single groups.
_GROUPS_PART = 0.3
# A step must hold, at this level, without the days on each side that do most for it.
_BURST_DAYS, _BURST_LEVEL = 2, 0.01

_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("aspect", "sentiment", "group", "direction"), pl.String),
        **dict.fromkeys(("start", "since", "end"), pl.Date),
        **FIGURES,
        **dict.fromkeys(("latest", "mix", "wordier"), pl.Boolean),
        **SUBJECT,
        "by": pl.String,
    }
)


def resolution(dates: pl.Series) -> str:
    """The finest period at which to date a change: "1d", "1w" or "1mo"."""
    days = dates.drop_nulls().cast(pl.Int32).to_numpy()
    if not days.size or (dates.dt.day() == 1).all():
        return "1mo"
    span = np.ptp(np.quantile(days, [0.02, 1]))
    return "1d" if span <= 45 else "1w" if span <= 150 else "1mo"


def find_changes(tally: Tally) -> tuple[pl.DataFrame, int]:
    """The steps in each measure, overall or within one group, and how many series were tested."""
    history = _History(tally)
    found = told_once(tally.measures, history.changes, "direction")
    gap = pl.col("after") - pl.col("before")
    table = pl.DataFrame(found, schema=_SCHEMA).sort(
        ~pl.col("latest"), gap < 0, "mix", -gap.abs() * pl.col("reviews_after"), maintain_order=True
    )
    return table, history.tested


class _History:
    """The reviews by group and period. The last group holds all the other reviews."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        dates = tally.reviews["date"]
        periods = dates.dt.truncate(resolution(dates))
        last = dates.drop_nulls().sort().tail(1).to_list()
        self._starts: list[datetime.date] = periods.drop_nulls().unique().sort().to_list()
        self._ends = [start - datetime.timedelta(days=1) for start in self._starts[1:]] + last
        self._period, self._day = _ranks(periods), _ranks(dates)
        self._daily = _are_days(dates)
        names, self._group = tally.groups(tally.peers)
        self._all_groups = len(names)
        large = int((bin_sizes(self._group, len(names)) >= _FEWEST_PER_GROUP).sum())
        self._names = names[: min(large, _MOST_GROUPS)] if len(names) > 1 else []

        shape = (len(self._names) + 1, len(self._starts))
        group = np.where(self._group < 0, shape[0] - 1, np.minimum(self._group, shape[0] - 1))
        self._cells = np.where(self._period < 0, -1, group * shape[1] + self._period)
        self._sizes = bin_sizes(self._cells, shape[0] * shape[1]).reshape(shape)

        tests = np.array([self._tests(measure) for measure in tally.measures])
        self.tested = int(tests.sum())
        overall, local = np.array([measure.subject.weight for measure in tally.measures]) @ tests
        self._overall_weights = overall / (1 - _GROUPS_PART) if local else overall
        self._local_weights = local / _GROUPS_PART

    def changes(self, measure: Measure) -> list[Row]:
        """Tell each story once: under the groups that account for it, or else overall."""
        overall, groups = self._series(measure)
        level = measure.level(self._local_weights)
        moved = {
            group: rows
            for group, series in enumerate(groups)
            if (rows := self._rows(measure, series, level, group))
        }
        local = [row for rows in moved.values() for row in rows]
        steps = self._rows(measure, overall, measure.level(self._overall_weights))
        if not (steps and local):
            return steps or local
        rest = Series(
            overall.sizes - sum(groups[group].sizes for group in moved),
            overall.counts - sum(groups[group].counts for group in moved),
        )
        everywhere = not rest.sizes.any() and len({row["direction"] for row in local}) == 1
        if not (everywhere or any(rest.steps(noise.FALSE_ALARMS))):
            return local
        told = {step["direction"] for step in steps}
        against = {row["group"] for row in local if row["direction"] not in told}
        return steps + [row for row in local if row["group"] in against]

    def _series(self, measure: Measure) -> tuple[Series, list[Series]]:
        """A measure overall, and in each large group."""
        counts = measure.counts(self._cells, self._sizes.size).reshape(self._sizes.shape)
        overall = Series(self._sizes.sum(axis=0), counts.sum(axis=0))
        return overall, list(map(Series, self._sizes[:-1], counts[:-1]))

    def _tests(self, measure: Measure) -> tuple[int, int]:
        overall, groups = self._series(measure)
        return overall.testable, sum(series.testable for series in groups)

    def _rows(
        self, measure: Measure, series: Series, level: float, group: int | None = None
    ) -> list[Row]:
        """The steps in one series that neither a burst nor the length of reviews explains."""
        rows = []
        for step in series.steps(level):
            sides = step.sides(self._period)
            if group is not None:
                sides[self._group != group] = -1
            by_length = measure.by_side(self._tally.length_bands, sides)
            if noise.survives_length(*by_length, level) and self._lasts(measure, step, sides):
                rows.append(
                    {
                        **figures(step.sizes, step.counts),
                        "by": None if group is None else self._tally.peers,
                        "group": None if group is None else self._names[group],
                        "direction": direction(step.sizes, step.counts),
                        "start": self._starts[step.start],
                        "since": self._starts[step.split],
                        "end": self._ends[step.stop - 1],
                        "mix": group is None and self._may_be_mix(measure, sides),
                        "wordier": False,
                    }
                )
        return [{**row, "latest": row is rows[-1]} for row in rows]

    def _lasts(self, measure: Measure, step: Step, sides: Ints) -> bool:
        """Whether a step rests on more than a few days on each side."""
        if not self._daily:
            return True
        sizes, counts = measure.by_side(self._day, sides)
        shares = step.counts / step.sizes
        # The events by which each day departs from the other side's share, in the step's direction.
        pull = np.where(sizes, (counts - sizes * shares[::-1]) * (shares - shares[::-1]), -np.inf)
        kept = pull.argsort(axis=0)[:-_BURST_DAYS]
        sizes, counts = (
            np.take_along_axis(table, kept, 0).sum(axis=0) for table in (sizes, counts)
        )
        return (
            sizes.min() >= FEWEST_PER_SIDE
            and direction(sizes, counts) == direction(step.sizes, step.counts)
            and noise.real_gap(sizes, counts, _BURST_LEVEL)
        )

    def _may_be_mix(self, measure: Measure, sides: Ints) -> bool:
        """Whether the step could come from which groups were reviewed when."""
        if self._all_groups < 2:
            return False
        return not noise.holds_within(*measure.by_side(self._group + 1, sides))


def _ranks(dates: pl.Series) -> Ints:
    """Each date's position among the distinct dates, or -1."""
    return (dates.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()


def _are_days(dates: pl.Series) -> bool:
    """Whether dates are the days of writing, and don't each stand for a week, month or wave."""
    days, reviews = np.unique(dates.drop_nulls().cast(pl.Int32).to_numpy(), return_counts=True)
    return len(days) < 2 or bool(np.median(np.diff(days)) < 7 or np.median(reviews) <= 2)
