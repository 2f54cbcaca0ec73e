"""Student, encoder, teacher: each answers what it is sure of and passes on the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crosstone.arrays import Bools, Floats, Ints
from crosstone.methods.linear import Linear
from crosstone.methods.student import Student
from crosstone.model.dataset import Column, lengths
from crosstone.model.scorers import NEGATIVE, POSITIVE, TO_NEGATIVE, EncoderScorer, TeacherScorer
from crosstone.model.skimmer import STUDENT_CHARS, Skimmer, excerpt_lengths
from crosstone.storage import Stored

#: Thresholds that no margin reaches, and that every margin does.
ALWAYS_ASK, NEVER_ASK = 1e9, -1.0
_CHUNK = 4096
_EXCERPT_CHARS = 700
# The skimmer's second look is cheap, so it starts this far above the encoder's threshold.
_SECOND_LOOK = 1.2
# A question costs the teacher as much as this many characters do, and one about a sentence so many.
_PROMPT_CHARS, _SENTENCE_COST = 80, 150


def margins(logits: Floats, polar: bool) -> Floats:
    """How sure each answer is, in logits.

    Among sentiments, praise against complaint matters most; neutral against either counts less.
    """
    ranked = np.sort(logits, axis=1)
    lead: Floats = ranked[:, -1] - ranked[:, -2]
    if not polar:
        return lead
    return np.asarray(np.minimum(np.abs(logits[:, POSITIVE] - logits[:, NEGATIVE]), 2 * lead))


def student_margins(texts: Column, logits: Floats, polar: bool) -> Floats:
    return np.where(lengths(texts) > STUDENT_CHARS, 0, margins(logits, polar))


def question_costs(texts: Column, skimmer: Skimmer | None) -> Ints:
    """What it costs to ask the teacher about each text, in characters."""
    return excerpt_lengths(texts, skimmer.teacher_chars if skimmer else None) + _PROMPT_CHARS


def teacher_margins(texts: Column, logits: Floats, skimmer: Skimmer | None) -> Floats:
    """The lower, the likelier the teacher is to change the answer, for each character read."""
    # An error is e times rarer with each logit of margin.
    dearness = np.log(question_costs(texts, skimmer) / _SENTENCE_COST) if skimmer else 0
    return margins(logits, polar=True) + dearness


@dataclass(frozen=True)
class Cascade:
    """The thresholds are fixed, so a text's path never depends on the other texts."""

    encoder: EncoderScorer
    #: From the head's logits and the vector, and from those and the teacher's logits.
    alone: Linear
    blended: Linear | None = None
    teacher: TeacherScorer | None = None
    student: Student | None = None
    #: With one, the head's logits include its vote, and they alone decide who is asked.
    skimmer: Skimmer | None = None
    #: From the student's logits and the skimmer's, for a second look before the encoder's.
    skimmed: Linear | None = None
    ask_encoder_below: float = ALWAYS_ASK
    ask_teacher_below: float = NEVER_ASK

    def with_every_stage(self) -> "Cascade":
        whole = self.skimmer and replace(self.skimmer, encoder_chars=None, teacher_chars=None)
        return replace(self, student=None, skimmer=whole, ask_teacher_below=ALWAYS_ASK)

    def without_self_training(self) -> "Cascade":
        """The encoder's stage answers with its head alone, and no student stands before it."""
        head = Linear(np.eye(*self.alone.weights.shape), np.zeros_like(self.alone.bias))
        return replace(self, alone=head, student=None)

    def answer(self, texts: Column, teachable: Bools) -> tuple[Floats, Column]:
        """Logits, and the stage that gave each. The teacher sees only `teachable` texts."""
        logits, own, unsure = self._quick_answers(texts)
        stages = np.full(len(texts), "student", object)
        for start in range(0, len(unsure), _CHUNK):
            rows = unsure[start : start + _CHUNK]
            head, vectors = self._encoded(texts[rows], own[rows])
            features = np.hstack([head, vectors])
            logits[rows], stages[rows] = self.alone(features), "encoder"
            if self.teacher and self.blended:
                judged = head if self.skimmer else logits[rows]
                sureness = teacher_margins(texts[rows], judged, self.skimmer)
                asked = teachable[rows] & (sureness < self.ask_teacher_below)
                votes = self.teacher.logits(self._questions(texts[rows[asked]]))
                logits[rows[asked]] = self.blended(np.hstack([features[asked], votes]))
                stages[rows[asked]] = "teacher"
        return logits, stages

    def disagree(self, texts: Column) -> Bools:
        """Where the head and the teacher take opposite sides. Under `caching` it costs no pass."""
        if not self.teacher:
            return np.zeros(len(texts), bool)
        head, _ = self._encoded(texts, self.skimmer.logits(texts) if self.skimmer else np.empty(0))
        votes = self.teacher.logits(self._questions(texts))
        return np.asarray((head @ TO_NEGATIVE > 0) != (votes @ TO_NEGATIVE > 0))

    def _quick_answers(self, texts: Column) -> tuple[Floats, Floats, Ints]:
        """The logits so far, the skimmer's own, and the rows that the encoder must read."""
        logits: Floats = np.zeros((len(texts), len(self.alone.bias)))
        own, unsure, polar = logits.copy(), np.arange(len(texts)), self.encoder.polar
        if self.student:
            logits = self.student.logits(texts.tolist())
            threshold = self.ask_encoder_below + (_SECOND_LOOK if self.skimmed else 0)
            unsure = unsure[student_margins(texts, logits, polar) < threshold]
        if self.skimmer and len(unsure):
            own[unsure] = self.skimmer.logits(texts[unsure])
        if self.student and self.skimmed:
            logits[unsure] = second = self.skimmed(np.hstack([logits[unsure], own[unsure]]))
            unsure = unsure[student_margins(texts[unsure], second, polar) < self.ask_encoder_below]
        return logits, own, unsure

    def _encoded(self, texts: Column, own: Floats) -> tuple[Floats, Floats]:
        """The head's logits, mixed with the skimmer's `own`; and the vectors."""
        skimmer = self.skimmer
        vectors = self.encoder.vectors(
            self._passages(texts, skimmer.encoder_chars if skimmer else None)
        )
        head = self.encoder.head.logits(vectors)
        return skimmer.with_vote(texts, head, own) if skimmer else head, vectors

    def _questions(self, texts: Column) -> Column:
        return self._passages(texts, self.skimmer.teacher_chars if self.skimmer else None)

    def _passages(self, texts: Column, chars: int | None) -> Column:
        """A student has read all of a long review, and hands on only its telling sentences."""
        if self.skimmer:
            return self.skimmer.excerpts(texts, chars)
        if self.student:
            return np.array([self.student.excerpt(text, _EXCERPT_CHARS) for text in texts], object)
        return texts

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
    "skimmed": Linear,
    "skimmer": Skimmer,
}
