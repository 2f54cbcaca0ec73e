"""From the sources: a linear head over the encoder's vectors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.methods.linear import balanced, fit_standardised, out_of_fold
from crosstone.methods.symasym.head import Head
from crosstone.model.dataset import Dataset, one_hot
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS


def fit_head(sources: Dataset, classes: Sequence[str], settings: Settings) -> Head:
    """Its logits assume equal priors. A domain weighs as the square root of its size."""
    sizes = Counter(sources.domains)
    weights = np.array([sizes[domain] for domain in sources.domains]) ** -0.5
    labels = balanced(one_hot(sources.labels, classes) * weights[:, None] / weights.mean())
    fitted = fit_standardised(sources.vectors, labels, settings.head_penalty * len(sources))
    layer = fitted.weights * settings.head_scale, fitted.bias * settings.head_scale
    return Head((layer,), np.full(len(classes), 1 / len(classes)))


def held_out_logits(sources: Dataset, classes: Sequence[str], settings: Settings) -> Floats:
    """Each source row's logits from a head that didn't see it."""
    return out_of_fold(
        len(sources),
        lambda seen: fit_head(sources[seen], classes, settings).logits(sources.vectors[~seen]),
    )


def contradicts(labelled: Dataset, logits: Floats) -> bool:
    """Whether "positive" and "negative" clearly mean something else here, such as spam.

    `logits` are of sentiment. Only sure ones count, so a file of hard cases contradicts nothing.
    """
    is_sure = softmax(logits).max(axis=1) > 0.6
    for sentiment in (NEGATIVE, POSITIVE):
        agrees = logits[is_sure & (labelled.labels == SENTIMENTS[sentiment])].argmax(1) == sentiment
        # Real sentiment agrees nine times in ten. The margin allows for the noise of a few rows.
        if len(agrees) and agrees.mean() < 0.7 - 0.9 / np.sqrt(len(agrees)):
            return True
    return False
