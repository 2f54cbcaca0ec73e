"""From the sources: a SymAsym head, and how much it and the teacher should each be believed."""

from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Bools, Floats, softmax
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.methods.shift import estimate_prior
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.settings import Settings
from crosstone.model.legibility import TEACHER_LANGUAGES, among, spelled_out
from crosstone.model.linear import Linear, balanced_targets, fit_linear, fit_scales
from crosstone.model.sampling import shuffled_distinct, within
from crosstone.model.sources import STARTER, Sources, caching_starter, starter_set
from crosstone.model.voices import NEGATIVE, NEUTRAL, POSITIVE, TeacherVoice
from crosstone.reviews.language import detect_languages

# The starter set is small and hard, and stronger alignment than this cost accuracy on public data.
ADAPTING = Settings(
    implicit_weight=1.1,
    alignment_weight=0.01,
    direction_weight=0.02,
    steps=100,
    batch_size=224,
    penalty_weight=0.08,
)
NOT_ADAPTING = replace(ADAPTING, alignment_weight=0, direction_weight=0, shift_aware=False)
_ALL = slice(None)
_PROBE_SHARPNESS = 3.0
_SHARE_DAMPING, _SHARE_TRUST = 10, 0.4
_HELD_OUT_ROWS, _HELD_OUT_CHARS = 200, 40_000


@dataclass(frozen=True)
class Weights:
    """What the logits of each voice are multiplied by.

    The starter set is harder than real reviews, so these values were set on public data.
    """

    alone: float = 1.1
    encoder: float = 0.45
    teacher: float = 0.8


@dataclass(frozen=True)
class SourceSet:
    """Encoded sources. `sentiments`: the labels mean what the starter set's do."""

    encoder: FrozenEncoder
    rows: Sources
    vectors: Floats
    classes: int
    sentiments: bool

    @classmethod
    def encode(cls, own: Sources, model: str, classes: int, with_starter: bool) -> "SourceSet":
        encoder = FrozenEncoder(model)
        vectors = encoder.encode(spelled_out(own.texts))
        if not with_starter:
            return cls(encoder, own, vectors, classes, False)
        # Batches draw equally on all domains, so beside the user's the starter set is just one.
        starter = starter_set().as_domain(STARTER) if len(own) else starter_set()
        with caching_starter():
            general = encoder.encode(spelled_out(starter.texts))
        return cls(encoder, own + starter, np.vstack([vectors, general]), classes, True)

    @property
    def own(self) -> Bools:
        """Which rows the user gave."""
        starter_rows = len(starter_set()) if self.sentiments else 0
        return np.arange(len(self.rows)) < len(self.rows) - starter_rows

    @property
    def usual(self) -> Weights:
        if not self.sentiments:
            return Weights(alone=0.6)
        return Weights(encoder=0.7) if self.encoder.ref.name == MULTILINGUAL_ENCODER else Weights()

    def head(
        self, target: Floats, seed: int, keep: Bools | slice = _ALL, settings: Settings = ADAPTING
    ) -> Head:
        """Train on the rows to `keep`. The logits assume equal class shares."""
        from crosstone.methods.symasym.training import train_on_vectors

        rows, vectors = self.rows[keep], self.vectors[keep]
        equal = np.full(self.classes, 1 / self.classes)
        if settings.shift_aware:
            # Weighted fully to a lopsided target, training would all but ignore the rare class.
            found = estimate_prior(softmax(self.probe(keep)(target)), equal, _SHARE_DAMPING)
            shares = _SHARE_TRUST * found + (1 - _SHARE_TRUST) * equal
            settings = replace(settings, target_shares=tuple(shares))
        head = train_on_vectors(
            vectors,
            rows.labels,
            rows.domains,
            target,
            n_classes=self.classes,
            implicit=rows.implicit,
            aspects=rows.aspects,
            settings=settings,
            seed=seed,
        )
        return replace(head.shifted(-np.log(head.shares + 1e-3)), shares=equal)

    def probe(self, keep: Bools | slice = _ALL) -> Linear:
        """A quick, rough classifier over vectors, which assumes equal class shares."""
        vectors = self.vectors[keep]
        centre = vectors.mean(axis=0)
        scale = 1 / (np.linalg.norm(vectors - centre, axis=1).mean() + 1e-6)
        targets = balanced_targets(self.rows.labels[keep], self.classes)
        fitted = fit_linear((vectors - centre) * scale, targets, penalty=len(vectors) / 500)
        weights = fitted.weights * scale * _PROBE_SHARPNESS
        return Linear(weights, fitted.bias * _PROBE_SHARPNESS - centre @ weights)

    def weights(self, teacher: TeacherVoice | None, seed: int) -> Weights:
        """Fitted on the user's rows, a quarter of which a trial head doesn't see."""
        usual = self.usual
        order = shuffled_distinct(self.rows.texts[self.own], seed)
        held = within(order[: len(order) // 4], self.rows.texts, _HELD_OUT_ROWS, _HELD_OUT_CHARS)
        keep = ~np.isin(self.rows.texts, self.rows.texts[held])
        labels = self.rows.labels[held]
        if len(held) < 10 or set(labels) != set(self.rows.labels[keep & self.own]):
            return usual
        present = np.unique(labels)
        logits = self.head(self.vectors[held], seed, keep).logits(self.vectors[held])[:, present]
        targets = balanced_targets(labels, self.classes)[:, present]
        (alone,) = fit_scales([logits], targets, [usual.alone])
        readable = among(detect_languages(self.rows.texts[held].tolist()), TEACHER_LANGUAGES)
        if not teacher or not readable.any():
            return replace(usual, alone=alone)
        votes = teacher.logits(self.rows.texts[held[readable]])[:, present]
        prior = [usual.encoder, usual.teacher]
        both = fit_scales([logits[readable], votes], targets[readable], prior)
        return Weights(alone, *both)


def means_sentiment(own: Sources, general: SourceSet, seed: int) -> bool:
    """False if the user's positives and negatives clearly mean something else, such as spam."""
    polar = own[own.labels != NEUTRAL]
    polar = polar[within(shuffled_distinct(polar.texts, seed), polar.texts, 400, 200_000)]
    if len(set(polar.labels)) < 2:
        return True
    logits = general.probe()(general.encoder.encode(spelled_out(polar.texts)))
    lean = logits[:, POSITIVE] - logits[:, NEGATIVE]
    higher = lean[polar.labels == POSITIVE, None] > lean[polar.labels == NEGATIVE]
    # Real sentiment ranks at 0.9 or more; the margin allows for the noise of a few rows.
    return bool(higher.mean() > 0.85 - 0.6 / np.sqrt(min(higher.shape)))
