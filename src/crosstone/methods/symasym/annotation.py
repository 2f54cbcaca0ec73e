"""What the objective needs to know of each source row, inferred where it is not given."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from crosstone.arrays import Bools, Floats, Ints
from crosstone.methods.symasym.calibration import decision_prior, target_prior
from crosstone.methods.symasym.losses import UNKNOWN
from crosstone.methods.symasym.probe import Probe, probe, ridge
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_IMPLICIT_SHARE = 0.2
_LEAST_FLAGS = 30
# A source that lacks the classes of more of the target than this can't be made to resemble it.
_MOST_MISSING = 0.1


@dataclass(frozen=True)
class Annotation:
    """`prior` is the class prior to classify under; the rest has a value for each source row."""

    prior: Floats
    #: Importance weights that give a batch that prior, and the target's own.
    prior_weights: Floats
    target_weights: Floats
    #: Whether the row's source has the classes to resemble the target.
    alignable: Bools
    implicit: Bools
    clusters: Ints


def annotate(rows: Rows, settings: Settings, seed: int) -> Annotation:
    count = len(rows.labels)
    prior = rows.prior
    prior_weights: Floats = np.ones(count)
    target_weights, alignable = prior_weights, np.ones(count, np.bool_)
    implicit, clusters = np.zeros(count, np.bool_), np.full(count, UNKNOWN)
    if settings.shift_aware or settings.aspect_weight or settings.implicit_weight != 1:
        found = probe(rows)
        implicit = np.where(
            np.isnan(rows.implicit), infer_implicit(rows, found), rows.implicit == 1
        )
        if settings.shift_aware:
            of_target = target_prior(rows, found.target, settings)
            prior = decision_prior(rows, of_target, settings)
            prior_weights, target_weights = rows.weights_for(prior), rows.weights_for(of_target)
            alignable = ((rows.counts == 0) @ of_target <= _MOST_MISSING)[rows.domains]
    if settings.aspect_weight and (wanted := implicit | (rows.aspects == UNKNOWN)).any():
        clusters[wanted] = k_means(rows.vectors, settings.clusters, seed)[wanted]
    return Annotation(prior, prior_weights, target_weights, alignable, implicit, clusters)


def infer_implicit(rows: Rows, found: Probe) -> Bools:
    """The rows that most resemble the flagged ones or, without those, the hardest to classify."""
    known = ~np.isnan(rows.implicit)
    flags = rows.implicit[known].astype(np.int64)
    if np.bincount(flags, minlength=2).min() >= _LEAST_FLAGS:
        regression = ridge(rows.vectors[known], flags, np.ones(len(flags)), 2)
        scores, share = regression.predict(rows.vectors)[:, 1], float(flags.mean())
    else:
        scores, share = -found.sources.max(axis=1), _IMPLICIT_SHARE
    inferred: Bools = scores > np.quantile(scores, 1 - share)
    return inferred


def k_means(vectors: Floats, count: int, seed: int) -> Ints:
    """Equation 7. Repeated vectors may leave fewer clusters than `count`."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters: Ints = KMeans(min(count, len(vectors)), random_state=seed).fit_predict(vectors)
    return clusters
