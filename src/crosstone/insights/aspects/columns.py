"""What a review's opinions add up to."""

from collections.abc import Iterator

import polars as pl

from crosstone.insights.opinions import COMPLAINT, PRAISE
from crosstone.parts import Parts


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
        A row for each review. `mixed` is praise together with a complaint. `aspects` reads like
        "staff: positive; cleanliness: negative", or is null. It lists an aspect twice where a
        review both praises and faults it, and as neutral only where it does neither. `themes`
        lists the review's themes in the same way.
    """
    record, aspect, sentiment = pl.col("record"), pl.col("aspect"), pl.col("sentiment")
    praised, faulted = (
        opinions.filter(kind=kind)["record"].implode() for kind in (PRAISE, COMPLAINT)
    )
    is_polar = sentiment != "neutral"
    on_aspects = opinions.filter(is_polar | ~is_polar.any().over("record", "aspect"))
    columns = pl.select(record=pl.int_range(1, count + 1)).with_columns(
        mixed=record.is_in(praised) & record.is_in(faulted)
    )
    for items in (
        on_aspects.select("record", aspects=aspect + ": " + sentiment),
        opinions.select("record", themes="theme"),
    ):
        distinct = items.drop_nulls().unique(maintain_order=True)
        listed = distinct.group_by(record.cast(pl.Int64)).agg(pl.all().str.join("; "))
        columns = columns.join(listed, on="record", how="left", maintain_order="left")
    return columns.drop("record")


def review_columns_in_parts(opinions: Parts, count: int) -> Iterator[pl.DataFrame]:
    """The same rows in several frames. No review may have opinions in two parts."""
    done, needed = 0, opinions.select("record", "aspect", "sentiment", "kind", "theme")
    for part in filter(len, needed):
        last = part["record"][-1]
        yield review_columns(part.with_columns(pl.col("record") - done), last - done)
        done = last
    yield review_columns(needed.head(0), count - done)
