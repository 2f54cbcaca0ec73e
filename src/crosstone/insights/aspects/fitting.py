"""Fitting aspects to a file: the user's, discovered ones, or both."""

from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Bools
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER
from crosstone.encoders.memo import remembering
from crosstone.insights.aspects.discovery import discover
from crosstone.insights.aspects.evidence import sentiments_of
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import claim_topics, schemes
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import NOBODY, interpret
from crosstone.insights.aspects.model import AspectModel
from crosstone.insights.aspects.nouns import name_of_whole
from crosstone.insights.aspects.sample import Encoded, draw_clauses, encode_clauses
from crosstone.insights.aspects.spec import Aspect, Spec, read_spec
from crosstone.model.student import Student
from crosstone.model.voices import NEGATIVE

_SAMPLE_CLAUSES = 12_000
# A sample of this many clauses teaches a student, which leaves this share to the encoder.
_STUDENT_FROM = {"fast": 6_000, "balanced": 10_000, "best": float("inf")}
_ENCODER_SHARE = {"fast": 0.0, "balanced": 0.05}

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
    # Scoring with saved aspects has no need of the training code.
    from crosstone.model.recipe import adapt_to_clauses

    given = read_spec(spec)
    clauses = draw_clauses(fields, _SAMPLE_CLAUSES, seed)
    texts, languages = clauses["clause"].to_list(), clauses["language"].to_list()
    with remembering():
        sentiment = adapt_to_clauses(
            texts, languages, effort=effort, encoder=encoder, teacher=teacher, seed=seed
        )
        groups = encode_clauses(clauses, FrozenEncoder(encoder))
        read = pl.concat([group.clauses for group in groups])
        is_complaint = sentiments_of(read, sentiment)[:, NEGATIVE] > 0.6
        aspects, matcher = fit_matcher(groups, given, is_complaint)
        if len(groups[0].clauses) >= _STUDENT_FROM[effort]:
            matcher = _with_student(matcher, groups[0].clauses, _ENCODER_SHARE[effort])
    return AspectModel(aspects, matcher, sentiment)


def fit_matcher(
    groups: list[Encoded], given: list[Aspect], is_complaint: Bools
) -> tuple[list[Aspect], Matcher]:
    """The `given` aspects followed by discovered ones, and what matches clauses to them."""
    clauses = pl.concat([group.clauses for group in groups])
    reviews = clauses["record"].n_unique()
    least = max(min(3, 1 + reviews // 15), round(_LEAST_SHARE * reviews))
    whole = name_of_whole([aspect.name for aspect in given], groups[0].clauses)
    if not given:
        # Complaints are what a reader can act on, so other mentions count half.
        found = discover(groups, np.where(is_complaint, 1, 0.5), [], least, _MOST_DISCOVERED)
        if not found or (len(found) < _LEAST_DISCOVERED and reviews < _FEW_REVIEWS):
            covered = set(claim_topics([aspect.name for aspect in found]))
            general = schemes()["general"]
            found += [Aspect(name) for name in general if not covered & set(claim_topics([name]))]
        return found, _matcher(groups, [], found, None)

    matcher = _matcher(groups, given, [], whole)
    is_left = replace(matcher, whole=None).chances(clauses).max(axis=1) <= 0.5
    meanings = interpret(given, [], whole, groups[0].encoder)
    taken = [
        t.name for t, owner in zip(meanings.topics, meanings.owners, strict=True) if owner != NOBODY
    ]
    taken += [aspect.name for aspect in given]
    found = discover(groups, 1.0 * (is_complaint & is_left), taken, max(3, least), _MOST_EXTRA)
    return [*given, *found], _matcher(groups, given, found, whole) if found else matcher


def _matcher(
    groups: list[Encoded], given: list[Aspect], found: list[Aspect], whole: int | None
) -> Matcher:
    meanings = interpret(given, found, whole, groups[0].encoder)
    keywords = [meanings.keywords(owner) for owner in range(len(given) + len(found))]
    english, *foreign = (group.prototypes(meanings.topics) for group in groups)
    return Matcher(keywords, meanings.owners, english, next(iter(foreign), None), whole, len(given))


def _with_student(matcher: Matcher, english: pl.DataFrame, encoder_share: float) -> Matcher:
    clauses = english.unique("clause", maintain_order=True)
    texts, mentioned = clauses["clause"].to_list(), mentions(clauses["clause"], matcher.keywords)
    student = Student.fit(texts, matcher.shares(clauses, mentioned))
    taught = replace(matcher, student=student)
    sureness = np.where(mentioned.any(axis=1), 1, taught.shares(clauses, mentioned).max(axis=1))
    doubt = float(np.quantile(sureness, encoder_share)) if encoder_share else 0.0
    return replace(taught, doubt=doubt)
