"""What is known of the target itself: checked rows and stars, and which of them to hold out."""

from collections.abc import Sequence

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.insights.checks import RANDOM, UNSURE
from crosstone.methods.fitted import probability_column
from crosstone.report.privacy import masked
from crosstone.reviews import Labelled, read_labelled
from crosstone.reviews.cells import as_text
from crosstone.reviews.labels import SENTIMENT_LABELS

_OPENING = 40
# One in this many of the rows with stars or labels is kept from learning, to measure accuracy.
_HELD_OUT_EVERY = 3


def read_checked(inputs: Sequence[object], fields: pl.DataFrame) -> pl.DataFrame:
    """record (null for a text that the target lacks), text, label, and reason from to-check.csv."""
    schema = {"record": pl.Int64, "text": pl.String, "label": pl.String, "reason": pl.String}
    tables = [_matched(read_labelled(given), fields) for given in inputs]
    checked = pl.concat([pl.DataFrame(schema=schema), *tables], how="vertical_relaxed")
    # A later answer replaces an earlier one.
    return checked.unique("text", keep="last", maintain_order=True)


def _matched(labelled: Labelled, fields: pl.DataFrame) -> pl.DataFrame:
    def own(name: str) -> pl.Series:
        found = [column for column in labelled.records.columns if column.strip().lower() == name]
        return (
            as_text(labelled.records[found[0]])
            if found
            else pl.Series([None] * len(labelled.texts), dtype=pl.String)
        )

    # One mistyped answer must not turn the sentiments into classes of the user's own.
    asked = set(own("predicted").drop_nulls().str.to_lowercase())
    strays = sorted(set(labelled.labels) - SENTIMENT_LABELS)
    if asked and asked <= SENTIMENT_LABELS and strays:
        raise CrosstoneError(
            f"{labelled.name} has the labels {strays[:5]}. In `label`, write positive, negative, "
            "neutral or mixed."
        )
    rows = pl.DataFrame({"text": labelled.texts, "label": labelled.labels}).with_columns(
        claimed=own("record").cast(pl.Float64, strict=False).cast(pl.Int64),
        reason=own("reason").str.to_lowercase(),
    )
    known = fields.select("record", "text").drop_nulls()
    same_text = known.filter(pl.col("text").is_in(rows["text"].implode())).unique(
        "text", keep="first"
    )
    claimed = known.select(claimed="record", original="text")
    rows = rows.join(same_text, "text", how="left", maintain_order="left")
    rows = rows.join(claimed, "claimed", how="left", maintain_order="left")
    # The workbook hides contact details and names, so its texts match only up to the first of them.
    opening = pl.col("text").str.split("[").list.first().str.slice(0, _OPENING)
    alike = pl.lit(masked(rows["original"])).str.starts_with(opening) & pl.col("record").is_null()
    return rows.select(
        record=pl.when(alike).then("claimed").otherwise("record"),
        text=pl.when(alike).then("original").otherwise("text"),
        label="label",
        reason=pl.when(pl.col("reason").is_in([RANDOM, UNSURE])).then("reason"),
    )


def hold_out(
    fields: pl.DataFrame, checked: pl.DataFrame, seed: int, learning: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add `held_out_stars` and `held_out`, drawn by text so that no copy of a review leaks.

    A model that has finished `learning` can be measured on everything but the unsure rows.
    """
    reason = pl.col("reason")
    if not learning:
        checked = checked.with_columns(held_out=reason.ne_missing(UNSURE))
        return fields.with_columns(held_out_stars="stars"), checked
    drawn = pl.col("text").hash(seed + 1) % _HELD_OUT_EVERY == 0
    # With the user's own classes there is no starter set, and every label is needed for learning.
    can_spare = pl.col("label").is_in(SENTIMENT_LABELS).all() & pl.col("record").is_not_null()
    checked = checked.with_columns(
        held_out=can_spare & (reason.eq_missing(RANDOM) | (reason.is_null() & drawn))
    )
    spared, learnt = (checked.filter(held_out=x)["text"].implode() for x in (True, False))
    unseen = (drawn | pl.col("text").is_in(spared)) & ~pl.col("text").is_in(learnt)
    return fields.with_columns(held_out_stars=pl.when(unseen).then("stars")), checked


def corrected(fields: pl.DataFrame, classes: Sequence[str]) -> pl.DataFrame:
    """A row that a person checked shows their label."""
    given = pl.col("given")
    known = given.is_in(classes).fill_null(False)
    certain = {
        "sentiment": given,
        "confidence": pl.lit(1.0),
        "note": pl.lit("checked by you"),
        **{probability_column(name): (given == name).cast(pl.Float64) for name in classes},
    }
    return fields.with_columns(
        *(
            pl.when(known).then(value).otherwise(name).alias(name)
            for name, value in certain.items()
        ),
        mixed=pl.when(pl.col("sentiment").is_not_null()).then(
            pl.col("mixed") | given.eq_missing("mixed")
        ),
        checked=given.is_not_null(),
    )
