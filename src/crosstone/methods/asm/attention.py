"""The sentiment path of the trained topic-attention networks, in NumPy."""

from dataclasses import asdict, dataclass

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.methods.asm.tokens import Tokens
from crosstone.storage import Stored


@dataclass(frozen=True)
class Networks:
    """The first axis of every array is the aspect group."""

    encoder: Floats
    encoder_bias: Floats
    query: Floats
    decoder: Floats
    decoder_bias: Floats

    def salience_and_votes(self, vectors: Floats) -> tuple[Floats, Floats]:
        """For each vector and group: its attention before normalising, and its class logits."""
        # Unlike a matrix product, einsum rounds a row the same way in any batch.
        hidden = np.tanh(np.einsum("nd,ghd->ngh", vectors, self.encoder) + self.encoder_bias)
        salience = np.exp(np.einsum("ngh,gh->ng", hidden, self.query), dtype=np.float64)
        return salience, np.einsum("ngh,gch->ngc", hidden, self.decoder)

    def probabilities(self, tokens: Tokens) -> Floats:
        """By review, group and class. The decoder is linear, so votes can be pooled after it."""
        salience, votes = self.salience_and_votes(tokens.vectors)
        weighted = (salience[..., None] * votes).reshape(len(votes), self.decoder_bias.size)
        sums = (tokens.counts @ weighted).reshape(len(tokens), *self.decoder_bias.shape)
        totals = np.maximum(tokens.counts @ salience, np.finfo(np.float64).tiny)
        return softmax(sums / totals[..., None] + self.decoder_bias)

    def to_stored(self) -> Stored:
        return Stored(arrays=asdict(self))

    @classmethod
    def from_stored(cls, stored: Stored) -> "Networks":
        return cls(**stored.arrays)
