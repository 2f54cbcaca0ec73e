"""The reviews that count, and the things that are counted in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.files.spool import Spool
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import THEME, Measure, Subject
from crosstone.insights.findings.periods import as_periods
from crosstone.parts import Parts

# Databases write a missing date as one in the year 1, 1900, 1970 or 9999.
_REAL_YEARS = (1971, 2100)
_TONES = {"complaint": "negative", "praise": "positive"}
# In bytes. Saved models hold counts by these bands, so the edges must stay as they are.
_LENGTH_EDGES = 2 ** np.arange(3.5, 11.5, 0.5)
LENGTH_BANDS = len(_LENGTH_EDGES) + 1
#: The clauses that complain, say something and yet fit no theme.
UNTHEMED = (pl.col("kind") == "complaint") & ~pl.col("themed") & ~pl.col("vague")


@dataclass(frozen=True)
class Tally:
    """What the statistics work on.

    Attributes:
        records: Every record but the repeats, with or without a text.
        reviews: Those that were scored, numbered by `row`.
        opinions: Their opinions, numbered by `opinion`. `sentiment` follows from `kind`, and
            `overall` is the tone of the whole review: by its rating where it has one. The first
            opinion of each clause that is `UNTHEMED` is marked as `unthemed`.
        quotes: The `quote` of each opinion, in the row that its number gives.
        clauses: Each clause once for each kind of opinion in it, and whether it is `themed` or
            `vague`.
        measures: The classes, and the complaints by aspect and by theme.
        themes: The themes of every kind.
        periods: The files from the earliest to the latest, if they are periods.
    """

    records: pl.DataFrame
    reviews: pl.DataFrame
    opinions: Parts
    quotes: Parts
    clauses: Parts
    measures: list[Measure]
    themes: list[Measure]
    periods: list[str]

    @classmethod
    def of(cls, evidence: Evidence, repeats: pl.Series) -> "Tally":
        records = _records(evidence).filter(~repeats)
        reviews = records.drop_nulls("sentiment").with_row_index("row")
        opinions, clauses = _with_clauses(_counted(evidence.opinions, reviews))
        classes = [
            Measure(Subject(None, name), (reviews["sentiment"] == name).arg_true().to_numpy())
            for name in (["negative"] if evidence.polar else evidence.classes)
        ]
        complaints = pl.col("kind") == "complaint"
        aspects = _measures(opinions, complaints & pl.col("aspect").is_not_null(), "aspect")
        themed = pl.col("theme").is_not_null() & (pl.col("kind") != "mention")
        themes = list(_measures(opinions, themed, "theme", "question"))
        measures = [*classes, *aspects, *(m for m in themes if m.subject.kind == "complaint")]
        quotes = evidence.opinions.select("quote")
        return cls(
            records, reviews, opinions, quotes, clauses, measures, themes, as_periods(records)
        )

    @property
    def peers(self) -> str:
        """The column of the places or products, which the files are not if they are periods."""
        return "place" if self.periods else "group"

    @cached_property
    def length_bands(self) -> Ints:
        """The band of each review's length."""
        bands: Ints = np.digitize(self.reviews["length"].to_numpy(), _LENGTH_EDGES)
        return bands

    def opinions_in(self, records: pl.Series) -> pl.DataFrame:
        """All the opinions of these records, each with its `quote`."""
        found = self.opinions.filter(pl.col("record").is_in(records.implode()))
        return found.hstack(self.quotes.gather(found["opinion"]))

    def groups(self, column: str) -> tuple[list[str], Ints]:
        """A column's values, commonest first, and each review's position among them, or -1."""
        values = self.reviews[column].rename("name")
        sizes = values.drop_nulls().value_counts().sort("count", "name", descending=[True, False])
        names = sizes["name"].to_list()
        codes = values.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return names, codes.to_numpy()


def _records(evidence: Evidence) -> pl.DataFrame:
    date = pl.col("date").cast(pl.Date)
    names, figures = (
        ("file", "sentiment", "stars", "group", "place", "version"),
        ("confidence", "rating"),
    )
    records = evidence.reviews.select(
        "record", *names, *figures, "date", "text", "checked"
    ).compute(
        pl.col("record").cast(pl.Int64),
        pl.col(names).cast(pl.String),
        pl.col(figures).cast(pl.Float64),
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


def _counted(opinions: Parts, reviews: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Those of the counted reviews, with a `clause` number in place of each quote."""
    # One more row takes the searches that run past the end.
    records = reviews["record"].extend_constant(np.iinfo(np.int64).max, 1)
    tones = reviews["stars"].fill_null(reviews["sentiment"]).extend_constant(None, 1)
    kept = "aspect", *THEME, "confidence", "typicality"
    read = opinions.select("record", *kept, "quote", "vague")
    for part, (start, _) in zip(read, opinions.bounds(), strict=True):
        rows = records.search_sorted(part["record"])
        yield (
            part.with_row_index("opinion", start)
            .select(
                *("opinion", "record", *kept, pl.col("vague").fill_null(False)),
                clause=pl.col("quote").hash(),
                sentiment=pl.col("kind").replace_strict(_TONES, default="neutral"),
                row=rows,
                overall=tones.gather(rows),
            )
            .filter(records.gather(rows) == part["record"])
        )


def _with_clauses(parts: Iterable[pl.DataFrame]) -> tuple[Parts, Parts]:
    spool, opinions, clauses = Spool(), [], []
    for part in parts:
        found = part.group_by("row", "question", "kind", "clause", maintain_order=True).agg(
            themed=pl.col("theme").is_not_null().any(),
            vague=pl.col("vague").all(),
            first=pl.col("opinion").min(),
        )
        unthemed = pl.col("opinion").is_in(found.filter(UNTHEMED)["first"].implode())
        opinions.append(Parts.of([part.drop("clause").with_columns(unthemed=unthemed)], spool))
        clauses.append(Parts.of([found.drop("clause", "first")], spool))
    return Parts.concat(opinions), Parts.concat(clauses)


def _measures(opinions: Parts, chosen: pl.Expr, *by: str) -> Iterator[Measure]:
    subject = "sentiment", "kind", *by
    placed, row = list(dict.fromkeys([*subject, "aspect"])), pl.col("row")
    in_parts = opinions.select(*placed, "row").reduce(
        lambda part: part.filter(chosen).group_by(placed).agg(row.unique(), pl.len())
    )
    # A theme whose opinions touch several aspects is still one theme, under the commonest.
    commonest = [] if "aspect" in by else [pl.col("aspect").drop_nulls().first()]
    table = (
        in_parts.sort(pl.sum("len").over(placed), "aspect", descending=[True, False])
        .group_by(subject)
        .agg(row.explode().unique().sort(), *commonest)
        .sort("sentiment", "aspect", "kind", *by)
    )
    for found, rows in zip(table.drop("row").iter_rows(named=True), table["row"], strict=True):
        yield Measure(Subject(**found), rows.to_numpy())
