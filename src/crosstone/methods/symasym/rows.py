"""The rows that one training run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Floats, Ints, normalised

Column = Sequence[Any] | NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """Labelled source rows and unlabelled target rows, as the encoder sees them before training.

    `implicit` holds 1, 0 or NaN for unknown; `aspects` holds codes from 0, or -1 for unknown.
    """

    vectors: Floats
    labels: Ints
    domains: Ints
    target: Floats
    n_classes: int
    implicit: Floats
    aspects: Ints

    @classmethod
    def of(
        cls,
        vectors: Floats,
        labels: Column,
        domains: Column,
        target: Floats,
        n_classes: int,
        implicit: Column | None = None,
        aspects: Column | None = None,
    ) -> "Rows":
        unknown = [None] * len(vectors)
        return cls(
            np.asarray(vectors, np.float32),
            np.asarray(labels, np.int64),
            _codes(domains),
            np.asarray(target, np.float32).reshape(-1, vectors.shape[1]),
            n_classes,
            np.array(unknown if implicit is None else implicit, np.float64),
            _codes(unknown if aspects is None else aspects),
        )

    def subset(self, sources: NDArray[Any], target: Floats) -> "Rows":
        """Some of the source rows, with another target."""
        return Rows(
            self.vectors[sources],
            self.labels[sources],
            _codes(self.domains[sources]),
            target,
            self.n_classes,
            self.implicit[sources],
            self.aspects[sources],
        )

    @cached_property
    def counts(self) -> Ints:
        """Rows by source and class."""
        counts = np.zeros((self.domains.max() + 1, self.n_classes), np.int64)
        np.add.at(counts, (self.domains, self.labels), 1)
        return counts

    @property
    def prior(self) -> Floats:
        """The class prior of a batch, to which every source gives equally many rows."""
        prior: Floats = normalised(self.counts.astype(np.float64)).mean(axis=0)
        return prior

    @property
    def uniform_prior(self) -> Floats:
        """Equal probabilities for the classes that the sources have."""
        return normalised((self.prior > 0).astype(np.float64))

    @property
    def balanced_weights(self) -> Floats:
        """Row weights under which the sources count equally, and so do the classes."""
        weights: Floats = (
            self.weights_for(self.uniform_prior) / self.counts.sum(axis=1)[self.domains]
        )
        return weights

    def weights_for(self, prior: Floats) -> Floats:
        """Each row's importance weight, under which a batch has the class prior `prior`."""
        own = normalised(self.counts.astype(np.float64))[self.domains, self.labels]
        # The sources that have a class make up for those that lack it.
        holders = (self.counts > 0).mean(axis=0)[self.labels]
        weights: Floats = prior[self.labels] / (own * holders)
        return weights


def _codes(values: Column) -> Ints:
    """Numbers in order of appearance, so that renaming changes nothing. None becomes -1."""
    code_of: dict[Any, int] = {None: -1}
    return np.array([code_of.setdefault(value, len(code_of) - 1) for value in values], np.int64)
