"""The target's class prior, and how far it may move an answer."""

import numpy as np

from crosstone.arrays import Floats, normalised, softmax
from crosstone.methods.shift import estimate_prior
from crosstone.model.settings import Settings
from crosstone.model.stages import Logits


def to_target_prior(logits: Logits, settings: Settings) -> Logits:
    """The same evidence, under the prior that explains it best."""
    return logits.under(estimate_prior(softmax(logits.values), logits.prior, settings.prior_rows))


def bounded(prior: Floats, settings: Settings, support: float = 0) -> Floats:
    """The prior to score under. A rare complaint in a happy file must still be found."""
    odds = settings.prior_odds ** (1 - support) * settings.confirmed_prior_odds**support
    return normalised(np.maximum(prior, prior.max() / odds))
