"""Vectors kept by their text, which is far quicker than the cache, since nothing is tokenised."""

from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Floats
from crosstone.encoders.frozen import FrozenEncoder


class Memory:
    """The vectors that encoders have given, by text. What an `earlier` one holds is only read."""

    def __init__(self, earlier: "Memory | None" = None) -> None:
        self._earlier = earlier._vectors if earlier else {}
        self._vectors: dict[tuple[str, str], Floats] = {}

    def encode(self, encoder: FrozenEncoder, texts: Sequence[str]) -> Floats:
        if not texts:
            return encoder.encode([])
        keys = [(encoder.ref.checksum, text) for text in texts]
        own, earlier = self._vectors, self._earlier
        if new := [key for key in dict.fromkeys(keys) if key not in own and key not in earlier]:
            own.update(zip(new, encoder.encode([text for _, text in new]), strict=True))
        return np.array([own[key] if key in own else earlier[key] for key in keys])
