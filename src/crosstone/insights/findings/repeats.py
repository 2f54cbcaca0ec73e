"""Reviews that an export lists more than once."""

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Ints
from crosstone.parts import Parts

# Two people seldom write the same 50 bytes.
_DISTINCTIVE_BYTES = 50
# A name under more texts than this is a stand-in, such as "A Google user".
_TEXTS_OF_ONE_PERSON = 20


def repeated(reviews: Parts) -> pl.Series:
    """Mark the later copies of each review that the export repeats.

    Copies agree in text, rating, date and author. The product and the title may differ, because
    shops list one review under every variant. A short text by an unknown author could be a second
    person's, so it is a copy only within a stretch of rows that repeats as a whole.
    """
    row, wording = pl.col("row"), pl.col("wording")
    text, parts = (
        pl.col("text").cast(pl.String),
        pl.col("body", "liked", "disliked").cast(pl.String),
    )
    size = pl.sum_horizontal(parts.str.len_bytes())
    # Where the title is all there is, it is the review.
    below_title = text.is_not_null() & (size > 0)
    one_person = pl.col("author").is_not_null() & (
        wording.n_unique().over("author") <= _TEXTS_OF_ONE_PERSON
    )
    rows = (
        reviews.select("rating", "date", "author", "text", "body", "liked", "disliked")
        .compute(
            "rating",
            "date",
            author=pl.when(pl.col("author").is_not_null()).then(pl.col("author").hash()),
            wording=pl.when(below_title)
            .then(pl.struct(parts.hash()).hash())
            .otherwise(text.hash()),
            length=pl.when(below_title).then(size).otherwise(text.str.len_bytes()).fill_null(0),
        )
        .with_row_index("row")
        .with_columns(original=row.min().over("wording", "rating", "date", "author"))
        .select(
            "original",
            distance=(row - row.shift().over("original")).fill_null(0),
            telling=(pl.col("length") >= _DISTINCTIVE_BYTES)
            | (one_person & (pl.col("length") > 0)),
        )
    )
    original, distance = (rows[name].cast(pl.Int64).to_numpy() for name in ("original", "distance"))
    sure = rows["telling"].to_numpy() & (distance > 0)
    after = _continuing(original, distance, sure)
    before = _continuing(original[::-1], -distance[::-1], sure[::-1])[::-1]
    return pl.Series("repeated", after | before)


def _continuing(original: Ints, distance: Ints, sure: Bools) -> Bools:
    """The sure copies, and the rows that follow one and go on copying at the same distance."""
    row = np.arange(len(sure))
    anchor = np.maximum.accumulate(np.where(sure, row, -1))
    source = row - distance[anchor]
    copies = (source >= 0) & (source < len(row)) & (original == original.take(source, mode="clip"))
    broken = np.maximum.accumulate(np.where(copies, -1, row))
    continuing: Bools = anchor > broken
    return continuing
