"""What is known of the target itself: checked rows and stars, and which of them to hold out."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.insights.checks import RANDOM, UNSURE
from crosstone.methods.fitted import Model, fingerprints, probability_column
from crosstone.parts import Parts
from crosstone.report.privacy import MASK
from crosstone.reviews import Labelled
from crosstone.reviews.cells import as_text
from crosstone.reviews.labels import SENTIMENT_LABELS

#: The columns of checked rows. `record` is null for a text that the target lacks.
CHECKED = {"record": pl.Int64, "text": pl.String, "label": pl.String, "reason": pl.String}

_OPENING = 40
# One in this many of the rows with stars or labels is kept from learning, to measure accuracy.
_HELD_OUT_EVERY = 3


def checked_rows(files: Sequence[Labelled], fields: Parts, *more: pl.DataFrame) -> pl.DataFrame:
    """The files' rows, with `reason` from to-check.csv, and then any `more` that are `matched`."""
    tables = [matched(_rows(file), fields) for file in files]
    checked = pl.concat([pl.DataFrame(schema=CHECKED), *tables, *more], how="vertical_relaxed")
    # A later answer replaces an earlier one.
    return checked.unique("text", keep="last", maintain_order=True)


def _rows(labelled: Labelled) -> pl.DataFrame:
    def own(name: str) -> pl.Series:
        found = [column for column in labelled.records.columns if column.strip().lower() == name]
        return (
            as_text(labelled.records[found[0]])
            if found
            else pl.Series([None] * len(labelled.texts), dtype=pl.String)
        )

    if {"record", "aspect", "quote"} <= {name.strip().lower() for name in labelled.records.columns}:
        raise CrosstoneError(
            f"{labelled.name} lists opinions, and --labels takes whole reviews. To apply its "
            "edited cells, pass it as --corrections."
        )
    # One mistyped answer must not turn the sentiments into classes of the user's own.
    asked = set(own("predicted").drop_nulls().str.to_lowercase())
    strays = sorted(set(labelled.labels) - SENTIMENT_LABELS)
    if asked and asked <= SENTIMENT_LABELS and strays:
        raise CrosstoneError(
            f"{labelled.name} has the labels {strays[:5]}. In `label`, write positive, negative, "
            "neutral or mixed."
        )
    return pl.DataFrame({"text": labelled.texts, "label": labelled.labels}).with_columns(
        record=own("record").cast(pl.Float64, strict=False).cast(pl.Int64),
        reason=own("reason").str.to_lowercase(),
    )


def matched(rows: pl.DataFrame, fields: Parts) -> pl.DataFrame:
    """The rows with the target's own `record` and `text`, in place of those that they claim."""
    if rows.is_empty():
        return pl.DataFrame(schema=CHECKED)
    known = fields.select("record", "text")
    is_meant = (pl.col(name).is_in(rows[name].implode()) for name in known.columns)
    meant = known.filter(pl.any_horizontal(is_meant)).drop_nulls()
    records = dict(meant.unique("text", keep="first").select("text", "record").iter_rows())
    claimed = dict(meant.iter_rows())
    found = []
    for text, record in rows.select("text", "record").iter_rows():
        if text in records:
            found.append((records[text], text))
        elif record in claimed and _opens_alike(text, claimed[record]):
            found.append((record, claimed[record]))
        else:
            found.append(_unmasked(text, known) or (None, text))
    return pl.DataFrame(found, schema=known.schema, orient="row").hstack(
        rows.select(
            "label", reason=pl.when(pl.col("reason").is_in([RANDOM, UNSURE])).then("reason")
        )
    )


def _opens_alike(shown: str, original: str) -> bool:
    """Whether a text that may be masked, cut or followed by a reply starts as the original does."""
    at, wanted = 0, _OPENING
    for position, piece in enumerate(MASK.split(shown)):
        words = piece.strip()[:wanted]
        found = original.find(words, at)
        if found < 0 or (found > 0 and position == 0):
            return shown.startswith(original)
        at, wanted = found + len(words), wanted - len(words)
    return True


def _unmasked(shown: str, known: Parts) -> tuple[int, str] | None:
    """The one review that a masked text can stand for, where a newer export has renumbered it."""
    pieces = [piece.strip() for piece in MASK.split(shown)]
    if len(pieces) == 1 or not any(pieces):
        return None
    text = pl.col("text")
    inner = (text.str.contains(piece, literal=True) for piece in pieces[1:-1])
    fits = known.filter(text.str.starts_with(pieces[0]), text.str.ends_with(pieces[-1]), *inner)
    return (fits["record"][0], fits["text"][0]) if fits["text"].n_unique() == 1 else None


def hold_out(
    fields: Parts, checked: pl.DataFrame, seed: int, model: Model | None
) -> tuple[Parts, pl.DataFrame]:
    """Add `held_out_stars` and `held_out`, drawn by text so that no copy of a review leaks.

    A saved `model` can be measured on what it didn't learn from, except the unsure rows.
    """
    reason, rated = pl.col("reason"), fields.select("text", "stars")
    if model:
        return fields.beside(_new_stars(part, model) for part in rated), measurable(checked, model)
    drawn = pl.col("text").hash(seed + 1) % _HELD_OUT_EVERY == 0
    # With the user's own classes there is no starter set, and every label is needed for learning.
    can_spare = pl.col("label").is_in(SENTIMENT_LABELS).all() & pl.col("record").is_not_null()
    checked = checked.with_columns(
        held_out=can_spare & (reason.eq_missing(RANDOM) | (reason.is_null() & drawn))
    )
    spared, learnt = (checked.filter(held_out=x)["text"].implode() for x in (True, False))
    unseen = (drawn | pl.col("text").is_in(spared)) & ~pl.col("text").is_in(learnt)
    return fields.beside(rated.compute(held_out_stars=pl.when(unseen).then("stars"))), checked


def _new_stars(fields: pl.DataFrame, model: Model) -> pl.DataFrame:
    rated = fields.select(pl.when(pl.col("stars").is_not_null()).then("text")).to_series()
    is_new = _is_new_to(model, rated, pl.lit(False))
    return fields.select(held_out_stars=pl.when(is_new).then("stars"))


def measurable(checked: pl.DataFrame, model: Model) -> pl.DataFrame:
    """Add `held_out`: whether a row can measure a model that has finished learning."""
    reason = pl.col("reason")
    is_new = _is_new_to(model, checked["text"], reason.eq_missing(RANDOM))
    return checked.with_columns(held_out=is_new & reason.ne_missing(UNSURE))


def _is_new_to(model: Model, texts: pl.Series, if_unrecorded: pl.Expr) -> pl.Expr:
    if model.learned_from is None:
        return if_unrecorded
    return pl.lit(~np.isin(fingerprints(texts.fill_null("")), model.learned_from))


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
