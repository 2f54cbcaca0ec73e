"""The charts over time: a bar for each period, and a level between changes."""

import datetime
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import Findings
from crosstone.insights.findings.measures import Measure, Subject, bin_sizes
from crosstone.insights.findings.trends import resolution
from crosstone.report import phrases
from crosstone.report.links import Filters, between_dates, filters_of

_UNITS = {"1d": "day", "1w": "week", "1mo": "month", "1q": "quarter", "1y": "year"}
# Any more would leave no room on a phone for each bar's own figure.
_MOST_BARS = 24
_MOST_TICKS, _MOST_CHARTS, _LEADING_CHARTS = 6, 7, 4
_FEWEST_BARS = 3
_STRAY_YEARS = 10
# A share of fewer reviews than this is drawn hollow, and doesn't set the scale.
_SOLID = 8
_LOWEST_TOP = 0.04


@dataclass(frozen=True)
class Bar:
    share: float
    reviews: int
    hollow: bool
    label: str
    filters: Filters


@dataclass(frozen=True)
class Level:
    """The share over a stretch of time between two changes, placed in fractions of the width."""

    left: float
    width: float
    share: float


@dataclass(frozen=True)
class Chart:
    subject: Subject
    group: str | None
    filters: Filters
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

    @property
    def ticks(self) -> list[tuple[str, str]]:
        """Two short lines under each period, empty except at a few even steps."""
        starts = self.edges[:-1]
        step = math.ceil(len(starts) / _MOST_TICKS)
        ticks, last_year = [("", "")] * len(starts), ""
        for index in range((step - 1) // 2, len(starts), step):
            name, _, year = self._name(starts[index]).rpartition(" ")
            ticks[index] = (name, year * (year != last_year)) if name else (year, "")
            last_year = year
        return ticks

    def charts(self) -> list[Chart]:
        """The classes overall, then what changed, then the complaints to fix first."""
        findings = self.findings
        measures = {measure.subject: measure for measure in findings.tally.measures}
        steps = findings.changes.select(*Subject._fields, "group").rows()
        changed = [(Subject(*key), group) for *key, group in steps]
        faults = findings.themes.filter(kind="complaint").with_columns(sentiment=pl.lit("negative"))
        # With fewer reviews than bars, a chart would show nothing but chance.
        common = {key for key, measure in measures.items() if len(measure.rows) >= len(self.edges)}
        classes = [(key, None) for key in measures if key.is_class and key in common]
        leading = (Subject(*key) for key in faults.select(Subject._fields).rows())
        steady = [(key, None) for key in leading if key in common][:_LEADING_CHARTS]
        wanted = list(dict.fromkeys([*classes, *changed, *steady]))
        return [self._chart(measures[key], group) for key, group in wanted[:_MOST_CHARTS]]

    def _chart(self, measure: Measure, group: str | None) -> Chart:
        tally, periods = self.findings.tally, self.periods
        filters = filters_of(measure.subject._asdict()) | {tally.peers: group}
        if group is not None:
            periods = np.where(tally.reviews[tally.peers].eq_missing(group).to_numpy(), periods, -1)
        sizes = bin_sizes(periods, len(self.edges) - 1)
        counts = measure.counts(periods, len(sizes))
        shares = counts / np.maximum(sizes, 1)
        steps = self._steps(measure, group)
        solid = shares[sizes >= min(_SOLID, np.median(sizes[sizes > 0]) if sizes.any() else 0)]
        top = max([_LOWEST_TOP, *solid, *(share for _, _, share in steps)])
        bars = [
            Bar(
                share,
                size,
                size < _SOLID,
                f"{self._name(start)}: {number:,} of {phrases.count(size, 'review')}",
                filters | between_dates(start, end - datetime.timedelta(days=1)),
            )
            for (start, end), size, number, share in zip(
                pairwise(self.edges), sizes, counts, shares, strict=True
            )
        ]
        levels = [Level(left, right - left, share) for left, right, share in steps if right > left]
        return Chart(measure.subject, group, filters, top, bars, levels)

    def _steps(self, measure: Measure, group: str | None) -> list[tuple[float, float, float]]:
        changes = self.findings.changes.filter(
            *(pl.col(name).eq_missing(value) for name, value in measure.subject._asdict().items()),
            pl.col("group").eq_missing(group),
        ).sort("since")
        if changes.is_empty():
            return []
        days = [date.toordinal() for date in (changes["start"][0], *changes["since"])]
        edges = [edge.toordinal() for edge in self.edges]
        lefts = np.interp(days, edges, np.linspace(0, 1, len(edges))).tolist()
        shares = [changes["before"][0], *changes["after"]]
        return list(zip(lefts, [*lefts[1:], 1], shares, strict=True))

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
