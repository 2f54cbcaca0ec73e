"""The trained layers over an encoder's vectors, in NumPy."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats
from crosstone.storage import Stored


@dataclass(frozen=True)
class Head:
    """Linear layers as (weights, bias), with tanh between them.

    `shares` is the saved format's name for the class prior that the logits assume.
    """

    layers: tuple[tuple[Floats, Floats], ...]
    shares: Floats

    def logits(self, vectors: Floats) -> Floats:
        """In float64, where the rounding that depends on a batch's shape is negligible."""
        values: Floats = np.asarray(vectors, np.float64)
        for depth, (weights, bias) in enumerate(self.layers):
            values = (np.tanh(values) if depth else values) @ weights + bias
        return values

    def shifted(self, logits: Floats) -> "Head":
        """The same head, with `logits` added to every answer."""
        weights, bias = self.layers[-1]
        return Head((*self.layers[:-1], (weights, bias + logits)), self.shares)

    def to_stored(self) -> Stored:
        layers = {
            str(depth): Stored(arrays={"weights": weights, "bias": bias})
            for depth, (weights, bias) in enumerate(self.layers)
        }
        return Stored({"shares": self.shares.tolist()}, parts=layers)

    @classmethod
    def from_stored(cls, stored: Stored) -> "Head":
        layers = (stored.parts[str(depth)].arrays for depth in range(len(stored.parts)))
        return cls(
            tuple((layer["weights"], layer["bias"]) for layer in layers),
            np.array(stored.settings["shares"]),
        )
