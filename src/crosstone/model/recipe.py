"""The default recipe: which sources, encoder and teacher serve which of the target's reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Ints, unit_length
from crosstone.encoders import hub
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.methods.task import Task
from crosstone.model.adapted import AdaptedModel
from crosstone.model.cascade import NEVER_ASK, Cascade
from crosstone.model.effort import Effort, effort_named
from crosstone.model.gains import measure_gains
from crosstone.model.legibility import (
    ENGLISH_ROUTE,
    MULTILINGUAL_LANGUAGES,
    TEACHER_LANGUAGES,
    among,
    spelled_out,
)
from crosstone.model.ready_made import multilingual_voice
from crosstone.model.sampling import shuffled_distinct, within
from crosstone.model.source_fit import SourceSet, Weights, means_sentiment
from crosstone.model.sources import Sources, starter_set
from crosstone.model.supervision import UNKNOWN
from crosstone.model.target_fit import Target, fit_cascade
from crosstone.model.voices import FOREIGN_SHIFT, EncoderVoice, TeacherVoice, teacher_voice
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.labels import SENTIMENT_LABELS
from crosstone.reviews.language import detect_languages

# Fewer foreign reviews than this teach nothing, and go to the ready-made multilingual head.
_LEAST_FOREIGN = 20
_CLAUSES = 12_000
_SOURCE_ROWS, _SOURCE_CHARS = 12_000, 4_000_000


@dataclass(frozen=True)
class Recipe:
    effort: Effort
    encoder: str = hub.ENCODER
    teacher: str | None = None
    multilingual_encoder: str = hub.MULTILINGUAL_ENCODER
    seed: int = 0
    compare_sources: bool = False

    def adapt(
        self,
        task: Task,
        texts: Sequence[str],
        labels: Sequence[str | None] = (),
        stars: Sequence[str | None] = (),
        *,
        neutral: bool,
    ) -> AdaptedModel:
        """Adapt to clean `texts`. Their `labels` and `stars` are class names, or None."""
        checked = {label for label in labels if label is not None}
        named = set(task.classes) | checked
        polar = named <= SENTIMENT_LABELS
        if polar:
            keeps_order = set(task.classes) == named <= set(SENTIMENTS) and len(named) > 1
            complete = keeps_order and (not neutral or len(named) == len(SENTIMENTS))
            classes = task.classes if complete else SENTIMENTS
        else:
            classes, stars = task.classes or tuple(sorted(checked)), ()
            if strays := sorted(checked - set(classes)):
                raise CrosstoneError(
                    f"The target's labels {strays} are not among the sources' {list(classes)}."
                )
        indexed = SENTIMENTS if polar else classes
        own = Sources.of(task, indexed)
        target = self.sample(texts, *(_indices(c, indexed, len(texts)) for c in (labels, stars)))
        if not polar and not len(own):
            # The user's own classes, known only from rows of the target: those are the source.
            known = target[target.labels != UNKNOWN]
            nothing = np.full(len(known), None)
            own = Sources(known.texts, known.labels, nothing, nothing, nothing).as_domain("target")
            target = replace(target, labels=np.full(len(target), UNKNOWN))
        return self.fit(classes, own, target)

    def fit(self, classes: Sequence[str], own: Sources, target: Target) -> AdaptedModel:
        """Labels index SENTIMENTS where all `classes` are sentiments, and otherwise `classes`."""
        polar = set(classes) <= set(SENTIMENTS)
        count = len(SENTIMENTS if polar else classes)
        own = self.bounded(own)
        own_english = among(detect_languages(own.texts.tolist()), ENGLISH_ROUTE)
        foreign_sources = (~own_english).sum() > 0.2 * len(own)
        name, custom = (
            self.multilingual_encoder,
            self.multilingual_encoder != hub.MULTILINGUAL_ENCODER,
        )
        english = multilingual = None
        with caching():
            general = polar and self._means_sentiment(
                own, name if foreign_sources else self.encoder
            )
            others = target[among(target.languages, MULTILINGUAL_LANGUAGES)]
            if general or not foreign_sources:
                sources = SourceSet.encode(own[own_english], self.encoder, count, general)
                english = self._cascade(
                    sources, target[among(target.languages, ENGLISH_ROUTE)], polar
                )
                others = others[~among(others.languages, ENGLISH_ROUTE)]
            if custom or foreign_sources or len(others) >= _LEAST_FOREIGN:
                in_all_languages = SourceSet.encode(own, name, count, general)
                multilingual = self._cascade(in_all_languages, others, polar)
                sources = in_all_languages if foreign_sources else sources
            elif general and english and english.ask_encoder_below != NEVER_ASK:
                multilingual = self._ready_made()
            model = AdaptedModel(classes, english, multilingual, sorted(MULTILINGUAL_LANGUAGES))
            model.about = {"starter_set": general, "adapted_on": len(target)}
            if self.compare_sources and len(own):
                teacher = self.teacher_voice() if general else None
                model.about |= measure_gains(sources, teacher, self.effort, polar, self.seed)
        return model

    def sample(self, texts: Sequence[str], labels: Ints, stars: Ints) -> Target:
        """Every checked row, and a bounded random sample of the others."""
        checked = np.flatnonzero(labels != UNKNOWN)
        order = shuffled_distinct(texts, self.seed)
        seen = {texts[row]: row for row in checked.tolist() if texts[row]}
        rest = [row for row in order[: self.effort.sample_rows] if texts[row] not in seen]
        rows: Ints = np.array([*seen.values(), *rest], np.intp)
        rows = within(rows, texts, self.effort.sample_rows, self.effort.sample_chars)
        target = Target.unlabelled([texts[row] for row in rows])
        return replace(target, labels=labels[rows], stars=stars[rows])

    def bounded(self, own: Sources) -> Sources:
        """An equal part of the limit for each source, drawn in turn from its classes."""
        names = sorted(set(own.domains))
        kept: list[Ints] = [np.zeros(0, np.intp)]
        for name in names:
            rows = np.flatnonzero(own.domains == name)
            rows = rows[shuffled_distinct(own.texts[rows], self.seed)]
            turn = np.zeros(len(rows))
            for label in np.unique(own.labels[rows]):
                turn[own.labels[rows] == label] = np.arange((own.labels[rows] == label).sum())
            limits = (max(limit // len(names), 10) for limit in (_SOURCE_ROWS, _SOURCE_CHARS))
            kept.append(within(rows[np.argsort(turn, kind="stable")], own.texts, *limits))
        return own[np.concatenate(kept)]

    def teacher_voice(self) -> TeacherVoice:
        return teacher_voice(hub.resolve(self.teacher or self.effort.teacher))

    def _means_sentiment(self, own: Sources, encoder: str) -> bool:
        if not len(own):
            return True
        general = SourceSet.encode(own[:0], encoder, len(SENTIMENTS), with_starter=True)
        return means_sentiment(own, general, self.seed)

    def _cascade(self, sources: SourceSet, target: Target, polar: bool) -> Cascade:
        if len(set(sources.rows.labels)) < 2:
            raise CrosstoneError("The sources have only one class. Give examples of at least two.")
        encoder = sources.encoder
        windows = encoder.windows(spelled_out(target.texts) or [""])
        head = sources.head(unit_length(windows.pooled())[: len(target)], self.seed)
        teacher = self.teacher_voice() if sources.sentiments else None
        teachable = among(target.languages, TEACHER_LANGUAGES)
        effort = self.effort
        if not among(target.languages, ENGLISH_ROUTE).all():
            effort = effort.for_other_languages()
            if teacher and teachable.mean() > 0.5:
                # Estimated shares would magnify what remains of the voices' lean to praise.
                teacher, effort = teacher.for_other_languages(), replace(effort, share_floor=0.6)
                head = head if sources.own.any() else head.shifted(FOREIGN_SHIFT)
        voice = EncoderVoice(encoder, head, polar)
        weights = sources.weights(teacher, self.seed)
        vectors = voice.pool(windows)[: len(target)]
        return fit_cascade(voice, teacher, weights, target, vectors, teachable, effort)

    def _ready_made(self) -> Cascade:
        """Needs neither the multilingual encoder nor its download until a review does."""
        voice = multilingual_voice()
        vectors = np.zeros((0, len(voice.head.layers[0][0])))
        nobody = np.zeros(0, bool)
        return fit_cascade(
            voice, None, Weights(), Target.unlabelled([]), vectors, nobody, self.effort
        )


def _indices(names: Sequence[str | None], classes: Sequence[str], count: int) -> Ints:
    position: dict[str | None, int] = {name: index for index, name in enumerate(classes)}
    return np.array([position.get(name, UNKNOWN) for name in names or [None] * count], int)


def adapt_to_clauses(
    clauses: Sequence[str],
    languages: Sequence[str] | None = None,
    *,
    effort: str = "balanced",
    encoder: str = hub.ENCODER,
    teacher: str | None = None,
    seed: int = 0,
) -> AdaptedModel:
    """The recipe for parts of reviews, given in random order with their reviews' languages."""
    spoken = dict(zip(clauses, languages or detect_languages(clauses), strict=True))
    distinct = list(filter(None, spoken))[:_CLAUSES]
    target = Target.unlabelled(distinct, [spoken[clause] for clause in distinct])
    recipe = Recipe(effort_named(effort).for_clauses(len(distinct)), encoder, teacher, seed=seed)
    return recipe.fit(SENTIMENTS, starter_set()[:0], target)
