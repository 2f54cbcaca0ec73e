"""The stages in order, for one encoder, and the step that folds them into a cascade."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosstone.arrays import Floats
from crosstone.methods.linear import Linear
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import Dataset
from crosstone.model.scorers import EncoderScorer, TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.skimmer import Skimmer
from crosstone.model.stages import Logits, weak_labels
from crosstone.model.stages.distillation import distil
from crosstone.model.stages.prior_shift import bounded, to_target_prior
from crosstone.model.stages.reading import read, read_skimmed, skim, wants_student
from crosstone.model.stages.self_training import self_train
from crosstone.model.stages.teacher import blend


def fit_cascade(
    target: Dataset,
    encoder: EncoderScorer,
    teacher: TeacherScorer | None,
    classes: Sequence[str],
    settings: Settings,
    skimmer: Skimmer | None = None,
) -> tuple[Cascade, Floats]:
    """A cascade that assumes equal priors, and the prior to apply."""
    has_student = wants_student(target, settings, skimmer)
    if skimmer:
        if has_student:
            skimmer = replace(skimmer, encoder_chars=settings.encoder_chars, has_compact=True)
        skimmed = skim(target, skimmer, settings)
        target, head = read_skimmed(target, encoder, skimmer, skimmed, settings)
    else:
        skimmed, (target, head) = None, read(target, encoder)
    full, threshold = blend(target, head, teacher, settings, skimmer) if teacher else (head, 0)
    full = to_target_prior(full, settings)
    full, correction, support = weak_labels.learn(target, full, classes, settings)
    corrected = Logits(head.values + target.added_by(correction), head.prior)
    practice = self_train(target, corrected, full, settings)

    cascade = Cascade(encoder, alone=_folded([1], correction, practice), skimmer=skimmer)
    if teacher and settings.asks_teacher != "only while adapting":
        # Self-training stays out of the blend, to which it would add only the file's mood.
        blended = _folded([settings.head_weight, settings.teacher_weight], correction)
        cascade = replace(cascade, teacher=teacher, blended=blended, ask_teacher_below=threshold)
    if has_student:
        cascade = distil(target, full, cascade, settings, skimmed)
    return cascade, bounded(full.prior, settings, support)


def _folded(weights: Sequence[float], *on_vectors: Linear) -> Linear:
    """One layer over the head's logits, the vector and, with a second weight, the teacher's."""
    added = np.sum([layer.weights for layer in on_vectors], axis=0)
    head, *teacher = (weight * np.eye(added.shape[1]) for weight in weights)
    return Linear(np.vstack([head, added, *teacher]), np.sum([x.bias for x in on_vectors], axis=0))
