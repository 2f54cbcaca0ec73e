"""The rows most worth a person's look."""

from collections.abc import Sequence

import polars as pl

from crosstone.insights.trust import POLAR
from crosstone.methods.fitted import probability_column
from crosstone.parts import Parts

ROWS = 50
UNSURE, RANDOM = "unsure", "random"
# Only random rows can measure accuracy without bias; only unsure ones find many errors.
_RANDOM_SHARE = 0.3


def rows_to_check(reviews: Parts, classes: Sequence[str], seed: int) -> pl.DataFrame:
    """`reviews` has record, text, the model's columns and `given`, a label that rules a row out."""
    doubt = 1 - pl.col("confidence")
    if set(POLAR) <= set(classes):
        # Praise taken for complaint matters more than either taken for neutral.
        doubt = pl.min_horizontal(map(probability_column, POLAR)) + doubt / 10
    is_open = pl.col("sentiment").is_not_null() & pl.col("given").is_null()
    needed = "record", "text", "sentiment", "confidence", "given", *map(probability_column, classes)
    open_rows = (
        reviews.select(*needed)
        .compute("record", key=pl.col("text").hash(), doubt=doubt, is_open=is_open)
        .with_row_index("row")
        .filter("is_open")
        .unique("key", keep="first", maintain_order=True)
    )
    count = min(ROWS, open_rows.height)
    drawn = open_rows.sample(int(count * _RANDOM_SHARE), seed=seed)
    rest = open_rows.filter(~pl.col("record").is_in(drawn["record"].implode()))
    unsure = rest.top_k(count - drawn.height, by=["doubt", -pl.col("record").cast(pl.Int64)])
    chosen = pl.concat([unsure, drawn])["row"].sort()
    is_drawn = pl.col("record").is_in(drawn["record"].implode())
    return (
        reviews.select(*needed)
        .gather(chosen)
        .select(
            "record",
            "text",
            pl.col("sentiment").alias("predicted"),
            pl.col("confidence").round(2),
            reason=pl.when(is_drawn).then(pl.lit(RANDOM)).otherwise(pl.lit(UNSURE)),
            label=pl.lit(None, pl.String),
        )
    )
