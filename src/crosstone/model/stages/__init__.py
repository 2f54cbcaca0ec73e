"""The steps of the default recipe. Each works on a `Dataset`, and can be run by itself."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, normalised, softmax


@dataclass(frozen=True)
class Logits:
    """A row of class logits for each text, and the class prior that they assume."""

    values: Floats
    prior: Floats

    @classmethod
    def of(cls, values: Floats) -> "Logits":
        """Logits that assume equal priors."""
        return cls(values, normalised(np.ones(values.shape[1])))

    def under(self, prior: Floats) -> "Logits":
        """The same evidence under another prior, by Bayes' rule."""
        return Logits(self.values + np.log(prior / self.prior), prior)

    @property
    def evidence(self) -> Floats:
        """The values under equal priors."""
        return self.under(normalised(np.ones_like(self.prior))).values

    @property
    def soft_labels(self) -> Floats:
        """The probabilities, weighted so that a model trained on them assumes equal priors."""
        weighted = softmax(self.values) / (self.prior * len(self.prior))
        # The few rows of a rare class must not outweigh all the others.
        return np.asarray(weighted / np.maximum(weighted.sum(axis=1, keepdims=True) / 3, 1))
