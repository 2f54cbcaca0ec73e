"""Clauses as the aspect model sees them: with their language, and their box as evidence."""

import numpy as np
import polars as pl

from crosstone.arrays import Floats, normalised
from crosstone.methods.fitted import Model
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses
from crosstone.reviews.language import ENGLISH, GIBBERISH, UNDETERMINED, detect_languages

# "Breakfast" under disliked is a complaint, yet "it was all lovely" there is still praise.
_BOX_ODDS = {
    "liked": {"positive": 30.0, "neutral": 1.0, "negative": 1.0},
    "disliked": {"positive": 1.0, "neutral": 1.0, "negative": 30.0},
}


def clauses_of(fields: pl.DataFrame) -> pl.DataFrame:
    """`split_clauses`, with `foreign` for the clauses of a review that is not in English."""
    if "language" in fields.columns:
        languages = fields["language"].cast(pl.String)
    else:
        texts = fields["text"].cast(pl.String).fill_null("").to_list()
        languages = pl.Series(detect_languages(texts), dtype=pl.String)
    is_foreign = ~languages.is_in([ENGLISH, GIBBERISH, UNDETERMINED]).fill_null(True)
    clauses = split_clauses(fields)
    return clauses.with_columns(foreign=is_foreign.gather(clauses["record"] - 1))


def sentiments_of(clauses: pl.DataFrame, model: Model) -> Floats:
    """Probabilities in the order of `SENTIMENTS`, or NaN for a clause that can't be read."""
    order = [model.classes.index(name) for name in SENTIMENTS]
    weights = model.scores(clauses["clause"].to_list()).probabilities[:, order]
    for box, odds in _BOX_ODDS.items():
        weights[(clauses["box"] == box).to_numpy()] *= np.array([odds[s] for s in SENTIMENTS])
    return normalised(weights)
