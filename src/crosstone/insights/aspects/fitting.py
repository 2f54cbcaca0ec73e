"""Fitting aspects to a file: the user's, discovered ones, or both."""

from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Bools
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER
from crosstone.insights.aspects.discovery import discover
from crosstone.insights.aspects.lexicon import claim_topics, schemes
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import Meanings, interpret
from crosstone.insights.aspects.model import AspectModel
from crosstone.insights.aspects.nouns import name_of_whole
from crosstone.insights.aspects.sample import Encoded, draw_reviews, early_clauses, encode_clauses
from crosstone.insights.aspects.spec import Aspect, Spec, read_spec
from crosstone.insights.opinions import OpinionReader
from crosstone.methods.student import Student
from crosstone.model.adapted import AdaptedModel
from crosstone.model.dataset import Dataset
from crosstone.model.routing import ENGLISH_ROUTE, LEAST_FOREIGN
from crosstone.model.settings import Settings, settings_for
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses

_SAMPLE_CLAUSES = 12_000

_MOST_DISCOVERED, _MOST_EXTRA = 14, 5
# An aspect needs this share of the reviews, and an extra one this share as complaints.
_LEAST_SHARE = 0.015
# With fewer aspects than this from a handful of reviews, the general scheme fills in.
_LEAST_DISCOVERED, _FEW_REVIEWS = 3, 30


def fit_aspects(
    fields: pl.DataFrame,
    spec: Spec = None,
    *,
    effort: str = "balanced",
    encoder: str = ENCODER,
    teacher: str | None = None,
    seed: int = 0,
) -> AspectModel:
    """Fit aspects to reviews, with no labels.

    Parameters
    ----------
    fields : polars.DataFrame
        `Reviews.fields`, with `language` if that is known. Only `text` is needed.
    spec : list of str, str or Path, optional
        Names, a built-in scheme or a file. Frequent complaints that fit none of them get
        discovered aspects of their own. By default all the aspects are discovered.
    effort, encoder, teacher, seed
        As for `crosstone.analyze`.

    Returns
    -------
    AspectModel
        Its `opinions` method finds the opinions in any reviews.
    """
    given = read_spec(spec)
    reviews = draw_reviews(fields, _SAMPLE_CLAUSES, seed)
    settings, chars = settings_for(effort), fields["text"].cast(pl.String).str.len_chars()
    hasty = chars.cast(pl.Int64).sum() > settings.opinion_chars
    with caching():
        recipe = settings, encoder, teacher, seed
        reader = OpinionReader(_clause_model(reviews, hasty, *recipe), hasty)
        clauses = reader.read(reviews).unique(
            ["record", "start"], keep="first", maintain_order=True
        )
        groups = encode_clauses(early_clauses(clauses, _SAMPLE_CLAUSES), FrozenEncoder(encoder))
        is_complaint = pl.concat([group.clauses["negative"] for group in groups]).to_numpy() > 0.6
        aspects, matcher = _fit_matcher(groups, given, is_complaint)
        distinct = groups[0].clauses.unique("clause", maintain_order=True)
        if len(distinct) >= (settings.for_clauses(0).student_rows or np.inf):
            texts, soft_labels = distinct["clause"].to_list(), matcher.shares(distinct)
            student = Student.fit(texts, soft_labels, settings.student_penalty)
            matcher = replace(matcher, student=student)
    return AspectModel(aspects, matcher, reader)


def _clause_model(
    reviews: pl.DataFrame,
    hasty: bool,
    settings: Settings,
    encoder: str,
    teacher: str | None,
    seed: int,
) -> AdaptedModel:
    """The recipe, adapted to the clauses of those reviews that the trained encoder won't read."""
    # Scoring with saved aspects has no need of the training code.
    from crosstone.model.recipe import Recipe

    is_foreign = ~reviews["language"].is_in(ENGLISH_ROUTE)
    # The clauses of a few stray reviews must not call for the multilingual encoder.
    unread = reviews.filter(is_foreign & (is_foreign.sum() >= LEAST_FOREIGN) | ~is_foreign & hasty)
    clauses = early_clauses(split_clauses(unread["text"]), _SAMPLE_CLAUSES)
    languages = unread["language"].gather(clauses["record"] - 1)
    target = Dataset.of(clauses["clause"], languages=languages).shuffled(seed)
    recipe = Recipe(settings.for_clauses(len(target)), encoder, teacher, seed=seed)
    return recipe.fit(Dataset.of([]), target, SENTIMENTS, polar=True)


def _fit_matcher(
    groups: list[Encoded], given: list[Aspect], is_complaint: Bools
) -> tuple[list[Aspect], Matcher]:
    """The `given` aspects followed by discovered ones, and what matches clauses to them."""
    clauses = pl.concat([group.clauses for group in groups])
    reviews = clauses["record"].n_unique()
    least = max(min(3, 1 + reviews // 15), round(_LEAST_SHARE * reviews))
    whole = name_of_whole([aspect.name for aspect in given], groups[0].clauses)
    # Where most reviews are not in English, the names of the aspects may not be either.
    encoder = max(groups, key=lambda group: len(group.clauses)).encoder
    if not given:
        # Complaints are what a reader can act on, so other mentions count half.
        found = discover(groups, np.where(is_complaint, 1, 0.5), [], least, _MOST_DISCOVERED)
        if not found or (len(found) < _LEAST_DISCOVERED and reviews < _FEW_REVIEWS):
            covered = set(claim_topics([aspect.name for aspect in found]))
            general = schemes()["general"]
            found += [Aspect(name) for name in general if not covered & set(claim_topics([name]))]
        return found, _matcher(groups, interpret([], found, None, encoder), None, 0)

    meanings = interpret(given, [], whole, encoder)
    matcher = _matcher(groups, meanings, whole, len(given))
    is_left = replace(matcher, whole=None).chances(clauses).max(axis=1) <= 0.5
    taken = [*meanings.claimed(), *(aspect.name for aspect in given)]
    found = discover(groups, 1.0 * (is_complaint & is_left), taken, max(3, least), _MOST_EXTRA)
    if found:
        matcher = _matcher(groups, interpret(given, found, whole, encoder), whole, len(given))
    return [*given, *found], matcher


def _matcher(groups: list[Encoded], meanings: Meanings, whole: int | None, given: int) -> Matcher:
    keywords = [meanings.keywords(owner) for owner in range(meanings.owners.max() + 1)]
    english, *foreign = (group.prototypes(meanings.topics) for group in groups)
    return Matcher(keywords, meanings.owners, english, next(iter(foreign), None), whole, given)
