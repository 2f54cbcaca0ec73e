"""Aspects ranked by complaints, and the reviews whose words and stars disagree."""

import polars as pl

from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.noise import wilson
from crosstone.insights.findings.tally import Tally

_SHORT_LIST = 3
_SURE = 0.8
_LIKELY = 0.4
_POLES = ["positive", "negative"]


def rank_aspects(tally: Tally, evidence: Evidence) -> pl.DataFrame:
    """Count reviews, not opinions, so that one long rant is one complaint."""
    sentiment, complaints = pl.col("sentiment"), pl.col("complaints")
    table = (
        tally.opinions.group_by("aspect", "row")
        .agg(complaints=(sentiment == "negative").any(), praise=(sentiment == "positive").any())
        .join(tally.reviews.select("row", "rating"), on="row")
        .group_by("aspect")
        .agg(
            pl.col("complaints", "praise").sum().cast(pl.Int64),
            mentions=pl.len().cast(pl.Int64),
            rating=pl.col("rating").filter(complaints).mean(),
        )
        .sort("complaints", "mentions", "aspect", descending=[True, True, False])
    )
    low, high = wilson(table["complaints"].to_numpy(), tally.reviews.height)
    return table.select(
        pl.exclude("rating"),
        share=complaints / tally.reviews.height,
        low=pl.Series(low),
        high=pl.Series(high),
        rating="rating",
        discovered=pl.col("aspect").is_in(list(evidence.discovered)),
    )


def credible_opinions(tally: Tally) -> pl.DataFrame:
    """The opinions that are fit to show. One that goes against its whole review must be surer.

    Where nearly everyone is happy, most apparent complaints are misread praise.
    """
    against = pl.col("overall").is_in(_POLES) & (pl.col("overall") != pl.col("sentiment"))
    needed = pl.when(against).then(_SURE).otherwise(_LIKELY)
    return tally.opinions.filter(pl.col("confidence") >= needed).with_columns(against=against)


def most_criticised(aspects: pl.DataFrame, credible: pl.DataFrame) -> list[str]:
    """One complaint is an anecdote, so it takes two that can be believed."""
    voices = credible.filter(sentiment="negative").group_by("aspect").agg(pl.col("row").n_unique())
    backed = aspects.join(voices.filter(pl.col("row") > 1), "aspect", "semi", maintain_order="left")
    return backed["aspect"].head(_SHORT_LIST).to_list()


def most_liked(aspects: pl.DataFrame) -> list[str]:
    """Chosen by how far praise outnumbers complaints, which keeps a divisive aspect out."""
    lead = pl.col("praise") - pl.col("complaints")
    liked = aspects.filter(pl.col("praise") > 1, lead > 0).sort(-lead, "aspect")
    return liked.head(_SHORT_LIST).sort(-pl.col("praise"), "aspect")["aspect"].to_list()


def disagreements(tally: Tally) -> pl.DataFrame:
    """Reviews that clearly read as the opposite of their rating, the clearest first."""
    return (
        tally.reviews.filter(
            pl.col("sentiment").is_in(_POLES),
            pl.col("stars").is_in(_POLES),
            pl.col("sentiment") != pl.col("stars"),
            pl.col("confidence") >= _SURE,
        )
        .sort(-pl.col("confidence"), "record")
        .select("record", "sentiment", "confidence", "stars")
    )
