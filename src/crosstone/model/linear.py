"""Logistic regression on soft targets, which every trained step after SymAsym is made of."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.storage import Stored

# How many rows' worth of evidence it takes to move a scale far from its usual value.
_SCALE_PRIOR = 6.0


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, features: Any) -> Floats:
        """In float64, where the rounding that depends on a batch's shape is negligible."""
        return np.asarray(features.astype(np.float64) @ self.weights + self.bias)

    def to_stored(self) -> Stored:
        return Stored(arrays={"weights": self.weights, "bias": self.bias})

    @classmethod
    def from_stored(cls, stored: Stored) -> "Linear":
        return cls(**stored.arrays)


def fit_linear(
    features: Any,
    targets: Floats,
    penalty: float,
    *,
    offset: Floats | float = 0.0,
    bias_penalty: float = 0.01,
) -> Linear:
    """The logits to add to `offset`. A row of `targets` sums to that row's weight."""
    from scipy.optimize import minimize

    classes, mass = targets.shape[1], targets.sum(axis=1, keepdims=True)
    penalties = np.append(np.full(features.shape[1], penalty), bias_penalty)[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        values = flat.reshape(-1, classes)
        predicted = softmax(features @ values[:-1].astype(features.dtype) + values[-1] + offset)
        error = predicted * mass - targets
        value = (penalties * values**2).sum() / 2 - (targets * np.log(predicted + 1e-30)).sum()
        gradient = (
            np.vstack([features.T @ error.astype(features.dtype), error.sum(axis=0)])
            + penalties * values
        )
        return value, gradient.ravel()

    start = np.zeros(len(penalties) * classes)
    options = {"maxiter": 60, "maxcor": 5, "ftol": 1e-5}
    # Matrices this thin gain nothing from threads, and with one the result is always the same.
    with _threads().limit(limits=1, user_api="blas"):
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return Linear(best[:-classes].reshape(-1, classes), best[-classes:])


def fit_scales(voices: list[Floats], targets: Floats, prior: list[float]) -> list[float]:
    """A non-negative factor for each voice's logits, which stays near `prior` on few rows."""
    from scipy.optimize import minimize

    stacked = np.stack(voices, axis=-1)

    def loss(scales: Floats) -> float:
        fit = (targets * np.log(softmax(stacked @ scales) + 1e-30)).sum()
        return float(_SCALE_PRIOR * ((scales - prior) ** 2).sum() / 2 - fit)

    return list(minimize(loss, prior, method="L-BFGS-B", bounds=[(0, None)] * len(prior)).x)


@cache
def _threads() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def balanced_targets(labels: Any, classes: int) -> Floats:
    """One-hot rows, weighted so that every class present counts the same."""
    counts = np.bincount(labels, minlength=classes)
    weights = len(labels) / np.count_nonzero(counts) / counts[labels]
    return np.asarray(np.eye(classes)[labels] * weights[:, None])
