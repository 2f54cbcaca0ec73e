"""Logistic regression on soft labels, which every trained stage of the recipe is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crosstone.arrays import Bools, Floats, one_blas_thread, softmax
from crosstone.storage import Stored

if TYPE_CHECKING:
    from scipy import sparse

FOLDS = 4
# How many rows' worth of evidence it takes to move a scale far from its usual value.
_SCALE_PRIOR = 6.0


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        """In float64, where the rounding that depends on a batch's shape is negligible."""
        return np.asarray(features.astype(np.float64) @ self.weights + self.bias)

    def to_stored(self) -> Stored:
        return Stored(arrays={"weights": self.weights, "bias": self.bias})

    @classmethod
    def from_stored(cls, stored: Stored) -> "Linear":
        return cls(**stored.arrays)


def fit_linear(
    features: "Floats | sparse.csc_array",
    soft_labels: Floats,
    penalty: float,
    offset: Floats | float = 0.0,
    bias_penalty: float = 0.01,
) -> Linear:
    """The logits to add to `offset`, which scikit-learn can't fit. A row's sum is its weight."""
    from scipy.optimize import minimize

    classes, mass = soft_labels.shape[1], soft_labels.sum(axis=1, keepdims=True)
    penalties = np.append(np.full(features.shape[1], penalty), bias_penalty)[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        values = flat.reshape(-1, classes)
        predicted = softmax(features @ values[:-1].astype(features.dtype) + values[-1] + offset)
        error = predicted * mass - soft_labels
        value = (penalties * values**2).sum() / 2 - (soft_labels * np.log(predicted + 1e-30)).sum()
        gradient = np.vstack([features.T @ error.astype(features.dtype), error.sum(axis=0)])
        return value, (gradient + penalties * values).ravel()

    start = np.zeros(len(penalties) * classes)
    options = {"maxiter": 60, "maxcor": 5, "ftol": 1e-5}
    with one_blas_thread():
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return Linear(best[:-classes].reshape(-1, classes), best[-classes:])


def fit_standardised(
    vectors: Floats,
    soft_labels: Floats,
    penalty: float,
    offset: Floats | float = 0.0,
    bias_penalty: float = 0.01,
) -> Linear:
    """`fit_linear` on centred vectors of about unit length, so one penalty suits any encoder."""
    rows = max(len(vectors), 1)
    centre = vectors.sum(axis=0) / rows
    spread = float(np.sqrt(np.square(vectors - centre).sum() / rows)) + 0.05
    fitted = fit_linear((vectors - centre) / spread, soft_labels, penalty, offset, bias_penalty)
    return Linear(fitted.weights / spread, fitted.bias - centre @ fitted.weights / spread)


def fit_scales(logits: list[Floats], soft_labels: Floats, usual: Sequence[float]) -> list[float]:
    """A non-negative factor for each model's logits, which stays near `usual` on few rows."""
    from scipy.optimize import minimize

    stacked = np.stack(logits, axis=-1)

    def loss(scales: Floats) -> float:
        fit = (soft_labels * np.log(softmax(stacked @ scales) + 1e-30)).sum()
        return float(_SCALE_PRIOR * ((scales - usual) ** 2).sum() / 2 - fit)

    return list(minimize(loss, usual, method="L-BFGS-B", bounds=[(0, None)] * len(usual)).x)


def out_of_fold(rows: int, fit_and_score: Callable[[Bools], Floats]) -> Floats:
    """Each row's logits from a fit that didn't see it.

    `fit_and_score` learns from the rows that it is given, and scores all the others.
    """
    folds = np.arange(rows) % FOLDS
    logits = np.concatenate([fit_and_score(folds != fold) for fold in range(FOLDS)])
    return logits[np.argsort(np.argsort(folds, kind="stable"))]


def balanced(soft_labels: Floats) -> Floats:
    """The same total weight, shared equally among the classes that are present."""
    totals = soft_labels.sum(axis=0)
    return np.asarray(soft_labels * totals[totals > 0].mean() / np.maximum(totals, 1e-12))
