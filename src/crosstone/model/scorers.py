"""The two pretrained models, each turning texts into class logits that assume equal priors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Floats, softmax, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.legibility import spelled_out
from crosstone.encoders.teacher import Teacher
from crosstone.encoders.trained import encoder_from_stored
from crosstone.methods.linear import Linear
from crosstone.methods.symasym.head import Head
from crosstone.model.dataset import Column
from crosstone.reviews import SENTIMENTS
from crosstone.storage import Stored

NEGATIVE, NEUTRAL, POSITIVE = range(len(SENTIMENTS))
#: Added to sentiment logits, this moves them toward complaint.
TO_NEGATIVE = np.array([1.0, 0.0, -1.0])


def _opinionated(logits: Floats) -> Floats:
    """A weight for each window, so that a verdict outweighs pages of plain description."""
    return np.asarray((1.001 - softmax(logits)[:, NEUTRAL]) ** 3)


@dataclass(frozen=True)
class EncoderScorer:
    """If `polar`, the head's classes are the three sentiments."""

    encoder: FrozenEncoder
    head: Head
    polar: bool

    def vectors(self, texts: Iterable[str]) -> Floats:
        spelled = spelled_out(texts)
        windows = self.encoder.windows(spelled or [""])
        weights = _opinionated(self.head.logits(windows.vectors)) if self.polar else None
        return unit_length(windows.pooled(weights))[: len(spelled)]

    def to_stored(self) -> Stored:
        parts = {"encoder": self.encoder.to_stored(), "head": self.head.to_stored()}
        return Stored({"polar": self.polar}, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "EncoderScorer":
        encoder = encoder_from_stored(stored.parts["encoder"])
        return cls(encoder, Head.from_stored(stored.parts["head"]), stored.settings["polar"])


@dataclass(frozen=True)
class TeacherScorer:
    teacher: Teacher
    prompt: str
    tokens: list[int]
    head: Linear

    def logits(self, texts: Column) -> Floats:
        if not len(texts):
            return np.empty((0, len(SENTIMENTS)))
        windows = self.teacher.ask(self.prompt, spelled_out(texts), self.tokens)
        return self.head(windows.pooled(_opinionated(self.head(windows.vectors))))

    def shifted(self, logits: Floats) -> "TeacherScorer":
        return replace(self, head=Linear(self.head.weights, self.head.bias + logits))

    def to_stored(self) -> Stored:
        parts = {"teacher": self.teacher.to_stored(), "head": self.head.to_stored()}
        return Stored({"prompt": self.prompt}, {"tokens": np.array(self.tokens)}, parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "TeacherScorer":
        teacher, head = Teacher.from_stored(stored.parts["teacher"]), stored.parts["head"]
        tokens = stored.arrays["tokens"].tolist()
        return cls(teacher, stored.settings["prompt"], tokens, Linear.from_stored(head))
