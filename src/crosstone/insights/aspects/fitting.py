"""Fitting themes and aspects to a file: the user's aspects, discovered ones, or both."""

from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.encoders.cache import caching
from crosstone.encoders.hub import ENCODER
from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.discovery import Offer, place_themes, without_deleted
from crosstone.insights.aspects.estimates import calibrated
from crosstone.insights.aspects.keywords import Mentions
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import Meanings, interpret
from crosstone.insights.aspects.model import AspectModel
from crosstone.insights.aspects.recall import Recall
from crosstone.insights.aspects.sample import (
    Encoded,
    affordable,
    draw_reviews,
    early_clauses,
    encode_clauses,
    read_enough,
)
from crosstone.insights.aspects.spec import Aspect, Spec, deleted_names, read_spec
from crosstone.insights.aspects.whole import name_of_whole
from crosstone.insights.opinions import OpinionReader
from crosstone.insights.themes import Clauses, Subject, Themes, discover_themes
from crosstone.model.adapted import AdaptedModel
from crosstone.model.dataset import Dataset
from crosstone.model.routing import ENGLISH_ROUTE, LEAST_FOREIGN
from crosstone.model.settings import Settings, settings_for
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses

_MOST_DISCOVERED, _MOST_EXTRA = 20, 10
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
    file_chars: int | None = None,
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
    file_chars : int, optional
        The length of all the file's texts, where `fields` is only a sample of it. A sample of
        12,000 distinct reviews of each sentiment is as good as the whole.

    Returns
    -------
    AspectModel
        Its `opinions` method finds the opinions in any reviews.
    """
    given, deleted, reviews = read_spec(spec), deleted_names(spec), draw_reviews(fields)
    settings, file_chars = settings_for(effort), file_chars or _chars(fields)
    with caching():
        recipe = settings, encoder, teacher, seed
        reader = OpinionReader(_clause_model(reviews, *recipe))
        read = read_enough(reader, reviews)
        statements = affordable(read)
        subject = Subject.of(statements, _group_names(fields))
        clauses = _sample_clauses(statements, subject, settings, file_chars)
        groups = encode_clauses(clauses)
        themes = discover_themes(clauses, len(groups) > 1, Themes())
        aspects, matcher, themes = _under_aspects(themes, clauses, groups, given, deleted)
        if file_chars > settings.opinion_chars:
            reader = reader.with_compact_tagger(reviews, settings.encoder_share(file_chars))
        recall = Recall.of(reviews, read, clauses.memory)
        model = AspectModel(aspects, matcher, reader, themes, subject, deleted, recall=recall)
        return _for_size(model, clauses, groups[0].searched, settings, file_chars)


def with_new_themes(
    model: AspectModel, fields: pl.DataFrame, effort: str, file_chars: int | None = None
) -> AspectModel:
    """A saved model with the themes that these reviews add. Its aspects stay as they are."""
    settings, file_chars = settings_for(effort), file_chars or _chars(fields)
    with caching():
        reviews, known = draw_reviews(fields), model.themes
        read = read_enough(model.reader.with_encoder_alone(), reviews)
        statements = affordable(read)
        subject = (
            model.subject if len(known.table) else Subject.of(statements, _group_names(fields))
        )
        clauses = _sample_clauses(statements, subject, settings, file_chars)
        searched = Mentions(clauses.table["about"])
        themes = discover_themes(clauses, model.matcher.foreign is not None, known)
        if len(themes.table) > len(known.table):
            themes = _under_saved_aspects(themes, clauses, searched, model)
        recall = Recall.of(reviews, read, clauses.memory)
        model = replace(model, themes=themes, subject=subject, recall=recall)
        return _for_size(model, clauses, searched, settings, file_chars)


def _sample_clauses(
    statements: pl.DataFrame, subject: Subject, settings: Settings, file_chars: int
) -> Clauses:
    """However large the file, themes are discovered among the encoder's own vectors."""
    clauses = Clauses(statements, subject)
    is_small = file_chars <= settings.mention_chars
    return clauses if is_small else clauses.estimating(~clauses.are_listed)


def _for_size(
    model: AspectModel, sample: Clauses, searched: Mentions, settings: Settings, file_chars: int
) -> AspectModel:
    """The model, set to leave the encoder no more than a file of this size can afford."""
    if file_chars <= settings.mention_chars:
        return replace(model, least_doubt=None)
    share = min(1, settings.encoder_share(file_chars))
    themes, matcher, doubt = calibrated(model.themes, model.matcher, sample, searched, share)
    return replace(model, themes=themes, matcher=matcher, least_doubt=doubt)


