"""A quick linear classifier, calibrated on sources that it has not seen."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge

from crosstone.arrays import Floats, Ints, normalised, softmax
from crosstone.methods.shift import fit_temperature
from crosstone.methods.symasym.rows import Rows

_FOLDS = 4
# In units of the mean variance of a coordinate.
_RIDGE = 5.0


@dataclass(frozen=True)
class Probe:
    """Probabilities under a uniform prior. No source row's comes from a fit that saw it."""

    sources: Floats
    target: Floats


def probe(rows: Rows) -> Probe:
    weights, folds = rows.balanced_weights, _folds(rows)
    held_out = np.zeros((len(folds), rows.n_classes))
    target = np.zeros((len(rows.target), rows.n_classes))
    for fold in np.unique(folds):
        if (seen := folds != fold).any():
            regression = ridge(rows.vectors[seen], rows.labels[seen], weights[seen], rows.n_classes)
            held_out[~seen] = regression.predict(rows.vectors[~seen])
            if len(target):
                target += regression.predict(rows.target) / (folds.max() + 1)
    temperature = fit_temperature(held_out, rows.labels, weights)
    return Probe(softmax(held_out / temperature), softmax(target / temperature))


def ridge(vectors: Floats, labels: Ints, weights: Floats, n_classes: int) -> Ridge:
    """A ridge regression on one-hot labels, in which the classes count equally."""
    balanced = normalised(weights / np.bincount(labels, weights)[labels])
    variance = np.mean(balanced @ np.square(vectors - balanced @ vectors))
    return Ridge(_RIDGE * variance + 1e-9).fit(vectors, np.eye(n_classes)[labels], balanced)


def _folds(rows: Rows) -> Ints:
    """Whole sources, unless that would hide a class from one of the fits."""
    folds = rows.domains % _FOLDS
    if all(len(np.unique(folds[rows.labels == label])) > 1 for label in np.unique(rows.labels)):
        return folds
    return np.argsort(np.argsort(rows.labels, kind="stable")) % _FOLDS
