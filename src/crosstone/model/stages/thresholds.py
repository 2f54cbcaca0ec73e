"""Below which margin each stage of the cascade passes a review on."""

import numpy as np

from crosstone.arrays import Floats
from crosstone.model.cascade import NEVER_ASK, margins
from crosstone.model.dataset import Dataset
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.model.settings import Settings


def least_margin(
    held_out: Floats, full: Floats, polar: bool, allowance: float, alone_allowance: float = 0.0
) -> float:
    """The least margin at which keeping a stage's answers loses no more than `allowance`.

    `held_out` are its logits on rows that it wasn't trained on, and `full` the full model's
    probabilities. It keeps every answer if that loses less than `alone_allowance`.
    """
    lost = full.max(axis=1) - full[np.arange(len(full)), held_out.argmax(axis=1)]
    if polar:
        # Missing a neutral costs half as much as taking praise for complaint.
        lean, said = (x[:, POSITIVE] - x[:, NEGATIVE] for x in (full, held_out))
        lost = np.maximum(lost / 2, np.abs(lean) * (lean * said < 0))
    if lost.mean() < alone_allowance:
        return NEVER_ASK
    margin = margins(held_out, polar)
    surest_first = np.argsort(-margin)
    kept = int(np.searchsorted(np.cumsum(lost[surest_first]), allowance * len(full)))
    return float(margin[surest_first[min(kept, len(full) - 1)]])


def affordable_margin(target: Dataset, logits: Floats, settings: Settings) -> float:
    """The small file's generous margin, lowered by up to half where reviews are long."""
    margin, generous = margins(logits, polar=True), settings.small_file_margin
    order = np.argsort(margin)
    spent = np.cumsum([len(text) for text in target.texts[order]])
    beyond = margin[order][spent > settings.small_file_chars]
    return float(np.clip(beyond[0], generous / 2, generous)) if len(beyond) else generous
