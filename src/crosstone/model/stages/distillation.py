"""Distilling the full model's answers into a student, and finding where it may answer alone."""

from dataclasses import replace

import numpy as np

from crosstone.arrays import Bools, Floats, softmax
from crosstone.methods.linear import Linear, fit_scales, out_of_fold
from crosstone.methods.student import Student
from crosstone.model.cascade import NEVER_ASK, Cascade, margins
from crosstone.model.dataset import Dataset
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits

# A sample of three times as many rows is judged by one trial student, in place of one a fold.
_JUDGED_ROWS = 3_000


def distil(
    target: Dataset,
    full: Logits,
    cascade: Cascade,
    settings: Settings,
    skimmed: Floats | None = None,
) -> Cascade:
    """Put a calibrated student before the `cascade`, whose skimmer gave the `skimmed` logits.

    Its scale and threshold rest on trial students' answers for rows that they didn't see.
    """
    start = cascade.skimmer.student if cascade.skimmer else None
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
    soft_judged, probabilities = soft_labels[judged], softmax(full.evidence)[judged]
    (scale,) = fit_scales([held_out], soft_judged, [1.0])
    student = fit(slice(None)) + start.scaled(settings.start_share) if start else fit(slice(None))
    cascade, held_out = replace(cascade, student=student.scaled(scale)), held_out * scale
    polar = cascade.encoder.polar
    if _losses(held_out, probabilities, polar).mean() < settings.lone_student_allowance:
        return replace(cascade, ask_encoder_below=NEVER_ASK)

    is_read = target.is_encoded[judged]
    if skimmed is not None:
        # On an unread row the skimmer would only be judged against itself.
        both = [held_out, skimmed[judged]]
        weights = fit_scales([each[is_read] for each in both], soft_judged[is_read], [0.3, 0.8])
        layer = Linear(
            np.kron(np.c_[weights], np.eye(len(student.bias))), np.zeros(len(student.bias))
        )
        cascade, held_out = replace(cascade, skimmed=layer), layer(np.hstack(both))
    margin, lost = margins(held_out, polar), _losses(held_out, probabilities, polar)
    # Where the encoder didn't check, doubt costs what it did in the surer half of the rest.
    doubt = softmax(np.outer(margin, [0, 1]))[:, 0]
    alike = is_read & (margin >= np.median(margin[is_read]))
    lost[~is_read] = doubt[~is_read] * lost[alike].sum() / (doubt[alike].sum() + 1e-9)
    surest_first = np.argsort(-margin)
    kept = np.searchsorted(lost[surest_first].cumsum(), settings.encoder_allowance * len(lost))
    threshold = margin[surest_first[min(int(kept), len(lost) - 1)]]
    return replace(cascade, ask_encoder_below=float(threshold))


def _losses(held_out: Floats, full: Floats, polar: bool) -> Floats:
    """The accuracy lost by keeping each answer, by the `full` model's probabilities."""
    lost: Floats = full.max(axis=1) - full[np.arange(len(full)), held_out.argmax(axis=1)]
    if not polar:
        return lost
    # Missing a neutral costs half as much as taking praise for complaint.
    lean, said = (x[:, POSITIVE] - x[:, NEGATIVE] for x in (full, held_out))
    return np.asarray(np.maximum(lost / 2, np.abs(lean) * (lean * said < 0)))
