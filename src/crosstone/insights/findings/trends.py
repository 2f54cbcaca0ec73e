"""Shares over time, and the changes in them that exceed noise."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.tally import Measure, Tally, bin_sizes

_FEWEST_PER_SIDE = 12
_FEWEST_PER_GROUP = 40
_MOST_GROUPS = 30
# The part of the false-alarm allowance that goes to changes within single groups.
_GROUPS_PART = 0.3

_SCHEMA = pl.Schema(
    {
        "aspect": pl.String,
        "sentiment": pl.String,
        "group": pl.String,
        "direction": pl.String,
        "start": pl.Date,
        "since": pl.Date,
        "end": pl.Date,
        "before": pl.Float64,
        "after": pl.Float64,
        "count_before": pl.Int64,
        "reviews_before": pl.Int64,
        "count_after": pl.Int64,
        "reviews_after": pl.Int64,
        "latest": pl.Boolean,
        "mix": pl.Boolean,
        "wordier": pl.Boolean,
    }
)


@dataclass(frozen=True)
class _Series:
    """Reviews and events in each period."""

    sizes: Ints
    counts: Ints

    @property
    def testable(self) -> bool:
        return bool(self.counts.sum() >= noise.FEWEST_EVENTS)

    def splits(self, level: float) -> list[int]:
        """Split again on both sides, so that a rise that has since ended is seen to have ended."""
        split = noise.real_split(self.sizes, self.counts, level, _FEWEST_PER_SIDE)
        if split is None:
            return []
        earlier = _Series(self.sizes[:split], self.counts[:split]).splits(level)
        later = _Series(self.sizes[split:], self.counts[split:]).splits(level)
        return [*earlier, split, *(split + offset for offset in later)]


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
    overall = [series.testable for series in history.overall]
    local = [series.testable for row in history.local for series in row]
    part = _GROUPS_PART if any(local) else 0
    level = noise.FALSE_ALARMS * (1 - part) / max(sum(overall), 1)
    local_level = noise.FALSE_ALARMS * part / max(sum(local), 1)
    rows = [
        row
        for index in range(len(tally.measures))
        for row in history.changes(index, level, local_level)
    ]
    gap = pl.col("after") - pl.col("before")
    table = pl.DataFrame(rows, schema=_SCHEMA).sort(
        ~pl.col("latest"),
        gap < 0,
        pl.col("mix") | pl.col("wordier"),
        -gap.abs() * pl.col("reviews_after"),
        maintain_order=True,
    )
    return table, sum(overall) + sum(local)


class _History:
    """Every measure counted by group and period. The last group holds all the other reviews."""

    def __init__(self, tally: Tally) -> None:
        dates = tally.reviews["date"]
        periods = dates.dt.truncate(resolution(dates))
        last = dates.drop_nulls().sort().tail(1).to_list()
        self._starts: list[datetime.date] = periods.drop_nulls().unique().sort().to_list()
        self._ends = [start - datetime.timedelta(days=1) for start in self._starts[1:]] + last
        self._period = periods.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
        self._measures, self._lengths = tally.measures, tally.reviews["length"].to_numpy()
        names, self._group = tally.groups("group")
        self._all_groups = len(names)
        large = int((bin_sizes(self._group, len(names)) >= _FEWEST_PER_GROUP).sum())
        self._names = names[: min(large, _MOST_GROUPS)] if len(names) > 1 else []

        shape = (len(self._names) + 1, len(self._starts))
        group = np.where(self._group < 0, shape[0] - 1, np.minimum(self._group, shape[0] - 1))
        cells = np.where(self._period < 0, -1, group * shape[1] + self._period)
        sizes = bin_sizes(cells, shape[0] * shape[1]).reshape(shape)
        counts = [measure.counts(cells, sizes.size).reshape(shape) for measure in tally.measures]
        self.overall = [_Series(sizes.sum(axis=0), table.sum(axis=0)) for table in counts]
        self.local = [list(map(_Series, sizes[:-1], table[:-1])) for table in counts]

    def changes(self, index: int, level: float, local_level: float) -> Iterator[dict[str, Any]]:
        """Tell each story once: under the groups that account for it, or else overall."""
        measure, overall = self._measures[index], self.overall[index]
        splits = overall.splits(level) if overall.testable else []
        moved = {
            name: (series, found)
            for name, series in zip(self._names, self.local[index], strict=True)
            if series.testable and (found := series.splits(local_level))
        }
        rest = _Series(
            overall.sizes - sum(series.sizes for series, _ in moved.values()),
            overall.counts - sum(series.counts for series, _ in moved.values()),
        )
        local = [
            step
            for name, (series, found) in moved.items()
            for step in self._steps(measure, name, series, found)
        ]
        everywhere = not rest.sizes.any() and len({step["direction"] for step in local}) == 1
        if splits and (not moved or everywhere or rest.splits(noise.FALSE_ALARMS)):
            steps = list(self._steps(measure, None, overall, splits))
            yield from steps
            told = {step["direction"] for step in steps}
            against = {step["group"] for step in local if step["direction"] not in told}
            local = [step for step in local if step["group"] in against]
        yield from local

    def _steps(
        self, measure: Measure, group: str | None, series: _Series, splits: list[int]
    ) -> Iterator[dict[str, Any]]:
        used = np.flatnonzero(series.sizes)
        parts = [slice(*ends) for ends in pairwise([used[0], *splits, used[-1] + 1])]
        for earlier, later in pairwise(parts):
            sizes = [int(series.sizes[part].sum()) for part in (earlier, later)]
            counts = [int(series.counts[part].sum()) for part in (earlier, later)]
            before, after = counts[0] / sizes[0], counts[1] / sizes[1]
            sides = self._sides(group, earlier, later)
            lengths = [float(self._lengths[sides == side].mean()) for side in (0, 1)]
            yield {
                "aspect": measure.aspect,
                "sentiment": measure.sentiment,
                "group": group,
                "direction": "rise" if after > before else "fall",
                "start": self._starts[earlier.start],
                "since": self._starts[later.start],
                "end": self._ends[later.stop - 1],
                "before": before,
                "after": after,
                "count_before": counts[0],
                "reviews_before": sizes[0],
                "count_after": counts[1],
                "reviews_after": sizes[1],
                "latest": later is parts[-1],
                "mix": group is None and self._may_be_mix(measure, sides),
                "wordier": measure.aspect is not None
                and noise.follows_length((before, after), lengths),
            }

    def _sides(self, group: str | None, earlier: slice, later: slice) -> Ints:
        """For each review, 0 if it comes before a step, 1 if after, and otherwise -1."""
        inside = (self._period >= earlier.start) & (self._period < later.stop)
        if group is not None:
            inside &= self._group == self._names.index(group)
        return np.where(inside, self._period >= later.start, -1)

    def _may_be_mix(self, measure: Measure, sides: Ints) -> bool:
        """Whether the step could come from which groups were reviewed when."""
        if self._all_groups < 2:
            return False
        cells = np.where(sides < 0, -1, 2 * (self._group + 1) + sides)
        size = 2 * (self._all_groups + 1)
        sizes, counts = bin_sizes(cells, size), measure.counts(cells, size)
        return not noise.holds_within(sizes.reshape(-1, 2), counts.reshape(-1, 2))
