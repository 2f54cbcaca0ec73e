"""On the target: ask the teacher, correct for class shares, self-train, and distil a student."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Bools, Floats, Ints, normalised, softmax
from crosstone.methods.shift import estimate_prior
from crosstone.model import supervision
from crosstone.model.cascade import ALWAYS_ASK, NEVER_ASK, Cascade, margins
from crosstone.model.effort import Effort
from crosstone.model.linear import Linear, fit_linear, fit_scales
from crosstone.model.sampling import within
from crosstone.model.source_fit import Weights
from crosstone.model.student import Student
from crosstone.model.voices import NEGATIVE, NEUTRAL, POSITIVE, EncoderVoice, TeacherVoice
from crosstone.reviews.language import detect_languages

# Imagined rows of equal shares, which damp the estimate on small files.
_SHARE_DAMPING = 10
# Both voices find fewer neutrals than there are, so that share is believed less, and raised.
_NEUTRAL_TRUST, _NEUTRAL_BIAS = 0.8, 0.5
_SELF_TRAINING_PENALTY = 0.6
# How much of what self-training learnt is added when the teacher answers too.
_SELF_TRAINING_IN_BLEND = 0.5
_FOLDS = 4
_LEAST_TAUGHT = 50


@dataclass(frozen=True)
class Target:
    """Distinct texts in random order, with class indices from people and stars where known."""

    texts: NDArray[np.object_]
    languages: NDArray[np.object_]
    labels: Ints
    stars: Ints

    @classmethod
    def unlabelled(cls, texts: list[str], languages: list[str] | None = None) -> "Target":
        unknown = np.full(len(texts), supervision.UNKNOWN)
        codes = np.array(languages or detect_languages(texts), object)
        return cls(np.array(texts, object), codes, unknown, unknown)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Any) -> "Target":
        return Target(*(getattr(self, column.name)[rows] for column in fields(self)))


def fit_cascade(
    voice: EncoderVoice,
    teacher: TeacherVoice | None,
    weights: Weights,
    target: Target,
    vectors: Floats,
    teachable: Bools,
    effort: Effort,
) -> Cascade:
    """`vectors` are the target's. Logits below are sums of linear maps of [heard, vectors]."""
    heard = voice.head.logits(vectors)
    classes = heard.shape[1]
    centre = vectors.mean(axis=0) if len(target) else np.zeros(vectors.shape[1])
    spread = np.sqrt(np.square(vectors - centre).sum() / max(len(target), 1)) + 0.05
    centred = ((vectors - centre) / spread).astype(np.float32)

    logits = weights.alone * heard
    examined = _examined(target, teachable, effort)
    if teacher:
        doubt = margins(logits + _share_logits(logits, voice.polar, effort), voice.polar)
        wanted = max(int(len(examined) * effort.taught_share), _LEAST_TAUGHT)
        asked = examined[np.argsort(doubt[examined])[:wanted]]
        votes = teacher.logits(target.texts[asked])
        logits[asked] = weights.encoder * heard[asked] + weights.teacher * votes
    shares = _share_logits(logits, voice.polar, effort)
    logits += shares

    explains = supervision.likelihoods(logits, target.labels, target.stars)
    correction = supervision.correction(logits, centred, explains)
    logits += correction(np.hstack([logits, centred]))
    beliefs = normalised(softmax(logits) * explains)
    rescale = np.eye(classes) + correction.weights[:classes]
    learnt = Linear(correction.weights[classes:], shares @ rescale + correction.bias)

    offset = weights.alone * heard @ rescale + learnt(centred)

    def self_train(rows: Any) -> Linear:
        penalty = _SELF_TRAINING_PENALTY
        return fit_linear(
            centred[rows], beliefs[rows], penalty, offset=offset[rows], bias_penalty=1
        )

    practice = self_train(slice(None))

    def stage(head_weight: float, practice_weight: float, *teacher_rows: Floats) -> Linear:
        on_vectors = (learnt.weights + practice_weight * practice.weights) / spread
        bias = learnt.bias + practice_weight * practice.bias - centre @ on_vectors
        return Linear(np.vstack([head_weight * rescale, on_vectors, *teacher_rows]), bias)

    cascade = Cascade(voice, alone=stage(weights.alone, 1))
    if teacher and effort.teacher_allowance < 1:
        if not effort.teacher_allowance:
            threshold = ALWAYS_ASK
        elif teachable.sum() < effort.small_file_rows:
            margin = margins(offset + practice(centred), voice.polar)
            threshold = _affordable(margin[teachable], target.texts[teachable], effort)
        else:
            folds, unseen = np.arange(len(target)) % _FOLDS, offset.copy()
            for fold in range(_FOLDS):
                unseen[folds == fold] += self_train(folds != fold)(centred[folds == fold])
            allowance = effort.teacher_allowance
            threshold = _threshold(unseen[examined], beliefs[examined], voice.polar, allowance)
        blended = stage(weights.encoder, _SELF_TRAINING_IN_BLEND, weights.teacher * rescale)
        cascade = replace(cascade, teacher=teacher, blended=blended, ask_teacher_below=threshold)
    if effort.student_rows and len(target) >= effort.student_rows:
        cascade = _with_student(cascade, target.texts, beliefs, effort.encoder_allowance)
    return cascade


