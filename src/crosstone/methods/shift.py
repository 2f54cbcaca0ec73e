"""Class priors that differ between sources and target, and the calibration behind them."""

import math

import numpy as np

from crosstone.arrays import Floats, Ints, normalised

_TINY = 1e-12
_COLDEST, _HOTTEST = 1e-2, 1e2


def with_prior(probabilities: Floats, source_prior: Floats, target_prior: Floats) -> Floats:
    """What a classifier trained under `source_prior` would say under `target_prior`."""
    ratio = np.asarray(target_prior) / np.maximum(source_prior, _TINY)
    return normalised(np.maximum(probabilities, _TINY) * ratio)


def estimate_prior(probabilities: Floats, source_prior: Floats, strength: float = 0.0) -> Floats:
    """The target's class prior, by expectation-maximisation (Saerens et al. 2002).

    `probabilities` must be calibrated for `source_prior`. `strength` is a number of imagined
    rows drawn from the source prior, which damp the estimate where the evidence is weak.
    """
    source = prior = normalised(np.asarray(source_prior, np.float64))
    if not len(probabilities):
        return source
    likelihoods = with_prior(probabilities, source, (source > 0).astype(np.float64))
    for _ in range(1000):
        counts = prior * ((1 / (likelihoods @ prior)) @ likelihoods)
        previous, prior = prior, normalised(counts + strength * source)
        if np.abs(prior - previous).max() < 1e-7:
            break
    return prior


def fit_temperature(logits: Floats, labels: Ints, weights: Floats | None = None) -> float:
    """The T between 0.01 and 100 at which `softmax(logits / T)` has the least cross-entropy."""
    # Imported here because SciPy's solvers are slow to load, and scoring needs none.
    from scipy.optimize import minimize_scalar
    from scipy.special import logsumexp

    if not len(labels):
        return 1.0
    margins = logits.astype(np.float64) - logits[np.arange(len(labels)), labels, None]

    def cross_entropy(log_temperature: float) -> float:
        losses = logsumexp(margins / math.exp(log_temperature), axis=1)
        return float(np.average(losses, weights=weights))

    return math.exp(minimize_scalar(cross_entropy, bounds=np.log([_COLDEST, _HOTTEST])).x)
