"""Teaching the encoder's stage the full model's answers, so that it can answer alone."""

from crosstone.methods.linear import Linear, fit_standardised
from crosstone.model.dataset import Dataset
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits


def self_train(target: Dataset, head: Logits, full: Logits, settings: Settings) -> Linear:
    """What to add to the `head`'s logits."""
    rows, penalty = target.is_encoded, settings.self_training_penalty
    offset, soft_labels = head.evidence[rows], full.soft_labels[rows]
    return fit_standardised(target.vectors[rows], soft_labels, penalty, offset, 1)
