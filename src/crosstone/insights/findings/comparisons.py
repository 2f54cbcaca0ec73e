"""Places, products or files side by side, and the differences that exceed noise."""

from typing import Any

import numpy as np
import polars as pl

from crosstone.insights.findings import noise
from crosstone.insights.findings.tally import Tally, bin_sizes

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
    }
)


def compare_groups(tally: Tally) -> pl.DataFrame:
    """Each measure in each group of some size, beside its share in all the other groups.

    `direction` is "higher" or "lower" where the gap exceeds noise, and otherwise null.
    """
    rows = [row for column in _COLUMNS for row in _shares(tally, column)]
    tested = [row for row in rows if row["tested"]]
    for row in tested:
        sizes, counts = row["table"]
        if noise.real_split(sizes, counts, noise.FALSE_ALARMS / len(tested)):
            row["direction"] = "higher" if row["share"] > row["others"] else "lower"
    direction = pl.col("direction")
    # One bad place makes every other look better than the rest, which is no second finding.
    echo = (direction == "lower") & (direction == "higher").any().over("by", "aspect", "sentiment")
    table = pl.DataFrame(rows, schema=_SCHEMA)
    return table.with_columns(direction=pl.when(~echo).then(direction))


def differences(groups: pl.DataFrame) -> pl.DataFrame:
    """The rows that exceed noise: the worse ones first, by how many reviews the gap amounts to."""
    excess = (pl.col("share") - pl.col("others")) * pl.col("reviews")
    return groups.drop_nulls("direction").sort(
        "wordier", excess < 0, -excess.abs(), maintain_order=True
    )


def _shares(tally: Tally, column: str) -> list[dict[str, Any]]:
    names, codes = tally.groups(column)
    if len(names) < 2:
        return []
    sizes = bin_sizes(codes, len(names))
    total = int(sizes.sum())
    grouped = codes >= 0
    written = np.bincount(codes[grouped], tally.reviews["length"].to_numpy()[grouped])
    lengths = np.column_stack([written / sizes, (written.sum() - written) / (total - sizes)])
    rows = []
    for measure in tally.measures:
        counts = measure.counts(codes, len(names))
        events = int(counts.sum())
        for index, name in enumerate(names[:_MOST_COMPARED]):
            count, size = int(counts[index]), int(sizes[index])
            shares = count / size, (events - count) / (total - size)
            # Of two groups, the second's test is the first's again.
            twin = len(names) == 2 and shares[0] <= shares[1]
            rows.append(
                {
                    "by": column,
                    "group": name,
                    "aspect": measure.aspect,
                    "sentiment": measure.sentiment,
                    "count": count,
                    "reviews": size,
                    "share": shares[0],
                    "others": shares[1],
                    "direction": None,
                    "wordier": measure.aspect is not None
                    and noise.follows_length(shares, lengths[index].tolist()),
                    "table": np.array([[size, total - size], [count, events - count]]),
                    "tested": min(size, total - size) >= FEWEST_COMPARED
                    and events >= noise.FEWEST_EVENTS
                    and not twin,
                }
            )
    return rows
