"""Learning from what the target says about itself: stars, and rows that a person checked."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from crosstone.arrays import Bools, Floats, normalised, softmax
from crosstone.methods.linear import FOLDS, Linear, fit_standardised, out_of_fold
from crosstone.model.dataset import Dataset, among, one_hot
from crosstone.model.scorers import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits
from crosstone.model.stages.prior_shift import bounded
from crosstone.reviews import SENTIMENTS

# The words get this much benefit of the doubt for each class, or no label could overrule them.
_DOUBT = 0.05
_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1)
# In standard errors of the held-out gain. All or nothing at the threshold would let one label
# switch the correction and the prior's bound for the whole file.
_BEYOND_LUCK, _PHASE_IN = 1.65, 1.0


def learn(
    target: Dataset, logits: Logits, classes: Sequence[str], settings: Settings
) -> tuple[Logits, Linear, float]:
    """The logits given each row's stars or label, and the correction that those teach for all.

    Last comes its support, from 0 to 1: how much of what they taught is kept.
    """
    likelihoods = _likelihoods(target, logits.values, classes, settings)
    known = (likelihoods.min(axis=1) < 1) & target.is_encoded
    # A correction must help the logits as they will be when the model scores.
    prior = bounded(logits.prior, settings)
    if tuple(classes) == SENTIMENTS:
        prior[NEUTRAL] = logits.prior[NEUTRAL]  # Stars say little about how many are neutral.
    scoring = logits.under(normalised(prior))
    correction, support = _correction(
        target.vectors[known], scoring.values[known], likelihoods[known]
    )
    if support:
        # Labels teach the prior too. That part is taken out, so that the prior stays explicit.
        taught = softmax(scoring.values + target.added_by(correction)).mean(axis=0)
        bias = correction.bias - np.log(taught / scoring.prior)
        correction = Linear(support * correction.weights, support * bias)
        logits = Logits(logits.values + target.added_by(correction), logits.prior).under(
            normalised(logits.prior ** (1 - support) * taught**support)
        )
    return Logits(logits.values + np.log(likelihoods), logits.prior), correction, support


def _likelihoods(
    target: Dataset, logits: Floats, classes: Sequence[str], settings: Settings
) -> Floats:
    """How well each class explains a row's label or stars; all ones where there is neither."""
    likelihoods = np.ones_like(logits)
    rated = among(target.stars, ("negative", "positive"))
    if rated.any():
        leans = np.where(logits[rated, POSITIVE] > logits[rated, NEGATIVE], "positive", "negative")
        if np.mean(leans == target.stars[rated]) >= settings.least_star_agreement:
            likelihoods[rated] = one_hot(target.stars[rated], classes).clip(settings.star_noise)
            likelihoods[rated, NEUTRAL] = settings.neutral_stars
    checked = among(target.labels, classes)
    likelihoods[checked] = one_hot(target.labels[checked], classes).clip(settings.label_noise)
    return likelihoods


def _correction(vectors: Floats, logits: Floats, likelihoods: Floats) -> tuple[Linear, float]:
    """Logits to add, and their support: how surely they help on held-out rows, from 0 to 1."""
    nothing = Linear(np.zeros((vectors.shape[1], logits.shape[1])), np.zeros(logits.shape[1]))
    if len(logits) < 2 * FOLDS:
        return nothing, 0.0
    # What a row's class probably is, given its words as well as its stars or label.
    soft_labels = normalised((softmax(logits) + _DOUBT) * likelihoods)

    def fit(penalty: float, rows: Bools | slice) -> Linear:
        return fit_standardised(vectors[rows], soft_labels[rows], penalty, logits[rows], penalty)

    def trial(penalty: float, seen: Bools) -> Floats:
        return fit(penalty, seen)(vectors[~seen])

    def log_likelihood(added: Floats | float) -> Floats:
        return np.asarray(np.log((softmax(logits + added) * likelihoods).sum(axis=1)))

    def judged(penalty: float) -> tuple[float, float, float]:
        gain = log_likelihood(out_of_fold(len(logits), partial(trial, penalty))) - log_likelihood(0)
        error = gain.std() / np.sqrt(len(gain)) + 1e-12
        return gain.mean() - _BEYOND_LUCK * error, gain.mean() / error, penalty

    _, errors, penalty = max(map(judged, _PENALTIES))
    support = float(np.interp(errors - _BEYOND_LUCK, (-_PHASE_IN, _PHASE_IN), (0, 1)))
    return fit(penalty, slice(None)) if support else nothing, support
