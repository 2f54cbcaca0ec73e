"""A quick linear classifier, calibrated on sources that it has not seen."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints, normalised, softmax
from crosstone.methods.shift import estimate_shares, fit_temperature
from crosstone.methods.symasym.rows import Rows

_FOLDS = 4
_RIDGE = 3.0
_DAMPING = 10.0


@dataclass(frozen=True)
class Probe:
    """Probabilities under equal class shares. No source row's comes from a fit that saw it."""

    sources: Floats
    target: Floats

    def target_shares(self, source_shares: Floats) -> Floats:
        if not len(self.target):
            return source_shares
        even = normalised((source_shares > 0).astype(np.float64))
        return estimate_shares(self.target, even, _DAMPING)


def probe(rows: Rows) -> Probe:
    even = np.full(rows.n_classes, 1 / rows.n_classes)
    weights = rows.weights_for(even) / rows.counts.sum(axis=1)[rows.domains]
    folds = _folds(rows)
    held_out = np.zeros((len(folds), rows.n_classes))
    target = np.zeros((len(rows.target), rows.n_classes))
    for fold in np.unique(folds):
        seen = folds != fold
        if seen.any():
            centre, directions = _ridge(rows.vectors[seen], rows.labels[seen], weights[seen], even)
            held_out[~seen] = (rows.vectors[~seen] - centre) @ directions
            target += (rows.target - centre) @ directions / (folds.max() + 1)
    temperature = fit_temperature(held_out, rows.labels, weights)
    return Probe(softmax(held_out / temperature), softmax(target / temperature))


def _folds(rows: Rows) -> Ints:
    """Whole sources, unless that would hide a class from one of the fits."""
    folds = rows.domains % _FOLDS
    classes = np.unique(rows.labels)
    if all(len(np.unique(folds[rows.labels == label])) > 1 for label in classes):
        return folds
    return np.argsort(np.argsort(rows.labels, kind="stable")) % _FOLDS


def _ridge(vectors: Floats, labels: Ints, weights: Floats, even: Floats) -> tuple[Floats, Floats]:
    share = normalised(weights / np.bincount(labels, weights)[labels]).astype(np.float32)
    centre = share @ vectors
    root = np.sqrt(share)[:, None]
    scaled = (vectors - centre) * root
    covariance = (scaled.T @ scaled).astype(np.float64)
    penalty = _RIDGE * covariance.diagonal().mean() + 1e-12
    wanted = scaled.T @ (np.eye(len(even), dtype=np.float32)[labels] * root)
    return centre, np.linalg.solve(covariance + penalty * np.eye(len(centre)), wanted)
