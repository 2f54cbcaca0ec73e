"""A frozen sentence encoder: a text's vector is the same alone and in any batch."""

import re
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from crosstone.arrays import Floats, unit_length
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.hub import ENCODER, ModelRef, resolve
from crosstone.encoders.runtime import Network, network
from crosstone.encoders.windows import Windows, cut, cut_at_most
from crosstone.storage import Stored

# Attention costs the square of the length: windows this long are read half again as fast as 512.
WINDOW_TOKENS = 128
# Enough for all of an English review of the greatest length. docs/models.md states the figure.
MOST_WINDOWS = 200
_CHUNK = 8192


class FrozenEncoder:
    """Any hub encoder or folder. The network loads on first use."""

    def __init__(self, model: str | ModelRef = ENCODER) -> None:
        self.ref = resolve(model) if isinstance(model, str) else model
        # The E5 family was trained with this prefix on every text.
        self.prefix = "query:" if re.search(r"\be5\b", self.ref.name.lower()) else ""

    @property
    def network(self) -> Network:
        return network(self.ref)

    def encode(self, texts: Sequence[str]) -> Floats:
        """One unit-length float32 vector for each whole text."""
        if not len(texts):
            return self.encode([""])[:0]
        chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
        return unit_length(np.concatenate([self.windows(chunk).pooled() for chunk in chunks]))

    def windows(self, texts: Sequence[str]) -> Windows:
        """A unit-length vector for each window of each text, up to `MOST_WINDOWS` a text."""
        ids = self.network.token_ids(texts)
        pieces, owners = cut_at_most(ids, WINDOW_TOKENS, MOST_WINDOWS, self.network.tokenizer)
        opening, closing = self.network.frame(self.prefix)
        framed = [opening + piece + closing for piece in pieces]
        vectors = self.network.map(self._pool_tokens, framed, "Encoding", cache_as="vector")
        lengths = np.array([len(piece) for piece in pieces])
        return Windows(unit_length(np.stack(vectors)), owners, lengths)

    def encode_tokens(self, texts: Sequence[str]) -> list[tuple[list[str], Floats]]:
        """Each text's tokens, and their contextual vectors."""
        ids = self.network.token_ids(texts)
        pieces, owners = cut(ids, WINDOW_TOKENS)
        opening, closing = self.network.frame(self.prefix)
        framed = [opening + piece + closing for piece in pieces]
        states = self.network.map(self.network.hidden_states, framed, "Encoding")
        by_text: list[list[Floats]] = [[] for _ in texts]
        for owner, piece, state in zip(owners, pieces, states, strict=True):
            by_text[owner].append(state[len(opening) : len(opening) + len(piece)])
        spell = self.network.tokenizer.id_to_token
        return [
            ([str(spell(i)) for i in own], np.concatenate(vectors))
            for own, vectors in zip(ids, by_text, strict=True)
        ]

    def _pool_tokens(self, batch: list[TokenIds]) -> Floats:
        return self.network.pooling(self.network.hidden_states(batch))

    def to_stored(self) -> Stored:
        return Stored(asdict(self.ref))

    @classmethod
    def from_stored(cls, stored: Stored) -> "FrozenEncoder":
        return cls(ModelRef(**stored.settings))
