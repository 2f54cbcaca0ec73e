"""What a review's opinions add up to."""

import polars as pl

# Many reviews have one clause that reads faintly the other way: that doesn't make them mixed.
_PLAIN = 0.65


def review_columns(opinions: pl.DataFrame, count: int) -> pl.DataFrame:
    """What each review's opinions add up to.

    Parameters
    ----------
    opinions : polars.DataFrame
        What `AspectModel.opinions` gave.
    count : int
        How many reviews it was given.

    Returns
    -------
    polars.DataFrame
        A row for each review. `mixed` is plain praise together with a plain complaint. `aspects`
        reads like "staff: positive; cleanliness: negative", or is null. It lists an aspect twice
        where a review both praises and faults it, and as neutral only where it does neither.
    """
    aspect, sentiment, polarity = pl.col("aspect"), pl.col("sentiment"), pl.col("polarity")
    praised, faulted = (
        opinions.filter(side * polarity >= _PLAIN)["record"].implode() for side in (1, -1)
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
