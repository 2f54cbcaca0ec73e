"""A fractional logistic regression whose terms are drawn towards the mean of their family."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit

from crosstone.arrays import Floats, Ints

# Prior standard deviations, in log-odds: of a family's mean, and of its terms around that mean.
_MEAN_SPREAD, _SPREAD = 3.0, 0.8
# The prior on a family's spread counts as this many terms.
_SPREAD_TERMS = 4
# Made-up or coarse ratings can fit perfectly, which must not switch the prior off.
_LEAST_DISPERSION = 0.05
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 40, 2.0, 0.005


@dataclass(frozen=True)
class Fit:
    """The distinct rows of a design, how often each occurs, and the posterior of its terms."""

    design: csr_array
    copies: Ints
    effects: Floats
    covariance: Floats

    def gains(self) -> tuple[Floats, Floats]:
        """For each term, the sum of the outcome gained without it, and that sum's error."""
        rows, terms = self.design.nonzero()
        odds = (self.design @ self.effects)[rows]
        present, absent = expit(odds), expit(odds - self.effects[terms])
        copies, size = self.copies[rows], len(self.effects)
        slope_present, slope_absent = (copies * mean * (1 - mean) for mean in (present, absent))
        # The delta method: each row of `gradient` is how one gain depends on all the effects.
        slopes = csr_array((slope_absent - slope_present, (terms, rows)), self.design.shape[::-1])
        gradient = (slopes @ self.design).toarray()
        gradient -= np.diag(np.bincount(terms, slope_absent, size))
        errors = np.sqrt(((gradient @ self.covariance) * gradient).sum(axis=1))
        return np.bincount(terms, copies * (absent - present), size).astype(float), errors


def fit(design: csc_array, outcomes: Floats, families: Ints) -> Fit:
    """Fit outcomes from 0 to 1 on columns of 0 and 1, of which the first is the intercept.

    Newton's method finds the mode of the quasi-posterior. The dispersion and the spread of each
    family are estimated along the way (empirical Bayes, by MacKay's update).
    """
    keys = design @ np.random.default_rng(0).random(len(families))
    _, first, row, copies = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    distinct = design.tocsr()[first]
    transposed = distinct.T.tocsr()
    sums, squares = np.bincount(row, outcomes), outcomes @ outcomes
    kin = families[:, None] == families
    centring = np.eye(len(families)) - kin / kin.sum(axis=1)
    variances, dispersion = np.full(len(families), _SPREAD**2), 1.0
    effects = np.r_[logit(outcomes.mean()), np.zeros(len(families) - 1)]
    for _ in range(_MOST_STEPS):
        means = expit(distinct @ effects)
        weights = copies * means * (1 - means)
        precision = np.linalg.inv(np.diag(variances) + _MEAN_SPREAD**2 * kin)
        information = ((transposed * weights) @ distinct).toarray() / dispersion
        covariance = np.linalg.inv(information + precision)
        slope = transposed @ (sums - copies * means) / dispersion - precision @ effects
        step = covariance @ slope
        longest = np.abs(step).max()
        effects = effects + step * _LONGEST_STEP / max(longest, _LONGEST_STEP)
        if longest < _SETTLED:
            break
        # The terms that the data have settled, rather than the prior, use up degrees of freedom.
        unexplained = squares - 2 * means @ sums + copies @ means**2
        freedom = max(1 - (covariance * information).sum() / len(outcomes), 0.1)
        dispersion = np.clip(unexplained / weights.sum() / freedom, _LEAST_DISPERSION, 1)
        settled = np.diag(centring) - np.diag(centring @ covariance @ centring) / variances
        scatter = kin @ (centring @ effects) ** 2 + _SPREAD_TERMS * _SPREAD**2
        variances = scatter / (kin @ settled + _SPREAD_TERMS)
    return Fit(distinct, copies, effects, covariance)
