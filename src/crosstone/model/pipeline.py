"""The stages in order, for one encoder, and the step that folds them into a cascade."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.methods.linear import Linear
from crosstone.model.cascade import ALWAYS_ASK, Cascade
from crosstone.model.dataset import Dataset, among
from crosstone.model.scorers import EncoderScorer, TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits, weak_labels
from crosstone.model.stages.distillation import distil
from crosstone.model.stages.prior_shift import bounded, to_target_prior
from crosstone.model.stages.self_training import self_train
from crosstone.model.stages.teacher import blend, examined
from crosstone.model.stages.thresholds import affordable_margin, least_margin


def fit_cascade(
    target: Dataset,
    encoder: EncoderScorer,
    teacher: TeacherScorer | None,
    classes: Sequence[str],
    settings: Settings,
) -> tuple[Cascade, Floats]:
    """For an encoded `target`, a cascade that assumes equal priors, and the prior to apply."""
    head = Logits.of(encoder.head.logits(target.vectors))
    full = blend(target, head, teacher, settings) if teacher else head
    full = to_target_prior(full, settings)
    full, correction, support = weak_labels.learn(target, full, classes, settings)
    corrected = Logits(head.values + correction(target.vectors), head.prior)
    practice, held_out = self_train(target, corrected, full, settings)

    cascade = Cascade(encoder, alone=_folded([1], correction, practice))
    if teacher and settings.teacher_allowance < 1:
        # Self-training stays out of the blend, to which it would add only the file's mood.
        blended = _folded([settings.head_weight, settings.teacher_weight], correction)
        threshold = _teacher_threshold(target, held_out, full, settings)
        cascade = replace(cascade, teacher=teacher, blended=blended, ask_teacher_below=threshold)
    if settings.student_rows and len(target) >= settings.student_rows:
        student, held_out = distil(target, full, settings)
        allowances = settings.encoder_allowance, settings.lone_student_allowance
        threshold = least_margin(held_out, softmax(full.evidence), encoder.polar, *allowances)
        cascade = replace(cascade, student=student, ask_encoder_below=threshold)
    return cascade, bounded(full.prior, settings, support)


def _folded(weights: Sequence[float], *on_vectors: Linear) -> Linear:
    """One layer over the head's logits, the vector and, with a second weight, the teacher's."""
    added = np.sum([layer.weights for layer in on_vectors], axis=0)
    head, *teacher = (weight * np.eye(added.shape[1]) for weight in weights)
    return Linear(np.vstack([head, added, *teacher]), np.sum([x.bias for x in on_vectors], axis=0))


def _teacher_threshold(
    target: Dataset, held_out: Floats, full: Logits, settings: Settings
) -> float:
    if not settings.teacher_allowance:
        return ALWAYS_ASK
    readable = among(target.languages, settings.teacher_languages)
    if readable.sum() < settings.small_file_rows:
        return affordable_margin(target[readable], held_out[readable], settings)
    rows, probabilities = examined(target, settings), softmax(full.evidence)
    return least_margin(held_out[rows], probabilities[rows], True, settings.teacher_allowance)
