"""Distilling the full model's answers into a student, and finding where it may answer alone."""

import numpy as np

from crosstone.arrays import Bools, Floats, softmax
from crosstone.methods.linear import fit_scales, out_of_fold
from crosstone.methods.student import Student
from crosstone.model.cascade import NEVER_ASK, margins
from crosstone.model.dataset import Dataset
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits

# A sample of three times as many rows is judged by one trial student, in place of one a fold.
_JUDGED_ROWS = 3_000


def distil(
    target: Dataset, full: Logits, polar: bool, settings: Settings, start: Student | None = None
) -> tuple[Student, float]:
    """A calibrated student, and the margin below which it passes a review on.

    Both rest on trial students' answers for encoded rows that they didn't see.
    """
    soft_labels, offset = full.soft_labels, np.zeros_like(full.values)
    penalty, ngrams = settings.student_penalty, None
    if start:
        offset = settings.start_share * start.logits(target.texts.tolist())
        penalty, ngrams = settings.started_penalty, start.ngrams

    def fit(rows: Bools | slice) -> Student:
        texts = target.texts[rows].tolist()
        return Student.fit(texts, soft_labels[rows], penalty, offset[rows], ngrams)

    def trial(seen: Bools) -> Floats:
        return fit(seen).logits(target.texts[~seen].tolist()) + offset[~seen]

    if len(target) < 3 * _JUDGED_ROWS:
        judged, held_out = np.ones(len(target), bool), out_of_fold(len(target), trial)
    else:
        judged = np.arange(len(target)) % 3 == 0
        held_out = trial(~judged)
    is_read = target.is_encoded[judged]
    (scale,) = fit_scales([held_out[is_read]], soft_labels[judged][is_read], [1.0])
    student = fit(slice(None)) + start.scaled(settings.start_share) if start else fit(slice(None))
    probabilities = softmax(full.evidence)[judged]
    threshold = _least_margin(held_out * scale, probabilities, is_read, polar, settings)
    return student.scaled(scale), threshold


def _least_margin(
    held_out: Floats, full: Floats, is_read: Bools, polar: bool, settings: Settings
) -> float:
    """The least margin at which keeping the student's answers loses no more than is allowed.

    The loss is in accuracy, by the `full` model's probabilities.
    """
    lost = full.max(axis=1) - full[np.arange(len(full)), held_out.argmax(axis=1)]
    if polar:
        # Missing a neutral costs half as much as taking praise for complaint.
        lean, said = (x[:, POSITIVE] - x[:, NEGATIVE] for x in (full, held_out))
        lost = np.maximum(lost / 2, np.abs(lean) * (lean * said < 0))
    margin = margins(held_out, polar)
    # Where the encoder didn't check, the student's doubt is worth what it proved to be elsewhere.
    doubt = 1 / (1 + np.exp(margin))
    lost[~is_read] = doubt[~is_read] * lost[is_read].sum() / doubt[is_read].sum()
    if lost.mean() < settings.lone_student_allowance:
        return NEVER_ASK
    surest_first = np.argsort(-margin)
    kept = np.searchsorted(np.cumsum(lost[surest_first]), settings.encoder_allowance * len(full))
    return float(margin[surest_first[min(int(kept), len(full) - 1)]])
