"""Learning from what the target says about itself: stars, and rows that a person checked."""

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, normalised, softmax
from crosstone.model.linear import Linear, fit_linear
from crosstone.model.voices import NEGATIVE, NEUTRAL, POSITIVE

UNKNOWN = -1
# The chance that the words disagree with the stars, and that a person slips.
_STAR_NOISE, _LABEL_NOISE = 0.03, 0.005
# Stars that agree with the words less than this are a reversed scale, or rate something else.
_LEAST_STAR_AGREEMENT = 0.65
_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1)
_FOLDS = 4


def likelihoods(logits: Floats, labels: Ints, stars: Ints) -> Floats:
    """How well each class explains a row's label or stars; all ones where there is neither."""
    explains = np.ones_like(logits)
    rated = np.flatnonzero((stars != UNKNOWN) & (stars != NEUTRAL))
    if len(rated):
        leans = np.where(logits[rated, POSITIVE] > logits[rated, NEGATIVE], POSITIVE, NEGATIVE)
        if np.mean(leans == stars[rated]) >= _LEAST_STAR_AGREEMENT:
            explains[rated] = _STAR_NOISE
            # Words without an opinion can come with any stars.
            explains[rated, NEUTRAL] = 0.5
            explains[rated, stars[rated]] = 1
    checked = np.flatnonzero(labels != UNKNOWN)
    explains[checked] = _LABEL_NOISE
    explains[checked, labels[checked]] = 1
    return explains


def correction(logits: Floats, vectors: Floats, explains: Floats) -> Linear:
    """Logits to add, from [logits, vectors]. They are zero unless they help on held-out rows."""
    known = explains.min(axis=1) < 1
    features = np.hstack([logits * 0.1, vectors])[known]
    logits, explains = logits[known], explains[known]
    nothing = Linear(np.zeros((features.shape[1], logits.shape[1])), np.zeros(logits.shape[1]))
    if len(logits) < 2 * _FOLDS:
        return nothing
    # What a row's class probably is, given its words as well as its stars or label.
    targets = normalised(softmax(logits / 4) * explains)
    folds = np.arange(len(logits)) % _FOLDS

    def fit(rows: Bools, penalty: float) -> Linear:
        return fit_linear(
            features[rows], targets[rows], penalty, offset=logits[rows], bias_penalty=penalty
        )

    def surprise(added: Floats) -> Floats:
        return np.asarray(-np.log((softmax(logits + added) * explains).sum(axis=1)))

    best, least, without = None, 0.0, surprise(np.zeros_like(logits))
    for penalty in _PENALTIES:
        added = np.zeros_like(logits)
        for fold in range(_FOLDS):
            added[folds == fold] = fit(folds != fold, penalty)(features[folds == fold])
        change = surprise(added) - without
        # A gain must be unlikely to be luck.
        if (cautious := change.mean() + 1.65 * change.std() / np.sqrt(len(change))) < least:
            best, least = penalty, cautious
    if best is None:
        return nothing
    fitted = fit(folds >= 0, best)
    fitted.weights[: logits.shape[1]] *= 0.1
    return fitted
