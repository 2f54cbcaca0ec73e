"""The rows most worth a person's look."""

from collections.abc import Sequence

import polars as pl

from crosstone.insights.trust import POLAR
from crosstone.methods.fitted import probability_column

ROWS = 50
UNSURE, RANDOM = "unsure", "random"
# Only random rows can measure accuracy without bias; only unsure ones find many errors.
_RANDOM_SHARE = 0.3


def rows_to_check(reviews: pl.DataFrame, classes: Sequence[str], seed: int) -> pl.DataFrame:
    """`reviews` has record, text, the model's columns and `checked`, which rules a row out."""
    open_rows = reviews.filter(pl.col("sentiment").is_not_null() & ~pl.col("checked")).unique(
        "text", keep="first", maintain_order=True
    )
    count = min(ROWS, open_rows.height)
    drawn = open_rows.sample(int(count * _RANDOM_SHARE), seed=seed)
    doubt = 1 - pl.col("confidence")
    if set(POLAR) <= set(classes):
        # Praise taken for complaint matters more than either taken for neutral.
        doubt = pl.min_horizontal(map(probability_column, POLAR)) + doubt / 10
    rest = open_rows.filter(~pl.col("record").is_in(drawn["record"].implode()))
    unsure = rest.top_k(count - drawn.height, by=[doubt, -pl.col("record").cast(pl.Int64)])
    chosen = [
        rows.with_columns(reason=pl.lit(reason))
        for rows, reason in ((unsure, UNSURE), (drawn, RANDOM))
    ]
    return (
        pl.concat(chosen)
        .sort("record")
        .select(
            "record",
            "text",
            pl.col("sentiment").alias("predicted"),
            pl.col("confidence").round(2),
            "reason",
            label=pl.lit(None, pl.String),
        )
    )
