"""Student, encoder, teacher: each answers what it is sure of and passes on the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crosstone.arrays import Bools, Floats
from crosstone.methods.linear import Linear
from crosstone.methods.student import Student
from crosstone.model.dataset import Column
from crosstone.model.scorers import NEGATIVE, POSITIVE, EncoderScorer, TeacherScorer
from crosstone.storage import Stored

#: Thresholds that no margin reaches, and that every margin does.
ALWAYS_ASK, NEVER_ASK = 1e9, -1.0
_CHUNK = 4096
_EXCERPT_CHARS = 700
# A student grows surer with every word, so past this length its margin means nothing.
_STUDENT_CHARS = 5_000


def margins(logits: Floats, polar: bool) -> Floats:
    """How sure each answer is, in logits.

    Among sentiments, praise against complaint matters most; neutral against either counts less.
    """
    ranked = np.sort(logits, axis=1)
    lead: Floats = ranked[:, -1] - ranked[:, -2]
    if not polar:
        return lead
    return np.asarray(np.minimum(np.abs(logits[:, POSITIVE] - logits[:, NEGATIVE]), 2 * lead))


@dataclass(frozen=True)
class Cascade:
    """The thresholds are fixed, so a text's path never depends on the other texts."""

    encoder: EncoderScorer
    #: From the head's logits and the vector, and from those and the teacher's logits.
    alone: Linear
    blended: Linear | None = None
    teacher: TeacherScorer | None = None
    student: Student | None = None
    ask_encoder_below: float = ALWAYS_ASK
    ask_teacher_below: float = NEVER_ASK

    def with_every_stage(self) -> "Cascade":
        return replace(self, student=None, ask_teacher_below=ALWAYS_ASK)

    def without_self_training(self) -> "Cascade":
        """The encoder's stage answers with its head alone, and no student stands before it."""
        head = Linear(np.eye(*self.alone.weights.shape), np.zeros_like(self.alone.bias))
        return replace(self, alone=head, student=None)

    def answer(self, texts: Column, teachable: Bools) -> tuple[Floats, Column]:
        """Logits, and the stage that gave each. The teacher sees only `teachable` texts."""
        logits: Floats = np.zeros((len(texts), len(self.alone.bias)))
        stages = np.full(len(texts), "student", object)
        unsure = np.arange(len(texts))
        if self.student:
            logits = self.student.logits(texts.tolist())
            is_long = np.array([len(text) > _STUDENT_CHARS for text in texts], bool)
            sureness = np.where(is_long, 0, margins(logits, self.encoder.polar))
            unsure = unsure[sureness < self.ask_encoder_below]
        for start in range(0, len(unsure), _CHUNK):
            rows = unsure[start : start + _CHUNK]
            passages = np.array([self._passage(text) for text in texts[rows]], object)
            vectors = self.encoder.vectors(passages)
            features = np.hstack([self.encoder.head.logits(vectors), vectors])
            logits[rows], stages[rows] = self.alone(features), "encoder"
            if self.teacher and self.blended:
                asked = teachable[rows] & (margins(logits[rows], True) < self.ask_teacher_below)
                votes = self.teacher.logits(passages[asked])
                logits[rows[asked]] = self.blended(np.hstack([features[asked], votes]))
                stages[rows[asked]] = "teacher"
        return logits, stages

    def _passage(self, text: str) -> str:
        """A student has read all of a long review, and hands on only its telling sentences."""
        return self.student.excerpt(text, _EXCERPT_CHARS) if self.student else text

    def to_stored(self) -> Stored:
        parts = {name: part.to_stored() for name in _PARTS if (part := getattr(self, name))}
        thresholds = {name: value for name, value in vars(self).items() if name not in _PARTS}
        return Stored(thresholds, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "Cascade":
        parts = {name: _PARTS[name].from_stored(part) for name, part in stored.parts.items()}
        return cls(**parts, **stored.settings)


_PARTS: dict[str, Any] = {
    "encoder": EncoderScorer,
    "alone": Linear,
    "blended": Linear,
    "teacher": TeacherScorer,
    "student": Student,
}
