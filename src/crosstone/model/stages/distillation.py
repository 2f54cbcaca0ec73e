"""Distilling the full model's answers into a student that needs no network."""

from crosstone.arrays import Bools, Floats
from crosstone.methods.linear import fit_scales, out_of_fold
from crosstone.methods.student import Student
from crosstone.model.dataset import Dataset
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits


def distil(target: Dataset, full: Logits, settings: Settings) -> tuple[Student, Floats]:
    """A calibrated student, and the logits of trial students on rows that they didn't see."""
    soft_labels = full.soft_labels

    def fit(rows: Bools | slice) -> Student:
        return Student.fit(target.texts[rows].tolist(), soft_labels[rows], settings.student_penalty)

    held_out = out_of_fold(len(target), lambda seen: fit(seen).logits(target.texts[~seen].tolist()))
    (scale,) = fit_scales([held_out], soft_labels, [1.0])
    return fit(slice(None)).scaled(scale), held_out * scale
