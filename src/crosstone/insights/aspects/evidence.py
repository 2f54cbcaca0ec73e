"""Clauses as the aspect model sees them: with their language, and their setting as evidence."""

import copy
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, normalised
from crosstone.encoders.selection import most_telling
from crosstone.model.adapted import AdaptedModel
from crosstone.model.cascade import NEVER_ASK
from crosstone.model.routing import ENGLISH_ROUTE
from crosstone.model.scorers import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses
from crosstone.reviews.language import ENGLISH, detect_languages

# "Breakfast" under disliked is a complaint, yet "it was all lovely" there is still praise.
_BOX_ODDS = 15.0
_CONTRAST_ODDS = 12.0
# The characters of one review that are read for opinions. A clause costs its own, the teacher's
# prompt and the name of each emoji. docs/models.md states the same figures.
_REVIEW_BUDGET, _CLAUSE_COST, _EMOJI_COST = 20_000, 40, 30
# Words with which a reviewer opens a disliked box of their own.
_GRIEVANCE = (
    r"(?i)(?:only|one|main|biggest|major|minor|small|slight) (?:\w+ )?(?:complaint|gripe|criticism"
    r"|downside|drawback|disappointment|negative|quibble|niggle|downfall|issue|problem|con )"
    r"|^(?:cons|minus|negatives?|bad) ?:|^(?:i |we )?(?:just |only |do )?wish (?:it|the|there)"
    r"|would have (?:liked|preferred|been (?:nice|better))"
    r"|could (?:be|have been) (?:better|improved)"
)
_DENIAL = r"(?i)(?-u:\b)(?:no|not one|never|nothing|without|none|any|have one)(?-u:\b)"


def clauses_of(fields: pl.DataFrame) -> pl.DataFrame:
    """`split_clauses`, with the `language` of each clause's review, and whether it is `foreign`."""
    if "language" in fields.columns:
        languages = fields["language"].cast(pl.String).fill_null(ENGLISH)
    else:
        texts = fields["text"].cast(pl.String).fill_null("").to_list()
        languages = pl.Series(detect_languages(texts), dtype=pl.String)
    clauses = _within_budget(split_clauses(fields))
    spoken = languages.gather(clauses["record"] - 1)
    return clauses.with_columns(language=spoken, foreign=~spoken.is_in(ENGLISH_ROUTE))


def _within_budget(clauses: pl.DataFrame) -> pl.DataFrame:
    """A very long review keeps only its most telling clauses."""
    text = pl.col("clause").str
    cost = text.len_chars() + _CLAUSE_COST + _EMOJI_COST * text.count_matches(r"\p{So}")
    costed = clauses.select("record", "clause", cost=cost).with_row_index()
    too_long = costed.filter(pl.col("cost").sum().over("record") > _REVIEW_BUDGET)
    is_kept = np.ones(clauses.height, bool)
    for review in too_long.partition_by("record"):
        rows = review["index"].to_numpy()
        chosen = most_telling(review["clause"].to_list(), review["cost"].to_numpy(), _REVIEW_BUDGET)
        is_kept[rows] = False
        is_kept[rows[chosen]] = True
    # Both columns refer to the clause before, so they are void where that one has gone.
    follows = pl.lit(pl.Series(np.roll(is_kept, 1)))
    linked = clauses.with_columns(pl.when(follows).then("subject"), pl.col("turns") & follows)
    return linked.filter(is_kept)


def sentiments_of(clauses: pl.DataFrame, model: AdaptedModel, matters: Bools | bool) -> Floats:
    """Probabilities in the order of `SENTIMENTS`, or NaN for a clause that can't be read.

    If the model has a student, it alone answers the clauses outside `matters`.
    """
    hasty = copy.copy(model)
    hasty.english = model.english and replace(model.english, ask_encoder_below=NEVER_ASK)
    matters = np.broadcast_to(matters, len(clauses))
    probabilities = np.empty((len(clauses), len(SENTIMENTS)))
    for rows, reader in ((matters, model), (~matters, hasty)):
        said = clauses.filter(rows).select("clause", "language")
        distinct = said.unique(maintain_order=True).with_row_index()
        copies = said.join(distinct, on=said.columns, how="left", maintain_order="left")["index"]
        scores = reader.scores_in(distinct["clause"].to_list(), distinct["language"].to_list())
        probabilities[rows] = scores.probabilities[copies.to_numpy()]
    return _in_contrast(_in_boxes(probabilities, clauses), clauses)


def _in_boxes(probabilities: Floats, clauses: pl.DataFrame) -> Floats:
    """What would be neutral elsewhere leans the way of its box."""
    text, box = clauses["clause"], clauses["box"]
    is_grievance = text.str.contains(_GRIEVANCE) & ~text.str.contains(_DENIAL)
    weights = probabilities.copy()
    for rows, leaning in (
        (box == "liked", POSITIVE),
        ((box == "disliked") | is_grievance, NEGATIVE),
    ):
        inside = rows.to_numpy()
        weights[inside, leaning] = _BOX_ODDS * probabilities[inside][:, [leaning, NEUTRAL]].sum(1)
    return normalised(weights)


def _in_contrast(probabilities: Floats, clauses: pl.DataFrame) -> Floats:
    """Of two clauses joined by "but", the surer one tells what the other is."""
    turns = np.flatnonzero(clauses["turns"].to_numpy())
    opposite = 1 + (_CONTRAST_ODDS - 1) * probabilities[:, ::-1] * [1, 0, 1]
    weights = probabilities.copy()
    weights[turns] *= opposite[turns - 1]
    weights[turns - 1] *= opposite[turns]
    return normalised(weights)
