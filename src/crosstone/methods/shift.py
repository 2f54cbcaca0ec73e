"""Class shares that differ between sources and target, and the calibration behind them."""

import numpy as np

from crosstone.arrays import Floats, Ints, normalised, softmax

_TINY = 1e-12
_COLDEST, _HOTTEST = 1e-2, 1e2


def reweighted(probabilities: Floats, source_shares: Floats, target_shares: Floats) -> Floats:
    """What a classifier trained on `source_shares` would say had it seen `target_shares`."""
    ratio = np.asarray(target_shares) / np.maximum(source_shares, _TINY)
    return normalised(np.maximum(probabilities, _TINY) * ratio)


def estimate_shares(probabilities: Floats, source_shares: Floats, strength: float = 0.0) -> Floats:
    """The target's class shares, by expectation-maximisation (Saerens et al. 2002).

    `probabilities` must be calibrated for `source_shares`. `strength` is a number of imagined
    rows with the source shares, which damp the estimate where the evidence is weak.
    """
    prior = shares = normalised(np.asarray(source_shares, np.float64))
    if not len(probabilities):
        return prior
    likelihoods = reweighted(probabilities, prior, (prior > 0).astype(np.float64))
    for _ in range(1000):
        counts = shares * ((1 / (likelihoods @ shares)) @ likelihoods)
        previous, shares = shares, normalised(counts + strength * prior)
        if np.abs(shares - previous).max() < 1e-7:
            break
    return shares


def fit_temperature(logits: Floats, labels: Ints, weights: Floats | None = None) -> float:
    """The T between 0.01 and 100 at which `softmax(logits / T)` has the least cross-entropy."""
    if not len(labels):
        return 1.0
    own = logits[np.arange(len(labels)), labels]
    cold, hot = _COLDEST, _HOTTEST
    # The loss is convex in 1 / T, so the sign of its slope says which half holds the minimum.
    for _ in range(24):
        middle = (cold * hot) ** 0.5
        slope = np.average((softmax(logits / middle) * logits).sum(axis=1) - own, weights=weights)
        cold, hot = (middle, hot) if slope > 0 else (cold, middle)
    return float((cold * hot) ** 0.5)
