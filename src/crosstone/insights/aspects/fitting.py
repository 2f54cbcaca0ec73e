"""Fitting aspects to a file: the user's, discovered ones, or both."""

from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Bools
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER
from crosstone.insights.aspects.discovery import discover
from crosstone.insights.aspects.evidence import sentiments_of
from crosstone.insights.aspects.lexicon import claim_topics, schemes
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import Meanings, interpret
from crosstone.insights.aspects.model import AspectModel
from crosstone.insights.aspects.nouns import name_of_whole
from crosstone.insights.aspects.sample import Encoded, draw_clauses, encode_clauses
from crosstone.insights.aspects.spec import Aspect, Spec, read_spec
from crosstone.methods.student import Student
from crosstone.model.adapted import AdaptedModel
from crosstone.model.dataset import Dataset
from crosstone.model.scorers import NEGATIVE
from crosstone.model.settings import settings_for
from crosstone.reviews import SENTIMENTS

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

    `fields` is `Reviews.fields`, with `language` if that is known; only `text` is needed. `spec` is
    None to discover aspects, their names, a built-in scheme's name, or the path of a file.
    Frequent complaints that fit none of those get discovered aspects of their own.
    """
    given = read_spec(spec)
    clauses = draw_clauses(fields, _SAMPLE_CLAUSES, seed)
    with caching():
        sentiment = _adapt_to_clauses(clauses, effort, encoder, teacher, seed)
        groups = encode_clauses(clauses, FrozenEncoder(encoder))
        read = pl.concat([group.clauses for group in groups])
        is_complaint = sentiments_of(read, sentiment, matters=False)[:, NEGATIVE] > 0.6
        aspects, matcher = _fit_matcher(groups, given, is_complaint)
        # A file that is large enough for one student is large enough for two.
        if sentiment.english and sentiment.english.student:
            distinct = groups[0].clauses.unique("clause", maintain_order=True)
            texts, penalty = distinct["clause"].to_list(), settings_for(effort).student_penalty
            student = Student.fit(texts, matcher.shares(distinct), penalty)
            matcher = replace(matcher, student=student)
    return AspectModel(aspects, matcher, sentiment)


def _adapt_to_clauses(
    clauses: pl.DataFrame, effort: str, encoder: str, teacher: str | None, seed: int
) -> AdaptedModel:
    # Scoring with saved aspects has no need of the training code.
    from crosstone.model.recipe import Recipe

    target = Dataset.of(clauses["clause"], languages=clauses["language"]).shuffled(seed)
    recipe = Recipe(settings_for(effort).for_clauses(len(target)), encoder, teacher, seed=seed)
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
