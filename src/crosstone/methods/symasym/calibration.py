"""The target's class shares, and a trained head's last adjustment to them."""

import numpy as np

from crosstone.arrays import Floats, normalised, softmax
from crosstone.errors import CrosstoneError
from crosstone.methods.shift import estimate_prior
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_DAMPING_ROWS = 10.0
# Estimates err toward the extremes, at the rare class's expense: the head takes them to this power.
_TRUST = 0.75


def target_shares(rows: Rows, probabilities: Floats, settings: Settings) -> Floats:
    """The given shares, or else an estimate from the target's probabilities under equal shares."""
    if settings.target_shares is None:
        if not len(probabilities):
            return rows.shares
        return estimate_prior(probabilities, rows.even_shares, _DAMPING_ROWS)
    shares = np.array(settings.target_shares, np.float64)
    if shares.shape != (rows.n_classes,) or not (shares.min() >= 0 and shares @ rows.shares > 0):
        raise CrosstoneError(
            f"`target_shares` must hold a share for each of the {rows.n_classes} classes, "
            f"not {shares.tolist()}."
        )
    return normalised(shares)


def calibrated(head: Head, rows: Rows, settings: Settings) -> Head:
    """Undo the penalty's timidity on the source rows, then apply the class shares.

    Timid logits would leave the decision to the shares, and lose the rare class.
    """
    scale, offsets = _scale_and_offsets(head.logits(rows.vectors), rows)
    shares = rows.shares
    if settings.shift_aware:
        probabilities = softmax(head.logits(rows.target) * scale + offsets)
        shares = target_shares(rows, probabilities, settings)
        if settings.target_shares is None and len(rows.target):
            shares = normalised(shares**_TRUST)
    weights, bias = head.layers[-1]
    last = weights * scale, bias * scale + offsets + np.log(shares + 1e-9)
    return Head((*head.layers[:-1], last), shares)


def _scale_and_offsets(logits: Floats, rows: Rows) -> tuple[float, Floats]:
    """Regress the labels on the logits, under equal shares, by Newton's method."""
    # Smoothing keeps the scale finite when a few rows are all classified correctly.
    doubt = 1 / (len(logits) + 1)
    wanted = np.eye(rows.n_classes)[rows.labels] * (1 - doubt) + doubt * rows.even_shares
    weights = normalised(rows.even_weights)[:, None]
    centred = logits - logits.mean(axis=0)
    fitted = np.zeros(1 + rows.n_classes)
    for _ in range(20):
        p = softmax(centred * fitted[0] + fitted[1:])
        mass, error = weights * p, weights * (wanted - p)
        spread = centred - (p * centred).sum(axis=1, keepdims=True)
        curvature = np.diag(np.append((mass * spread**2).sum(), mass.sum(axis=0)) + 1e-6)
        curvature[1:, 1:] -= mass.T @ p
        curvature[0, 1:] = curvature[1:, 0] = (mass * spread).sum(axis=0)
        step = np.linalg.solve(curvature, np.append((error * centred).sum(), error.sum(axis=0)))
        fitted += step
        if np.abs(step).max() < 1e-2:
            break
    return float(fitted[0]), fitted[1:] - fitted[0] * logits.mean(axis=0)
