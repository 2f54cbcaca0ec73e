"""Clauses as the aspect model sees them: with their language, and their setting as evidence."""

import numpy as np
import polars as pl

from crosstone.arrays import Floats, normalised
from crosstone.methods.fitted import Model
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses
from crosstone.reviews.language import ENGLISH, GIBBERISH, UNDETERMINED, detect_languages

NEGATIVE, NEUTRAL, POSITIVE = map(SENTIMENTS.index, ("negative", "neutral", "positive"))

# "Breakfast" under disliked is a complaint, yet "it was all lovely" there is still praise.
_BOX_ODDS = 30.0
_CONTRAST_ODDS = 5.0
# Words with which a reviewer opens a disliked box of their own.
_GRIEVANCE = (
    r"(?i)(?:only|one|main|biggest|major|minor|small|slight) (?:\w+ )?(?:complaint|gripe|criticism"
    r"|downside|drawback|disappointment|negative|quibble|niggle|downfall|issue|problem|con )"
    r"|^(?:cons|minus|negatives?|bad) ?:|^(?:i |we )?(?:just |only |do )?wish (?:it|the|there)"
    r"|would have (?:liked|preferred|been (?:nice|better))|could (?:be|have been) (?:better|improved)"
)
_DENIAL = r"(?i)(?-u:\b)(?:no|not one|never|without|none)(?-u:\b)"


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
    is_grievance = clauses["clause"].str.contains(_GRIEVANCE) & ~clauses["clause"].str.contains(
        _DENIAL
    )
    weights[((clauses["box"] == "disliked") | is_grievance).to_numpy(), NEGATIVE] *= _BOX_ODDS
    weights[(clauses["box"] == "liked").to_numpy(), POSITIVE] *= _BOX_ODDS
    alone = normalised(weights)

    # Of two clauses joined by "but", the surer one tells what the other is.
    turns = np.flatnonzero(clauses["turns"].to_numpy())
    opposite = 1 + (_CONTRAST_ODDS - 1) * np.nan_to_num(alone[:, ::-1]) * [1, 0, 1]
    weights[turns] *= opposite[turns - 1]
    weights[turns - 1] *= opposite[turns]
    return normalised(weights)
