"""The recipe's contact with the pretrained models: it encodes data sets and runs the stages."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crosstone.arrays import Floats
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.encoders.legibility import spelled_out
from crosstone.encoders.trained import TrainedEncoder
from crosstone.methods.linear import Linear, balanced, fit_scales, out_of_fold
from crosstone.methods.task import one_class
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import Dataset, among, one_hot
from crosstone.model.pipeline import fit_cascade
from crosstone.model.routing import ENGLISH_ROUTE
from crosstone.model.scorers import TO_NEGATIVE, EncoderScorer, TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.skimmer import Skimmer
from crosstone.model.stages.source_head import fit_head
from crosstone.model.starter_set import caching_starter, starter_set
from crosstone.reviews import SENTIMENTS

# The blend's weights are fitted on this much of the user's sources, if they have the least.
_BLEND_ROWS, _BLEND_CHARS, _LEAST_ROWS = 200, 40_000, 40


@dataclass(frozen=True)
class Learner:
    """For sentiments, the user's sources adjust the trained encoder's head, or with another
    encoder join the starter set. With `own_classes` they are all there is.
    """

    encoder: FrozenEncoder
    settings: Settings
    teacher: TeacherScorer | None = None
    own_classes: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.own_classes or SENTIMENTS

    def encoded(self, sources: Dataset) -> Dataset:
        return replace(sources, vectors=self.encoder.encode(spelled_out(sources.texts)))

    def scorer(self, sources: Dataset, settings: Settings | None = None) -> EncoderScorer:
        """A head trained on encoded `sources`, with no look at a target."""
        settings, start = settings or self._usual, None
        if isinstance(self.encoder, TrainedEncoder):
            start = Linear(*self.encoder.sentiment_head)
        elif not self.own_classes:
            sources += self._starter
        head = fit_head(sources, self.classes, settings, start)
        return EncoderScorer(self.encoder, head, not self.own_classes, settings.ends_weight)

    def adapt(self, sources: Dataset, target: Dataset) -> tuple[Cascade, Floats]:
        """A cascade from encoded `sources`, and the class prior to apply to its logits."""
        if self.own_classes and len(set(sources.labels)) < 2:
            raise one_class(set(sources.labels))
        settings, teacher = self._calibrated(sources), self.teacher
        scorer = self.scorer(sources, settings)
        if not among(target.languages, ENGLISH_ROUTE).all():
            settings = settings.for_other_languages()
            if teacher and among(target.languages, settings.teacher_languages).mean() > 0.5:
                shift = settings.foreign_lean * TO_NEGATIVE
                teacher = teacher.shifted(shift)
                if not len(sources):
                    scorer = replace(scorer, head=scorer.head.shifted(shift))
        return fit_cascade(target, scorer, teacher, self.classes, settings, self._skimmer)

    @property
    def skims(self) -> bool:
        """Whether it can adapt on more reviews than the encoder has time for."""
        return bool(self._skimmer and self.settings.student_rows)

    @property
    def _skimmer(self) -> Skimmer | None:
        settings = self._usual
        if not settings.vote_weight:
            return None
        return Skimmer(settings.vote_weight, teacher_chars=settings.teacher_chars)

    @cached_property
    def _starter(self) -> Dataset:
        with caching_starter():
            return self.encoded(starter_set())

    @property
    def _usual(self) -> Settings:
        if isinstance(self.encoder, TrainedEncoder):
            return self.settings
        return self.settings.for_plain_encoder(self.encoder.ref.name == MULTILINGUAL_ENCODER)

    def _calibrated(self, sources: Dataset) -> Settings:
        """The head's scale and the blend's weights, fitted on held-out rows of the sources."""
        settings = self._usual
        if len(sources) < _LEAST_ROWS:
            return settings
        present = np.flatnonzero(among(self.classes, sources.labels))
        labels = one_hot(sources.labels, self.classes)[:, present]
        logits = out_of_fold(
            len(sources),
            lambda seen: self.scorer(sources[seen]).head.logits(sources.vectors[~seen]),
        )[:, present]
        (scale,) = fit_scales([logits], balanced(labels), [1.0])
        weights = [settings.head_weight, settings.teacher_weight]
        readable = sources[among(sources.languages, settings.teacher_languages)]
        if self.teacher and len(readable):
            asked = readable.shuffled(0).within(_BLEND_ROWS, _BLEND_CHARS)
            rows = among(sources.texts, asked.texts)
            votes = self.teacher.logits(sources.texts[rows])[:, present]
            weights = fit_scales([logits[rows] * scale, votes], balanced(labels[rows]), weights)
        head_scale = settings.head_scale * scale
        return replace(
            settings, head_scale=head_scale, head_weight=weights[0], teacher_weight=weights[1]
        )
