"""The reviews that count, and the things that are counted in them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings.evidence import Evidence

# Databases write a missing date as one in the year 1, 1900, 1970 or 9999.
_REAL_YEARS = (1971, 2100)


@dataclass(frozen=True)
class Measure:
    """The reviews of one class or, with an aspect, those that complain about it."""

    aspect: str | None
    sentiment: str
    rows: Ints

    def counts(self, bins: Ints, size: int) -> Ints:
        """How many fall into each bin, given the bin of every review."""
        return bin_sizes(bins[self.rows], size)


@dataclass(frozen=True)
class Tally:
    """Each scored review once, numbered by `row`, with its opinions and the measures to test.

    An opinion's `overall` is the tone of its whole review: by its rating where it has one.
    """

    reviews: pl.DataFrame
    opinions: pl.DataFrame
    measures: list[Measure]

    @classmethod
    def of(cls, evidence: Evidence, repeats: pl.Series) -> "Tally":
        record, date = pl.col("record").cast(pl.Int64), pl.col("date").cast(pl.Date)
        reviews = (
            evidence.reviews.select(
                record,
                pl.col("sentiment", "stars", "group", "place").cast(pl.String),
                pl.col("confidence", "rating").cast(pl.Float64),
                pl.when(date.dt.year().is_between(*_REAL_YEARS)).then(date),
                length=pl.col("text").cast(pl.String).str.len_bytes().cast(pl.Int64),
            )
            .filter(~repeats & pl.col("sentiment").is_not_null())
            .with_row_index("row")
        )
        if evidence.scale is None:
            reviews = reviews.with_columns(rating=pl.lit(None, pl.Float64))
        if reviews["place"].equals(reviews["group"]):
            reviews = reviews.with_columns(place=pl.lit(None, pl.String))
        opinions = (
            evidence.opinions.select(
                record,
                pl.col("aspect", "sentiment", "quote").cast(pl.String),
                pl.col("confidence").cast(pl.Float64),
            )
            .drop_nulls("aspect")
            # A clause has a row for each of its targets.
            .unique(["record", "aspect", "sentiment", "quote"], keep="first", maintain_order=True)
            .join(
                reviews.select("record", "row", overall=pl.coalesce("stars", "sentiment")),
                on="record",
                maintain_order="left",
            )
        )
        measures = [
            Measure(None, name, (reviews["sentiment"] == name).arg_true().to_numpy())
            for name in (["negative"] if evidence.polar else evidence.classes)
        ]
        complaints = opinions.select("aspect", "row").filter(opinions["sentiment"] == "negative")
        for (aspect,), part in complaints.sort("aspect").group_by("aspect", maintain_order=True):
            measures.append(Measure(aspect, "negative", part["row"].unique().to_numpy()))
        return cls(reviews, opinions, measures)

    def groups(self, column: str) -> tuple[list[str], Ints]:
        """A column's values, commonest first, and each review's position among them, or -1."""
        values = self.reviews[column].rename("name")
        sizes = values.drop_nulls().value_counts().sort("count", "name", descending=[True, False])
        names = sizes["name"].to_list()
        codes = values.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return names, codes.to_numpy()


def bin_sizes(bins: Ints, size: int) -> Ints:
    """Count each bin from 0 to `size`. A negative bin stands for none."""
    return np.bincount(bins[bins >= 0], minlength=size)
