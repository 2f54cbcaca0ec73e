"""A fitted SymAsym model or baseline: an encoder and a head. It needs no training library."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.encoders.finetuned import FineTunedEncoder
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.weighted_words import WeightedWords
from crosstone.methods.fitted import Model
from crosstone.methods.symasym.head import Head
from crosstone.storage import Stored

ENCODINGS: dict[str, type[FrozenEncoder] | type[WeightedWords]] = {
    "frozen": FrozenEncoder,
    "fine-tuned": FineTunedEncoder,
    "word-vectors": WeightedWords,
}
_CHUNK = 8192


class SymAsymModel(Model):
    kind = "symasym"

    def __init__(
        self, classes: Sequence[str], encoder: FrozenEncoder | WeightedWords, head: Head
    ) -> None:
        super().__init__(classes)
        self.encoder = encoder
        self.head = head
        self.prior = head.shares

    def _probabilities(self, texts: list[str]) -> Floats:
        chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
        return softmax(np.concatenate([self.head.logits(self.encoder.encode(c)) for c in chunks]))

    def _to_stored(self) -> Stored:
        encoding = next(name for name, kind in ENCODINGS.items() if type(self.encoder) is kind)
        parts = {"encoder": self.encoder.to_stored(), "head": self.head.to_stored()}
        return Stored({"encoding": encoding}, parts=parts)

    @classmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self:
        encoder = ENCODINGS[stored.settings["encoding"]].from_stored(stored.parts["encoder"])
        return cls(classes, encoder, Head.from_stored(stored.parts["head"]))
