"""Teaching the encoder's stage the full model's answers, so that it can answer alone."""

from crosstone.arrays import Bools, Floats
from crosstone.methods.linear import Linear, fit_standardised, out_of_fold
from crosstone.model.dataset import Dataset
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits


def self_train(
    target: Dataset, head: Logits, full: Logits, settings: Settings
) -> tuple[Linear, Floats]:
    """What to add to the `head`'s logits, and their sum on rows that the fit didn't see."""
    offset, soft_labels = head.evidence, full.soft_labels

    def fit(rows: Bools | slice) -> Linear:
        penalty = settings.self_training_penalty
        return fit_standardised(target.vectors[rows], soft_labels[rows], penalty, offset[rows], 1)

    held_out = out_of_fold(len(target), lambda seen: fit(seen)(target.vectors[~seen]))
    return fit(slice(None)), offset + held_out
