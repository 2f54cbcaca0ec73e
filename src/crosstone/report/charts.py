"""The charts over time: a bar for each period, and a level between changes."""

import datetime
import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import Findings
from crosstone.insights.findings.measures import Measure, bin_sizes
from crosstone.insights.findings.trends import resolution
from crosstone.report import phrases

_UNITS = {"1d": "day", "1w": "week", "1mo": "month", "1q": "quarter", "1y": "year"}
_MOST_BARS = 32
_FEWEST_BARS = 3
_STRAY_YEARS = 10
# A share of fewer reviews than this is drawn pale, and doesn't set the scale.
_SOLID = 8
_TOPS = (0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1)


@dataclass(frozen=True)
class Bar:
    share: float
    reviews: int
    pale: bool
    label: str


@dataclass(frozen=True)
class Level:
    """The share over a stretch of time between two changes, placed in percent of the width."""

    left: float
    width: float
    share: float


@dataclass(frozen=True)
class Chart:
    aspect: str | None
    sentiment: str
    theme: str | None
    group: str | None
    top: float
    bars: list[Bar]
    levels: list[Level]


@dataclass(frozen=True)
class Timeline:
    """The periods that all the charts share."""

    findings: Findings
    every: str
    edges: list[datetime.date]
    periods: Ints

    @classmethod
    def of(cls, findings: Findings) -> "Timeline | None":
        """Periods long enough to hold a fair number of reviews, or None if there are too few."""
        dates = findings.tally.reviews["date"]
        known = dates.drop_nulls().sort()
        if known.is_empty():
            return None
        # A mistyped year, far in the future, must not push all the others off the chart.
        known = known.filter(known.dt.year() <= known[len(known) * 9 // 10].year + _STRAY_YEARS)
        for every in list(_UNITS)[list(_UNITS).index(resolution(dates)) :]:
            if (starts := _period_starts(known, every)) is not None:
                break
        else:
            return None
        edges = pl.concat([starts, starts.tail(1).dt.offset_by(every)])
        days = dates.cast(pl.Int64).fill_null(np.iinfo(np.int64).min).to_numpy()
        periods = np.searchsorted(edges.cast(pl.Int64).to_numpy(), days, side="right") - 1
        return cls(findings, every, edges.to_list(), np.where(periods < len(starts), periods, -1))

    @property
    def unit(self) -> str:
        return _UNITS[self.every]

    @property
    def outside(self) -> int:
        """How many dated reviews lie outside the charts."""
        return int((self.periods < 0).sum()) - self.findings.tally.reviews["date"].null_count()

    def ticks(self, most: int) -> list[str]:
        """A label for each period, empty except at a few even steps."""
        starts = self.edges[:-1]
        step = math.ceil(len(starts) / most)
        return [
            self._name(start) if index % step == (step - 1) // 2 else ""
            for index, start in enumerate(starts)
        ]

    def chart(self, measure: Measure, group: str | None = None) -> Chart:
        periods = self.periods
        if group is not None:
            inside = (
                self.findings.tally.reviews[self.findings.tally.peers].eq_missing(group).to_numpy()
            )
            periods = np.where(inside, periods, -1)
        sizes = bin_sizes(periods, len(self.edges) - 1)
        counts = measure.counts(periods, len(sizes))
        shares = counts / np.maximum(sizes, 1)
        steps = self._steps(measure, group)
        solid = shares[sizes >= min(_SOLID, np.median(sizes[sizes > 0]) if sizes.any() else 0)]
        highest = max([*solid, *(share for _, _, share in steps)], default=0)
        top = next(top for top in _TOPS if top >= highest)
        bars = [
            Bar(
                share,
                size,
                size < _SOLID,
                f"{self._name(start)}: {number:,} of {phrases.count(size, 'review')}",
            )
            for start, size, number, share in zip(self.edges, sizes, counts, shares, strict=False)
        ]
        levels = [Level(left, right - left, share) for left, right, share in steps if right > left]
        return Chart(*measure.subject[:3], group, top, bars, levels)

    def _steps(self, measure: Measure, group: str | None) -> list[tuple[float, float, float]]:
        changes = self.findings.changes.filter(
            *(pl.col(name).eq_missing(value) for name, value in measure.subject._asdict().items()),
            pl.col("group").eq_missing(group),
        ).sort("since")
        if changes.is_empty():
            return []
        days = [date.toordinal() for date in (changes["start"][0], *changes["since"])]
        edges = [edge.toordinal() for edge in self.edges]
        lefts = np.interp(days, edges, np.linspace(0, 100, len(edges))).tolist()
        shares = [changes["before"][0], *changes["after"]]
        return list(zip(lefts, [*lefts[1:], 100], shares, strict=True))

    def _name(self, start: datetime.date) -> str:
        if self.every == "1y":
            return str(start.year)
        if self.every == "1q":
            return f"Q{(start.month + 2) // 3} {start.year}"
        return (phrases.month if self.every == "1mo" else phrases.day)(start, short=True)


def _period_starts(dates: pl.Series, every: str) -> pl.Series | None:
    """The periods to draw, without a thin trickle at the start, or None if this length won't do."""
    periods = dates.dt.truncate(every)
    sizes = periods.rle().struct.unnest()
    solid = sizes.filter(pl.col("len") >= _SOLID)["value"]
    if len(solid) < _FEWEST_BARS:
        return None
    first = min(solid[0], periods[len(periods) // 10])
    starts = pl.date_range(first, periods[-1], every, eager=True).tail(_MOST_BARS)
    shown = int((periods >= starts[0]).sum())
    full = int((solid >= starts[0]).sum()) >= 0.6 * len(starts)
    return starts if every == "1y" or (full and shown >= 0.9 * len(dates)) else None
