"""How much of what people complain about fits no theme."""

import polars as pl

from crosstone.insights.findings.measures import Row
from crosstone.insights.findings.tally import Tally

_UNITS = ("complaints", "complaining", "negative")
_UNTHEMED = (pl.col("kind") == "complaint") & ~pl.col("themed") & ~pl.col("vague")
_SCHEMA = pl.Schema(
    {
        "question": pl.String(),
        **{unit + part: pl.Int64() for unit in _UNITS for part in ("", "_unthemed", "_vague")},
        "reviews_with_unthemed": pl.Int64(),
    }
)


def coverage(tally: Tally) -> pl.DataFrame:
    """A row for all the reviews, whose question is null, and then one for each question."""
    negative = tally.reviews.select("row").filter(tally.reviews["sentiment"] == "negative")
    rows = [_counts(tally.clauses, negative)]
    for question in tally.opinions["question"].drop_nulls().unique(maintain_order=True):
        answers = tally.clauses.filter(pl.col("question") == question)
        rows.append(
            {"question": question, **_counts(answers, negative.join(answers, "row", "semi"))}
        )
    return pl.DataFrame(rows, _SCHEMA)


def unthemed(tally: Tally) -> pl.DataFrame:
    """The complaints that say something and yet fit no theme, as opinions."""
    return tally.opinions[tally.clauses.filter(_UNTHEMED)["first"].sort()]


def _counts(clauses: pl.DataFrame, negative: pl.DataFrame) -> Row:
    """A review fits a theme if any of its clauses does, and is vague if all of them are."""
    themed, vague = pl.col("themed"), pl.col("vague")
    complaints = clauses.filter(kind="complaint")
    # A negative review whose point is a request has been understood too.
    grievances = clauses.filter(pl.col("kind").is_in(["complaint", "request"]))
    complaining, aggrieved = (
        part.group_by("row").agg(themed.any(), vague.all()) for part in (complaints, grievances)
    )
    tables = complaints, complaining, negative.join(aggrieved, "row", "left").fill_null(False)
    counts = {}
    for unit, table in zip(_UNITS, tables, strict=True):
        left = table.filter(~themed)
        counts[unit] = table.height
        counts |= {f"{unit}_unthemed": left.height, f"{unit}_vague": int(left["vague"].sum())}
    return counts | {"reviews_with_unthemed": clauses.filter(_UNTHEMED)["row"].n_unique()}
