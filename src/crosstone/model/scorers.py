"""The pretrained models, each turning texts into class logits that assume equal priors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, softmax, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.legibility import spelled_out
from crosstone.encoders.teacher import Teacher
from crosstone.encoders.trained import encoder_from_stored
from crosstone.methods.linear import Linear
from crosstone.methods.symasym.head import Head
from crosstone.model.dataset import Column, among, lengths
from crosstone.model.routing import ENGLISH_ROUTE, RATED_LANGUAGES, TEACHER_LANGUAGES
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.language import detect_languages
from crosstone.storage import Stored

NEGATIVE, NEUTRAL, POSITIVE = range(len(SENTIMENTS))
#: Added to sentiment logits, this moves them toward complaint.
TO_NEGATIVE = np.array([1.0, 0.0, -1.0])


def _opinionated(logits: Floats) -> Floats:
    """A weight for each window, so that a verdict outweighs pages of plain description."""
    return np.asarray((1.001 - softmax(logits)[:, NEUTRAL]) ** 3)


def ends_weighted(owners: Ints, extra: float) -> Floats:
    """A weight for each window, which is `extra` more for the first and last of its text."""
    is_inside = (np.diff(owners, prepend=-1) == 0) & (np.diff(owners, append=-1) == 0)
    return np.where(is_inside, 1.0, 1.0 + extra)


@dataclass(frozen=True)
class EncoderScorer:
    """If `polar`, the head's classes are the three sentiments."""

    encoder: FrozenEncoder
    head: Head
    polar: bool
    #: A review's first and last windows weigh this much more than the others.
    ends_weight: float = 0.0

    def vectors(self, texts: Iterable[str]) -> Floats:
        spelled = spelled_out(texts)
        windows = self.encoder.windows(spelled or [""])
        weights = ends_weighted(windows.owners, self.ends_weight)
        if self.polar:
            weights *= _opinionated(self.head.logits(windows.vectors))
        return unit_length(windows.pooled(weights))[: len(spelled)]

    def to_stored(self) -> Stored:
        parts = {"encoder": self.encoder.to_stored(), "head": self.head.to_stored()}
        return Stored({"polar": self.polar, "ends_weight": self.ends_weight}, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "EncoderScorer":
        encoder = encoder_from_stored(stored.parts["encoder"])
        return cls(encoder, Head.from_stored(stored.parts["head"]), **stored.settings)


@dataclass(frozen=True)
class TeacherScorer:
    """In its languages a `rater`'s logits are added, and the teacher's own weigh less."""

    teacher: Teacher
    prompt: str
    tokens: list[int]
    head: Linear
    rater: "TeacherScorer | None" = None
    weight_beside_rater: float = 1.0
    least_chars: float = 0.0

    def reads(self, texts: Column, languages: Iterable[str]) -> Bools:
        known = TEACHER_LANGUAGES | RATED_LANGUAGES if self.rater else TEACHER_LANGUAGES
        return among(languages, known) & (lengths(texts) >= self.least_chars)

    def logits(self, texts: Column) -> Floats:
        if not self.rater:
            return self._own_logits(texts)
        languages = detect_languages(texts.tolist())
        is_read = ~among(languages, RATED_LANGUAGES - TEACHER_LANGUAGES)
        is_rated = among(languages, RATED_LANGUAGES | ENGLISH_ROUTE)
        logits: Floats = np.zeros((len(texts), len(SENTIMENTS)))
        logits[is_read] = self._own_logits(texts[is_read])
        logits[is_rated] *= self.weight_beside_rater
        logits[is_rated] += self.rater.logits(texts[is_rated])
        return logits

    def _own_logits(self, texts: Column) -> Floats:
        if not len(texts):
            return np.empty((0, len(SENTIMENTS)))
        windows = self.teacher.ask(self.prompt, spelled_out(texts), self.tokens)
        return self.head(windows.pooled(_opinionated(self.head(windows.vectors))))

    def shifted(self, logits: Floats) -> "TeacherScorer":
        return replace(self, head=Linear(self.head.weights, self.head.bias + logits))

    def to_stored(self) -> Stored:
        parts = {"teacher": self.teacher.to_stored(), "head": self.head.to_stored()}
        settings: dict[str, object] = {"prompt": self.prompt}
        if self.rater:
            parts["rater"] = self.rater.to_stored()
            settings["weight_beside_rater"] = self.weight_beside_rater
            settings["least_chars"] = self.least_chars
        return Stored(settings, {"tokens": np.array(self.tokens)}, parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "TeacherScorer":
        teacher, head = Teacher.from_stored(stored.parts["teacher"]), stored.parts["head"]
        tokens = stored.arrays["tokens"].tolist()
        rater = cls.from_stored(stored.parts["rater"]) if "rater" in stored.parts else None
        return cls(
            teacher, tokens=tokens, head=Linear.from_stored(head), rater=rater, **stored.settings
        )
