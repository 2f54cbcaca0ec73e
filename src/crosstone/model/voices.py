"""The two pretrained voices, each turning texts into class logits that assume equal shares."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from crosstone.arrays import Floats, softmax, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ModelRef
from crosstone.encoders.teacher import Teacher
from crosstone.encoders.windows import Windows
from crosstone.methods.symasym.head import Head
from crosstone.model.legibility import spelled_out
from crosstone.model.linear import Linear, balanced_targets, fit_linear
from crosstone.model.sampling import Texts
from crosstone.model.sources import caching_starter, starter_set
from crosstone.reviews import SENTIMENTS
from crosstone.storage import Stored

NEGATIVE, NEUTRAL, POSITIVE = range(len(SENTIMENTS))

#: In the teacher's other languages, both voices hear complaints more faintly than praise.
FOREIGN_SHIFT = np.array([0.35, 0, -0.35])

PROMPT = "Review: {}\nIs this review positive or negative?"
_ANSWERS = "positive negative neutral mixed good bad great terrible yes no"
# The teacher never answers "neutral", but its logits for common tokens show when it would like to.
_COMMON_TOKENS = range(3, 1027)
_COMPONENTS, _PENALTY = 24, 450


def _opinionated(logits: Floats) -> Floats:
    """A weight for each window, so that a verdict outweighs pages of plain description."""
    return np.asarray((1.001 - softmax(logits)[:, NEUTRAL]) ** 3)


@dataclass(frozen=True)
class EncoderVoice:
    encoder: FrozenEncoder
    head: Head
    polar: bool

    def vectors(self, texts: Texts) -> Floats:
        return self.pool(self.encoder.windows(spelled_out(texts)))

    def pool(self, windows: Windows) -> Floats:
        weights = _opinionated(self.head.logits(windows.vectors)) if self.polar else None
        return unit_length(windows.pooled(weights))

    def to_stored(self) -> Stored:
        parts = {"encoder": self.encoder.to_stored(), "head": self.head.to_stored()}
        return Stored({"polar": self.polar}, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "EncoderVoice":
        encoder = FrozenEncoder.from_stored(stored.parts["encoder"])
        return cls(encoder, Head.from_stored(stored.parts["head"]), stored.settings["polar"])


@dataclass(frozen=True)
class TeacherVoice:
    teacher: Teacher
    prompt: str
    tokens: list[int]
    head: Linear

    def logits(self, texts: Texts) -> Floats:
        if not len(texts):
            return np.empty((0, len(SENTIMENTS)))
        windows = self.teacher.ask(self.prompt, spelled_out(texts), self.tokens)
        return self.head(windows.pooled(_opinionated(self.head(windows.vectors))))

    def for_other_languages(self) -> "TeacherVoice":
        return replace(self, head=Linear(self.head.weights, self.head.bias + FOREIGN_SHIFT))

    def to_stored(self) -> Stored:
        parts = {"teacher": self.teacher.to_stored(), "head": self.head.to_stored()}
        return Stored({"prompt": self.prompt}, {"tokens": np.array(self.tokens)}, parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "TeacherVoice":
        teacher, head = Teacher.from_stored(stored.parts["teacher"]), stored.parts["head"]
        tokens = stored.arrays["tokens"].tolist()
        return cls(teacher, stored.settings["prompt"], tokens, Linear.from_stored(head))


def answer_tokens(teacher: Teacher) -> list[int]:
    """The tokens whose logits are read: "positive", "negative", and then the others."""
    return [*teacher.first_tokens(_ANSWERS.split()), *_COMMON_TOKENS]


@cache
def teacher_voice(ref: ModelRef) -> TeacherVoice:
    """Learn from the starter set what the teacher's logits say about all three classes."""
    teacher, starter = Teacher(ref), starter_set()
    tokens = answer_tokens(teacher)
    with caching_starter():
        logits = teacher.ask(PROMPT, spelled_out(starter.texts), tokens).pooled()
    centre = logits.mean(axis=0)
    centred = (logits - centre).astype(np.float64)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    whitening = directions[:, -_COMPONENTS:] / np.sqrt(variances[-_COMPONENTS:] + 1e-3)
    vote = np.zeros(len(centre))
    vote[:2] = 1, -1
    projection = np.column_stack([whitening, vote])
    fitted = fit_linear(centred @ projection, balanced_targets(starter.labels, 3), penalty=_PENALTY)
    weights = projection @ fitted.weights
    return TeacherVoice(teacher, PROMPT, tokens, Linear(weights, fitted.bias - centre @ weights))
