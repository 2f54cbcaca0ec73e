"""What a review's opinions add up to."""

import polars as pl

# Many reviews have one clause that reads faintly the other way: that doesn't make them mixed.
CONFIDENT = 0.6
CONFIDENT_ALONE = 0.9


def review_columns(opinions: pl.DataFrame, count: int) -> pl.DataFrame:
    """`mixed` and `aspects` for each of `count` records, in order.

    `mixed` is confident praise together with a confident complaint. `aspects` reads like
    "staff: positive; cleanliness: negative", or is null. It lists an aspect twice where a review
    both praises and faults it, and as neutral only where it does neither.
    """
    aspect, sentiment = pl.col("aspect"), pl.col("sentiment")
    # An opinion on no aspect has no doubt about its aspect in its confidence.
    least = pl.when(aspect.is_null()).then(CONFIDENT_ALONE).otherwise(CONFIDENT)
    confident = opinions.filter(pl.col("confidence") >= least)
    praised, faulted = (
        confident.filter(sentiment == polarity)["record"].implode()
        for polarity in ("positive", "negative")
    )
    is_polar = sentiment != "neutral"
    listed = (
        opinions.select("record", "aspect", "sentiment")
        .drop_nulls()
        .unique(maintain_order=True)
        .filter(is_polar | ~is_polar.any().over("record", "aspect"))
        .group_by(pl.col("record").cast(pl.Int64))
        .agg(aspects=(aspect + ": " + sentiment).str.join("; "))
    )
    record = pl.col("record")
    return (
        pl.select(record=pl.int_range(1, count + 1))
        .join(listed, on="record", how="left", maintain_order="left")
        .select(mixed=record.is_in(praised) & record.is_in(faulted), aspects="aspects")
    )
