"""What the objective needs to know of each source row, inferred where it is not given."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, normalised
from crosstone.errors import CrosstoneError
from crosstone.methods.symasym.losses import UNKNOWN
from crosstone.methods.symasym.probe import probe
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_IMPLICIT_SHARE = 0.25


@dataclass(frozen=True)
class Annotation:
    """`shares` are the class shares to train for; the rest has a value for each source row."""

    shares: Floats
    share_weights: Floats
    implicit: Bools
    clusters: Ints


def annotate(rows: Rows, settings: Settings, random: np.random.Generator) -> Annotation:
    shares, weights = rows.shares, np.ones(len(rows.labels))
    found = probe(rows)
    if settings.shift_aware:
        given = settings.target_shares
        if given is None:
            shares = found.target_shares(shares)
        else:
            shares = _checked(np.array(given, np.float64), rows.n_classes)
        weights = rows.weights_for(shares)
    sure = found.sources.max(axis=1)
    implicit = np.where(
        np.isnan(rows.implicit), sure < np.quantile(sure, _IMPLICIT_SHARE), rows.implicit == 1
    )
    clusters = np.full(len(implicit), UNKNOWN)
    if settings.aspect_weight and (wanted := implicit | (rows.aspects == UNKNOWN)).any():
        clusters[wanted] = k_means(rows.vectors, settings.clusters, random)[wanted]
    return Annotation(shares, weights, implicit, clusters)


def k_means(vectors: Floats, count: int, random: np.random.Generator) -> Ints:
    """Equation 7, by Lloyd's algorithm. Importing scikit-learn's would take longer than a fit."""
    centres = vectors[random.choice(len(vectors), min(count, len(vectors)), replace=False)]
    nearest = np.full(len(vectors), UNKNOWN)
    for _ in range(20):
        previous = nearest
        nearest = (np.square(centres).sum(axis=1) - 2 * vectors @ centres.T).argmin(axis=1)
        if (nearest == previous).all():
            break
        members = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
        centres = normalised(members) @ vectors
    return nearest


def _checked(shares: Floats, n_classes: int) -> Floats:
    if shares.shape != (n_classes,) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
        raise CrosstoneError(
            f"`target_shares` must hold a share for each of the {n_classes} classes, "
            f"not {shares.tolist()}."
        )
    return normalised(shares)
