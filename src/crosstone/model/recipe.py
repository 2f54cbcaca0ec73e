"""The default recipe: from sources and a target to a cascade for each group of languages."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Ints, normalised
from crosstone.encoders import hub
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.trained import TrainedEncoder
from crosstone.errors import CrosstoneError
from crosstone.methods.fitted import fingerprints
from crosstone.model.adapted import AdaptedModel
from crosstone.model.cascade import NEVER_ASK, Cascade
from crosstone.model.dataset import Dataset, among
from crosstone.model.gains import measure_gains
from crosstone.model.learner import Learner
from crosstone.model.ready_made import multilingual_cascade, teacher_scorer
from crosstone.model.routing import (
    ENGLISH_ROUTE,
    MULTILINGUAL_LANGUAGES,
    RATED_LANGUAGES,
    is_foreign,
    needs_multilingual,
    routes,
    wants_rater,
    without_doubtful,
)
from crosstone.model.scorers import TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.stages.source_head import contradicts
from crosstone.model.stages.teacher import with_rater
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.labels import SENTIMENT_LABELS

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    encoder: str = hub.ENCODER
    teacher: str | None = None
    multilingual_encoder: str = hub.MULTILINGUAL_ENCODER
    seed: int = 0
    compare_sources: bool = False

    def means_sentiment(self, labelled: Dataset) -> bool:
        """Whether the labels are named as sentiments, and the texts bear that out."""
        if not len(labelled) or not set(labelled.labels) <= SENTIMENT_LABELS:
            return not len(labelled)
        sample = labelled.source_sample(400, 200_000, self.seed).with_languages()
        name = self.multilingual_encoder if is_foreign(sample) else self.encoder
        learner = Learner(_encoder(name, polar=True), self.settings)
        sample = learner.encoded(sample)
        return not contradicts(sample, learner.scorer(sample[:0]).head.logits(sample.vectors))

    def adapt(
        self, sources: Dataset, target: Dataset, classes: Sequence[str], polar: bool = True
    ) -> AdaptedModel:
        """Learn from the `sources` and the `target`'s stars and labels, and adapt to its texts.

        `polar` is whether the sources' labels are sentiments, as `means_sentiment` tells. The model
        answers with `classes`. Sentiments need all three, or two in any order.
        """
        limits, checked = self.settings, set(target.labelled.labels)
        sources = sources.source_sample(limits.source_rows, limits.source_chars, self.seed)
        target = target.target_sample(limits.sample_rows, limits.sample_chars, self.seed)
        with caching():
            if polar and checked <= SENTIMENT_LABELS:
                sources, target = sources.with_languages(), target.with_languages()
                return self.fit(sources, target, classes, True, may_rate=not self.teacher)
            if not len(sources):
                sources = Dataset.of(target.labelled.texts, labels=target.labelled.labels)
                target = Dataset.of(target.texts)
            named = set(sources.labels)
            if strays := sorted(checked - named):
                raise CrosstoneError(
                    f"The target's labels {strays} are not among the sources' {sorted(named)}."
                )
            own = [name for name in classes if name in named] + sorted(named - set(classes))
            unrated = Dataset.of(target.texts, labels=target.labels).with_languages()
            return self.fit(sources.with_languages(), unrated, own, False)

    def fit(
        self,
        sources: Dataset,
        target: Dataset,
        classes: Sequence[str],
        polar: bool,
        may_rate: bool = False,
    ) -> AdaptedModel:
        """The same for samples whose languages are known, and are sentiments if `polar`.

        With `may_rate`, the multilingual teacher is fetched if enough reviews are in its languages.
        """
        if polar:
            sources = sources[among(sources.labels, SENTIMENTS)]
        readable = target.within(self.settings.encoded_rows, self.settings.encoded_chars)
        target, rest = readable, target[len(readable) :]
        rest = rest[among(rest.languages, ENGLISH_ROUTE)]
        is_custom = self.multilingual_encoder != hub.MULTILINGUAL_ENCODER
        plan = routes(sources, without_doubtful(target), polar, is_custom)
        learners = self._learners(plan, () if polar else tuple(classes), may_rate)
        compared = "multilingual" if is_foreign(sources) else "english"
        cascades, counts, gains = {}, [], {}
        for route, (own, rows) in plan.items():
            learner = learners[route]
            own, more = learner.encoded(own), rest[: len(rest) * learner.skims]
            cascades[route], prior = learner.adapt(own, rows + more)
            target += more
            counts.append(prior[[learner.classes.index(c) for c in classes]] * (len(rows) + 1))
            if self.compare_sources and route == compared and any(own.domains):
                gains = measure_gains(learner, own, self.seed)

        model = _model_of(cascades, classes, polar)
        model.expects_foreign = "multilingual" in plan or needs_multilingual(target)
        model.prior = normalised(np.sum(counts, axis=0))
        model.learned_from = _learned_from(sources, target)
        model.about = {"starter_set": polar, "adapted_on": len(target), **gains}
        return model

    def _learners(
        self,
        plan: Mapping[str, tuple[Dataset, Dataset]],
        own_classes: tuple[str, ...],
        may_rate: bool,
    ) -> dict[str, Learner]:
        """The pretrained models for each route. Only sentiments have a teacher."""
        names = {"english": self.encoder, "multilingual": self.multilingual_encoder}
        # A mistyped name must show before the teacher's long download.
        encoders = {route: _encoder(names[route], polar=not own_classes) for route in plan}
        settings, teacher = self.settings, None
        if not own_classes:
            teacher = teacher_scorer(hub.resolve(self.teacher or settings.teacher), settings)
        learners = {}
        for route, (_, target) in plan.items():
            learners[route] = Learner(encoders[route], settings, teacher, own_classes)
            if teacher and may_rate and wants_rater(target):
                learners[route] = _with_rater(learners[route], teacher, target)
        return learners


def _model_of(cascades: Mapping[str, Cascade], classes: Sequence[str], polar: bool) -> AdaptedModel:
    """Sentiments get the ready-made multilingual cascade, unless a student answers alone."""
    english, multilingual = cascades.get("english"), cascades.get("multilingual")
    if polar and english and english.ask_encoder_below != NEVER_ASK:
        multilingual = multilingual or multilingual_cascade()
    return AdaptedModel(classes, english, multilingual, sorted(MULTILINGUAL_LANGUAGES))


def _learned_from(sources: Dataset, target: Dataset) -> Ints:
    """The fingerprints of the texts whose labels or stars the model has seen."""
    taught = target[target.labels.astype(bool) | target.stars.astype(bool)]
    return np.unique(fingerprints([*sources.texts, *taught.texts]))


def _with_rater(learner: Learner, teacher: TeacherScorer, target: Dataset) -> Learner:
    rated = target.texts[among(target.languages, RATED_LANGUAGES)]
    settings = learner.settings.for_rater(float(np.median([len(text) for text in rated])))
    try:
        return replace(learner, settings=settings, teacher=with_rater(teacher, settings))
    except CrosstoneError as error:
        _LOG.warning("%s\nGoing on without that model, a little less accurately.", error)
        return learner


def _encoder(name: str, polar: bool) -> FrozenEncoder:
    """The trained encoder has lost its sense of topic, which other classes need."""
    return TrainedEncoder() if polar and name == hub.ENCODER else FrozenEncoder(name)
