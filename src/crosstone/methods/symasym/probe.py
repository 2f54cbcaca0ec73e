"""A quick linear classifier, calibrated on sources that it has not seen."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints, normalised, softmax
from crosstone.methods.shift import fit_temperature
from crosstone.methods.symasym.rows import Rows

_FOLDS = 4
# In units of the mean variance of a coordinate.
_RIDGE = 5.0


@dataclass(frozen=True)
class Probe:
    """Probabilities under equal class shares. No source row's comes from a fit that saw it."""

    sources: Floats
    target: Floats


def probe(rows: Rows) -> Probe:
    weights, folds = rows.even_weights, _folds(rows)
    held_out = np.zeros((len(folds), rows.n_classes))
    target = np.zeros((len(rows.target), rows.n_classes))
    for fold in np.unique(folds):
        if (seen := folds != fold).any():
            centre, slopes = ridge(
                rows.vectors[seen], rows.labels[seen], weights[seen], rows.n_classes
            )
            held_out[~seen] = (rows.vectors[~seen] - centre) @ slopes
            target += (rows.target - centre) @ slopes / (folds.max() + 1)
    temperature = fit_temperature(held_out, rows.labels, weights)
    return Probe(softmax(held_out / temperature), softmax(target / temperature))


def ridge(vectors: Floats, labels: Ints, weights: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """The centre and slopes of a ridge regression on classes that count equally."""
    share = normalised(weights / np.bincount(labels, weights)[labels]).astype(np.float32)
    centre = share @ vectors
    root = np.sqrt(share)[:, None]
    scaled = (vectors - centre) * root
    covariance = (scaled.T @ scaled).astype(np.float64)
    penalty = _RIDGE * covariance.diagonal().mean() + 1e-9
    wanted = scaled.T @ (np.eye(n_classes, dtype=np.float32)[labels] * root)
    slopes = np.linalg.solve(covariance + penalty * np.eye(len(centre)), wanted)
    return centre, slopes.astype(np.float32)


def _folds(rows: Rows) -> Ints:
    """Whole sources, unless that would hide a class from one of the fits."""
    folds = rows.domains % _FOLDS
    if all(len(np.unique(folds[rows.labels == label])) > 1 for label in np.unique(rows.labels)):
        return folds
    return np.argsort(np.argsort(rows.labels, kind="stable")) % _FOLDS
