"""Places, products or files side by side, and the differences that exceed noise."""

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.measures import (
    SUBJECT,
    Measure,
    Row,
    beside_each,
    bin_sizes,
    told_once,
)
from crosstone.insights.findings.tally import Tally

FEWEST_COMPARED = 10
_MOST_COMPARED = 500
_COLUMNS = ("group", "place")
_SCHEMA = pl.Schema(
    {
        "by": pl.String,
        "group": pl.String,
        "aspect": pl.String,
        "sentiment": pl.String,
        "count": pl.Int64,
        "reviews": pl.Int64,
        "share": pl.Float64,
        "others": pl.Float64,
        "direction": pl.String,
        "wordier": pl.Boolean,
        **SUBJECT,
    }
)


def compare_groups(tally: Tally) -> pl.DataFrame:
    """Each measure in each group of some size, beside its share in all the other groups.

    `direction` is "higher" or "lower" where the gap exceeds noise, and otherwise null.
    """
    splits = [_Groups(tally, column) for column in _COLUMNS if _differs(tally.reviews[column])]
    weights = sum(
        m.subject.weight * int(split.tested(m).sum()) for split in splits for m in tally.measures
    )
    return pl.concat([_SCHEMA.to_frame(), *(split.table(weights) for split in splits)])


def differences(groups: pl.DataFrame) -> pl.DataFrame:
    """The rows that exceed noise: the worse ones first, by how many reviews the gap amounts to."""
    excess = (pl.col("share") - pl.col("others")) * pl.col("reviews")
    return groups.drop_nulls("direction").sort(
        "wordier", excess < 0, -excess.abs(), maintain_order=True
    )


def _differs(groups: pl.Series) -> bool:
    return groups.drop_nulls().n_unique() > 1


class _Groups:
    """The reviews split by one column."""

    def __init__(self, tally: Tally, column: str) -> None:
        self._column, self._measures = column, tally.measures
        self._names, self._codes = tally.groups(column)
        self._sizes = bin_sizes(self._codes, len(self._names))
        self._others = self._sizes.sum() - self._sizes
        self._comparable = np.minimum(self._sizes, self._others) >= FEWEST_COMPARED
        self._comparable[_MOST_COMPARED:] = False
        # What differs between periods is a change, and is reported as one.
        self._comparable &= not (tally.periods and column == "group")
        grouped = self._codes >= 0
        written = np.bincount(self._codes[grouped], tally.reviews["length"].to_numpy()[grouped])
        self._lengths = written / self._sizes, (written.sum() - written) / self._others

    def tested(self, measure: Measure) -> Bools:
        counts = self._counts(measure)
        tested: Bools = self._comparable & (counts.sum() >= noise.FEWEST_EVENTS)
        if len(counts) == 2:
            # Of two groups, the second's test is the first's again.
            tested[(counts / self._sizes).argmin()] = False
        return tested

    def table(self, all_weights: float) -> pl.DataFrame:
        """A row for each measure and group."""
        found = told_once(
            self._measures,
            lambda measure: self._differences(measure, all_weights),
            "group",
            "direction",
        )
        marked = pl.DataFrame(found, {**SUBJECT, "group": pl.String, "direction": pl.String})
        listed = slice(_MOST_COMPARED)
        counts = np.array([self._counts(measure)[listed] for measure in self._measures])
        events = np.array([[(self._codes[measure.rows] >= 0).sum()] for measure in self._measures])
        shares = counts / self._sizes[listed], (events - counts) / self._others[listed]
        figures = {
            "count": counts,
            "share": shares[0],
            "others": shares[1],
            "wordier": noise.follows_length(shares, [side[listed] for side in self._lengths]),
        }
        groups = pl.DataFrame({"group": self._names[listed], "reviews": self._sizes[listed]})
        return (
            beside_each(self._measures, groups)
            .hstack([pl.Series(name, cells.ravel()) for name, cells in figures.items()])
            .join(marked, [*SUBJECT, "group"], "left", nulls_equal=True, maintain_order="left")
            .with_columns(pl.col("wordier") & pl.col("kind").is_not_null(), by=pl.lit(self._column))
            .select(_SCHEMA.names())
        )

    def _counts(self, measure: Measure) -> Ints:
        return measure.counts(self._codes, len(self._names))

    def _differences(self, measure: Measure, all_weights: float) -> list[Row]:
        counts, level = self._counts(measure), measure.level(all_weights)
        apart = noise.stand_out(self._sizes, counts, self.tested(measure), level)
        higher = counts / self._sizes > counts.sum() / self._sizes.sum()
        # One bad place makes every other look better than the rest, which is no second finding.
        worse = [group for group in apart if higher[group]]
        direction = "higher" if worse else "lower"
        return [{"group": self._names[group], "direction": direction} for group in worse or apart]
