"""The target's class prior, and a trained head's last adjustment to it."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from crosstone.arrays import Floats, normalised, softmax
from crosstone.errors import CrosstoneError
from crosstone.methods.shift import estimate_prior
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_DAMPING_ROWS = 10.0
# In a lopsided domain the rare class is also milder: complaints among praise are gentle. Its
# estimated prior would then hide it, so the head favours no class by more than these odds.
_MOST_ODDS = 4.0


def target_prior(rows: Rows, probabilities: Floats, settings: Settings) -> Floats:
    """The given prior, or else an estimate from the target's probabilities under a uniform one."""
    if settings.target_shares is None:
        if not len(probabilities):
            return rows.prior
        return estimate_prior(probabilities, rows.uniform_prior, _DAMPING_ROWS)
    prior = np.array(settings.target_shares, np.float64)
    if prior.shape != (rows.n_classes,) or not (prior.min() >= 0 and prior @ rows.prior > 0):
        raise CrosstoneError(
            f"`target_shares` must hold a share for each of the {rows.n_classes} classes, "
            f"not {prior.tolist()}."
        )
    return normalised(prior)


def decision_prior(rows: Rows, prior: Floats, settings: Settings) -> Floats:
    """The prior to classify under: the target's `prior`, bounded if it is an estimate."""
    if settings.target_shares is not None or not len(rows.target):
        return prior
    return normalised(np.maximum(prior, prior.max() / _MOST_ODDS) * (rows.prior > 0))


def calibrated(head: Head, rows: Rows, settings: Settings) -> Head:
    """Undo the penalty's timidity on the source rows, then apply the class prior.

    Timid logits would leave the decision to the prior, and lose the rare class.
    """
    scale, offsets = _scale_and_offsets(head.logits(rows.vectors), rows)
    prior = rows.prior
    if settings.shift_aware:
        probabilities = softmax(head.logits(rows.target) * scale + offsets)
        prior = decision_prior(rows, target_prior(rows, probabilities, settings), settings)
    weights, bias = head.layers[-1]
    last = weights * scale, bias * scale + offsets + np.log(prior + 1e-9)
    return Head((*head.layers[:-1], last), prior)


def _scale_and_offsets(logits: Floats, rows: Rows) -> tuple[float, Floats]:
    """Regress the labels on the logits, under a uniform prior."""
    # Smoothing keeps the scale finite when a few rows are all classified correctly.
    smoothing = 1 / (len(logits) + 1)
    one_hot = np.eye(rows.n_classes)[rows.labels]
    soft_labels = one_hot * (1 - smoothing) + smoothing * rows.uniform_prior
    weights = normalised(rows.balanced_weights)[:, None]
    centred = logits - logits.mean(axis=0)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(centred * point[0] + point[1:], axis=1)
        error = weights * (np.exp(log_p) - soft_labels)
        gradient = np.append((error * centred).sum(), error.sum(axis=0))
        return -(weights * soft_labels * log_p).sum(), gradient

    fitted = minimize(loss_and_gradient, np.zeros(1 + rows.n_classes), jac=True).x
    return float(fitted[0]), fitted[1:] - fitted[0] * logits.mean(axis=0)