def _share_logits(logits: Floats, polar: bool, effort: Effort) -> Floats:
    """What to add to logits that assume equal shares, for those that the target seems to have."""
    equal = np.full(logits.shape[1], 1 / logits.shape[1])
    shares = estimate_prior(softmax(logits), equal, _SHARE_DAMPING)
    added = np.log((1 - effort.share_floor) * shares + effort.share_floor * equal)
    if polar:
        added[NEUTRAL] = (
            _NEUTRAL_TRUST * np.log(shares[NEUTRAL] + effort.least_neutral) + _NEUTRAL_BIAS
        )
    return np.asarray(added)


def _examined(target: Target, teachable: Bools, effort: Effort) -> Ints:
    """A random part of the target, small enough that the teacher can see its least sure share."""
    rows = np.flatnonzero(teachable)
    return within(rows, target.texts, len(rows), int(effort.taught_chars / effort.taught_share))


def _affordable(margin: Floats, texts: NDArray[Any], effort: Effort) -> float:
    """The small file's generous margin, lowered by up to half where reviews are long."""
    order = np.argsort(margin)
    spent = np.cumsum([len(text) for text in texts[order]])
    beyond = margin[order][spent > effort.small_file_chars]
    generous = effort.small_file_margin
    return float(np.clip(beyond[0], generous / 2, generous)) if len(beyond) else generous


def _with_student(
    cascade: Cascade, texts: NDArray[Any], beliefs: Floats, allowance: float
) -> Cascade:
    """Trial students, each tried on rows it didn't see, set the real one's scale and threshold."""
    folds, unseen = np.arange(len(texts)) % _FOLDS, np.zeros_like(beliefs)
    for fold in range(_FOLDS):
        trial = Student.fit(texts[folds != fold].tolist(), beliefs[folds != fold])
        unseen[folds == fold] = trial.logits(texts[folds == fold].tolist())
    (scale,) = fit_scales([unseen], beliefs, [1.0])
    threshold = NEVER_ASK
    if allowance < 1:
        threshold = _threshold(unseen * scale, beliefs, cascade.voice.polar, allowance)
    student = Student.fit(texts.tolist(), beliefs).scaled(scale)
    return replace(cascade, student=student, ask_encoder_below=threshold)


def _threshold(unseen: Floats, beliefs: Floats, polar: bool, allowance: float) -> float:
    """The least margin at which keeping a stage's answers loses no more than `allowance`.

    `unseen` are that stage's logits on rows it was not trained on; `beliefs` are the full model's.
    """
    margin = margins(unseen, polar)
    lost = beliefs.max(axis=1) - beliefs[np.arange(len(unseen)), unseen.argmax(axis=1)]
    if polar:
        # Missing a neutral costs half as much as taking praise for complaint.
        lean, said = (x[:, POSITIVE] - x[:, NEGATIVE] for x in (beliefs, unseen))
        lost = np.maximum(lost / 2, np.abs(lean) * (lean * said < 0))
    surest_first = np.argsort(-margin)
    kept = int(np.searchsorted(np.cumsum(lost[surest_first]), allowance * len(unseen)))
    return float(margin[surest_first[min(kept, len(unseen) - 1)]])
