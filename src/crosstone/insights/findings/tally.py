"""The reviews that count, and the things that are counted in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import THEME, Measure, Subject
from crosstone.insights.findings.periods import as_periods

# Databases write a missing date as one in the year 1, 1900, 1970 or 9999.
_REAL_YEARS = (1971, 2100)
_TONES = {"complaint": "negative", "praise": "positive"}
# In bytes. Saved models hold counts by these bands, so the edges must stay as they are.
_LENGTH_EDGES = 2 ** np.arange(3.5, 11.5, 0.5)
LENGTH_BANDS = len(_LENGTH_EDGES) + 1


@dataclass(frozen=True)
class Tally:
    """What the statistics work on.

    Attributes:
        records: Every record but the repeats, with or without a text.
        reviews: Those that were scored, numbered by `row`.
        opinions: Their opinions, numbered by `opinion`. `sentiment` follows from `kind`, and
            `overall` is the tone of the whole review: by its rating where it has one.
        measures: The classes, and the complaints by aspect and by theme.
        themes: The themes of every kind.
        periods: The files from the earliest to the latest, if they are periods.
    """

    records: pl.DataFrame
    reviews: pl.DataFrame
    opinions: pl.DataFrame
    measures: list[Measure]
    themes: list[Measure]
    periods: list[str]

    @classmethod
    def of(cls, evidence: Evidence, repeats: pl.Series) -> "Tally":
        records = _records(evidence).filter(~repeats)
        reviews = records.drop_nulls("sentiment").with_row_index("row")
        opinions = (
            _opinions(evidence.opinions)
            .join(
                reviews.select("record", "row", overall=pl.coalesce("stars", "sentiment")),
                on="record",
                maintain_order="left",
            )
            .with_row_index("opinion")
        )
        classes = [
            Measure(Subject(None, name), (reviews["sentiment"] == name).arg_true().to_numpy())
            for name in (["negative"] if evidence.polar else evidence.classes)
        ]
        complaints = pl.col("kind") == "complaint"
        aspects = _measures(opinions, complaints & pl.col("aspect").is_not_null(), "aspect")
        themed = pl.col("theme").is_not_null() & (pl.col("kind") != "mention")
        themes = list(_measures(opinions, themed, "theme", "question"))
        measures = [*classes, *aspects, *(m for m in themes if m.subject.kind == "complaint")]
        return cls(records, reviews, opinions, measures, themes, as_periods(records))

    @property
    def peers(self) -> str:
        """The column of the places or products, which the files are not if they are periods."""
        return "place" if self.periods else "group"

    @cached_property
    def length_bands(self) -> Ints:
        """The band of each review's length."""
        bands: Ints = np.digitize(self.reviews["length"].to_numpy(), _LENGTH_EDGES)
        return bands

    @cached_property
    def clauses(self) -> pl.DataFrame:
        """Each clause once for each kind of opinion in it: `themed`, `vague`, `first` opinion."""
        themed = pl.col("theme").is_not_null().any()
        return (
            self.opinions.group_by(
                "row", "question", "kind", pl.col("quote").hash().alias("clause")
            )
            .agg(themed=themed, vague=pl.col("vague").all(), first=pl.col("opinion").min())
            .drop("clause")
        )

    def groups(self, column: str) -> tuple[list[str], Ints]:
        """A column's values, commonest first, and each review's position among them, or -1."""
        values = self.reviews[column].rename("name")
        sizes = values.drop_nulls().value_counts().sort("count", "name", descending=[True, False])
        names = sizes["name"].to_list()
        codes = values.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return names, codes.to_numpy()


def _records(evidence: Evidence) -> pl.DataFrame:
    date = pl.col("date").cast(pl.Date)
    records = evidence.reviews.select(
        pl.col("record").cast(pl.Int64),
        pl.col("file", "sentiment", "stars", "group", "place", "version").cast(pl.String),
        pl.col("confidence", "rating").cast(pl.Float64),
        pl.when(date.dt.year().is_between(*_REAL_YEARS)).then(date),
        length=pl.col("text").cast(pl.String).str.len_bytes().cast(pl.Int64).fill_null(0),
        commented=pl.col("text").is_not_null(),
        checked=pl.col("checked").fill_null(False),
    )
    if evidence.scale is None:
        records = records.with_columns(rating=pl.lit(None, pl.Float64))
    if records["place"].equals(records["group"]):
        records = records.with_columns(place=pl.lit(None, pl.String))
    return records


def _opinions(opinions: pl.DataFrame) -> pl.DataFrame:
    return opinions.select(
        pl.col("record").cast(pl.Int64),
        pl.col("aspect", "quote", *THEME).cast(pl.String),
        pl.col("confidence", "typicality").cast(pl.Float64),
        pl.col("vague").cast(pl.Boolean).fill_null(False),
        sentiment=pl.col("kind").cast(pl.String).replace_strict(_TONES, default="neutral"),
    )


def _measures(opinions: pl.DataFrame, chosen: pl.Expr, *by: str) -> Iterator[Measure]:
    # A theme whose opinions touch several aspects is still one theme, under the commonest.
    commonest = [] if "aspect" in by else [pl.col("aspect").drop_nulls().mode().min()]
    groups = opinions.lazy().filter(chosen).group_by("sentiment", "kind", *by)
    table = groups.agg(pl.col("row").unique().sort(), *commonest)
    parts = table.sort("sentiment", "aspect", "kind", *by).collect()
    for subject, rows in zip(parts.drop("row").iter_rows(named=True), parts["row"], strict=True):
        yield Measure(Subject(**subject), rows.to_numpy())