def _under_saved_aspects(
    themes: Themes, clauses: Clauses, searched: Mentions, model: AspectModel
) -> Themes:
    """An aspect that is added now has only its themes' opinions, so no other count moves."""
    taken = lexicon.claim_topics([*model.places, lexicon.OVERALL])
    free = [name for name in lexicon.topics() if name not in (*taken, lexicon.BACKGROUND)]
    existing = Offer(model.places, model.matcher.chances(clauses, searched)[clauses.rows] > 0.5)
    topics = Offer(free, np.zeros((len(clauses.rows), 0), bool))
    themes, found = place_themes(themes, clauses, existing, topics, _MOST_EXTRA)
    return without_deleted(model.deleted, themes, found)[0]


def _chars(fields: pl.DataFrame) -> int:
    return int(fields["text"].cast(pl.String).str.len_chars().cast(pl.Int64).sum())


def _group_names(fields: pl.DataFrame) -> list[str]:
    columns = fields.select(pl.selectors.by_name("group", "place", "file", require_all=False))
    return [name for column in columns for name in column.drop_nulls().unique().head(1_000)]


def _clause_model(
    reviews: pl.DataFrame,
    settings: Settings,
    encoder: str,
    teacher: str | None,
    seed: int,
) -> AdaptedModel:
    """The recipe, adapted to the clauses of the reviews in other languages."""
    # Scoring with saved aspects has no need of the training code.
    from crosstone.model.recipe import Recipe

    is_foreign = ~reviews["language"].is_in(ENGLISH_ROUTE)
    # The clauses of a few stray reviews must not call for the multilingual encoder.
    unread = reviews.filter(is_foreign & (is_foreign.sum() >= LEAST_FOREIGN))
    clauses = early_clauses(split_clauses(unread["text"]))
    languages = unread["language"].gather(clauses["record"] - 1)
    target = Dataset.of(clauses["clause"], languages=languages).shuffled(seed)
    recipe = Recipe(settings.for_clauses(len(target)), encoder, teacher, seed=seed)
    return recipe.fit(Dataset.of([]), target, SENTIMENTS, polar=True)


def _under_aspects(
    themes: Themes,
    clauses: Clauses,
    groups: list[Encoded],
    given: list[Aspect],
    deleted: list[str],
) -> tuple[list[Aspect], Matcher, Themes]:
    """The `given` aspects followed by those that the themes call for, and what matches them."""
    names, statements = [aspect.name for aspect in given], clauses.statements
    whole = name_of_whole(names, statements, groups[0])
    # Where most reviews are not in English, the names of the aspects may not be either.
    encoder = max(groups, key=lambda group: len(group.vectors)).encoder
    meanings = interpret(given, [], whole, encoder)
    # Each topic that the user has not claimed is on offer, as an aspect of its own.
    unspecific = (*meanings.claimed(), lexicon.OVERALL, lexicon.BACKGROUND)
    free = [Aspect(name) for name in lexicon.topics() if name not in unspecific]
    matcher = _matcher(groups, interpret(given, free, whole, encoder), None, len(given))
    matches = matcher.chances(clauses, groups[0].searched)[clauses.rows] > 0.5
    if whole is not None:
        matches[:, whole] = False
    existing = Offer(names, matches[:, : len(given)])
    topics = Offer([aspect.name for aspect in free], matches[:, len(given) :])
    most = _MOST_EXTRA if given else _MOST_DISCOVERED
    themes, found = place_themes(themes, clauses, existing, topics, most)
    themes, found = without_deleted(deleted, themes, found)
    if not given and (
        not found
        or (len(found) < _LEAST_DISCOVERED and statements["record"].n_unique() < _FEW_REVIEWS)
    ):
        covered = set(lexicon.claim_topics([aspect.name for aspect in found]))
        general = lexicon.schemes()["general"]
        found += [
            Aspect(name) for name in general if not covered & set(lexicon.claim_topics([name]))
        ]
    matcher = _matcher(groups, interpret(given, found, whole, encoder), whole, len(given))
    return [*given, *found], matcher, themes


def _matcher(groups: list[Encoded], meanings: Meanings, whole: int | None, given: int) -> Matcher:
    keywords = [meanings.keywords(owner) for owner in range(meanings.owners.max() + 1)]
    english, *foreign = (group.prototypes(meanings.topics) for group in groups)
    return Matcher(keywords, meanings.owners, english, next(iter(foreign), None), whole, given)
