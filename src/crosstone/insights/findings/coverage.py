"""How much of what people complain about fits no theme."""

from collections import Counter, defaultdict

import polars as pl

from crosstone.insights.findings.tally import UNTHEMED, Tally

_UNITS = ("complaints", "complaining", "negative")
_SCHEMA = pl.Schema(
    {
        "question": pl.String(),
        **{unit + part: pl.Int64() for unit in _UNITS for part in ("", "_unthemed", "_vague")},
        "reviews_with_unthemed": pl.Int64(),
    }
)


def coverage(tally: Tally) -> pl.DataFrame:
    """A row for all the reviews, whose question is null, and then one for each question."""
    is_negative = tally.reviews["sentiment"] == "negative"
    totals: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for part in tally.clauses:
        clauses = part.with_columns(negative=is_negative.gather(part["row"]))
        totals[None].update(_counts(clauses))
        for answers in clauses.drop_nulls("question").partition_by("question"):
            totals[answers["question"][0]].update(_counts(answers))
    # A negative review with no opinion at all fits no theme either.
    silent = int(is_negative.sum()) - totals[None]["negative"]
    totals[None].update(negative=silent, negative_unthemed=silent)
    return pl.DataFrame([{"question": key, **counts} for key, counts in totals.items()], _SCHEMA)


def _counts(clauses: pl.DataFrame) -> dict[str, int]:
    """A review fits a theme if any of its clauses does, and is vague if all of them are."""
    themed, vague = pl.col("themed"), pl.col("vague")
    complaints = clauses.filter(kind="complaint")
    # A negative review whose point is a request has been understood too.
    grievances = clauses.filter(pl.col("kind").is_in(["complaint", "request"]))
    complaining, aggrieved = (
        part.group_by("row").agg(themed.any(), vague.all()) for part in (complaints, grievances)
    )
    negative = clauses.filter("negative").select(pl.col("row").unique())
    tables = complaints, complaining, negative.join(aggrieved, "row", "left").fill_null(False)
    counts = {}
    for unit, table in zip(_UNITS, tables, strict=True):
        left = table.filter(~themed)
        counts[unit] = table.height
        counts |= {f"{unit}_unthemed": left.height, f"{unit}_vague": int(left["vague"].sum())}
    return counts | {"reviews_with_unthemed": clauses.filter(UNTHEMED)["row"].n_unique()}
