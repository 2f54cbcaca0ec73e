"""Aspects and themes in order of weight, and the reviews whose words and stars disagree."""

import polars as pl

from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import SUBJECT
from crosstone.insights.findings.noise import wilson
from crosstone.insights.findings.tally import Tally

_KINDS = pl.Enum(["complaint", "request", "praise"])
_SURE = 0.8
_POLES = ["positive", "negative"]


def rank_aspects(tally: Tally, evidence: Evidence) -> pl.DataFrame:
    """Count reviews, not opinions, so that one long rant is one complaint."""
    kind, complaints = pl.col("kind"), pl.col("complaints")
    rating, rated = pl.col("rating"), pl.col("rated")

    def counts(opinions: pl.DataFrame) -> pl.DataFrame:
        return (
            opinions.drop_nulls("aspect")
            .group_by("aspect", "row", maintain_order=True)
            .agg(complaints=(kind == "complaint").any(), praise=(kind == "praise").any())
            .with_columns(pl.when(complaints).then(pl.lit(tally.reviews["rating"]).gather("row")))
            .group_by("aspect")
            .agg(pl.sum("complaints", "praise", "rating"), mentions=pl.len(), rated=rating.count())
        )

    table = (
        tally.opinions.select("aspect", "row", "kind")
        .reduce(counts)
        .group_by("aspect")
        .agg(
            pl.col("complaints", "praise", "mentions").sum().cast(pl.Int64),
            rating=pl.when(rated.sum() > 0).then(rating.sum() / rated.sum()),
        )
        .sort("complaints", "mentions", "aspect", descending=[True, True, False])
    )
    return table.select(
        pl.exclude("rating"),
        *_shares(table["complaints"], tally),
        rating="rating",
        discovered=pl.col("aspect").is_in(list(evidence.discovered)),
    )


def rank_themes(tally: Tally, impacts: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Complaints, then requests, then praise, and what the complaints are ranked by.

    That is their impact, unless the file is mostly unrated. The others are ranked by reviews.
    """
    ratings = tally.reviews["rating"]
    table = pl.DataFrame(
        [
            {
                **theme.subject._asdict(),
                "reviews": len(theme.rows),
                "rating": ratings[theme.rows].mean(),
            }
            for theme in tally.themes
        ],
        {**SUBJECT, "reviews": pl.Int64, "rating": pl.Float64},
    ).hstack(impacts)
    by_impact = table["impact"].count() > 0 and 2 * ratings.count() >= len(ratings)
    cost = pl.when(kind="complaint").then("impact")
    weights = [cost] * by_impact + [pl.col("reviews")]
    order = [pl.col("kind").cast(_KINDS), *(-weight for weight in weights), "theme", "question"]
    table = table.sort(order, nulls_last=True)
    table = table.select(
        *("theme", "aspect", "kind", "reviews", "impact", "question"),
        *_shares(table["reviews"], tally),
        *("impact_low", "impact_high", "rating"),
    )
    return table, "impact" if by_impact else "reviews"


def _shares(reviews: pl.Series, tally: Tally) -> list[pl.Series]:
    low, high = wilson(reviews.to_numpy(), tally.reviews.height)
    share = (reviews / tally.reviews.height).alias("share")
    return [share, pl.Series("low", low), pl.Series("high", high)]


def disagreements(tally: Tally) -> pl.DataFrame:
    """Unlabelled reviews that clearly read as the opposite of their rating, the clearest first."""
    return (
        tally.reviews.filter(
            pl.col("sentiment").is_in(_POLES),
            pl.col("stars").is_in(_POLES),
            pl.col("sentiment") != pl.col("stars"),
            pl.col("confidence") >= _SURE,
            ~pl.col("checked"),
        )
        .sort(-pl.col("confidence"), "record")
        .select("record", "sentiment", "confidence", "stars")
    )
