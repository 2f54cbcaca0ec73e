"""From the sources: a linear head over the encoder's vectors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.methods.linear import Linear, balanced, fit_standardised
from crosstone.methods.symasym.head import Head
from crosstone.model.dataset import Dataset, one_hot
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS


def fit_head(
    sources: Dataset, classes: Sequence[str], settings: Settings, start: Linear | None = None
) -> Head:
    """Its logits assume equal priors. A domain weighs as the square root of its size.

    With a `start`, the sources only adjust that, and leave alone any class that they lack.
    """
    layers = [start] if start else []
    if len(sources):
        sizes = Counter(sources.domains)
        weights = np.array([sizes[domain] for domain in sources.domains]) ** -0.5
        labels = balanced(one_hot(sources.labels, classes) * weights[:, None] / weights.mean())
        offset = start(sources.vectors) - 30 * ~labels.any(axis=0) if start else 0.0
        penalty = settings.head_penalty * len(sources) + settings.start_penalty * bool(start)
        bias_penalty = penalty if start else 0.01
        layers.append(fit_standardised(sources.vectors, labels, penalty, offset, bias_penalty))
    summed = [np.sum([getattr(x, part) for x in layers], axis=0) for part in ("weights", "bias")]
    layer = summed[0] * settings.head_scale, summed[1] * settings.head_scale
    return Head((layer,), np.full(len(classes), 1 / len(classes)))


def contradicts(labelled: Dataset, logits: Floats) -> bool:
    """Whether "positive" and "negative" clearly mean something else here, such as spam.

    `logits` are of sentiment. Only sure ones count, so a file of hard cases contradicts nothing.
    """
    is_sure = softmax(logits).max(axis=1) > 0.8
    for sentiment in (NEGATIVE, POSITIVE):
        agrees = logits[is_sure & (labelled.labels == SENTIMENTS[sentiment])].argmax(1) == sentiment
        # Real sentiment agrees nine times in ten. The margin allows for the noise of a few rows.
        if len(agrees) and agrees.mean() < 0.7 - 0.9 / np.sqrt(len(agrees)):
            return True
    return False
