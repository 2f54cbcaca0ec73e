"""What the default recipe yields: a cascade for English, and one for other languages."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.encoders.legibility import garbled
from crosstone.errors import CrosstoneError
from crosstone.methods.fitted import Model, Scores
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import among
from crosstone.model.routing import ENGLISH_ROUTE, TEACHER_LANGUAGES, unreadable_note
from crosstone.model.scorers import TO_NEGATIVE
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.language import detect_languages
from crosstone.storage import Stored

# A garbled text keeps this much of its answer, and the rest is spread over all classes.
_GARBLED_TRUST = 0.2


class AdaptedModel(Model):
    kind = "adapted"

    def __init__(
        self,
        classes: Sequence[str],
        english: Cascade | None,
        multilingual: Cascade | None,
        languages: Sequence[str],
    ) -> None:
        """`languages` are those that the `multilingual` cascade reads."""
        super().__init__(classes)
        self.english, self.multilingual = english, multilingual
        self.languages = frozenset(languages)
        self._unavailable: str | None = None

    def with_every_stage(self) -> Self:
        """The same model with no shortcut: the encoder and the teacher read every review."""
        model = copy.copy(self)
        model.english = self.english and self.english.with_every_stage()
        model.multilingual = self.multilingual and self.multilingual.with_every_stage()
        return model

    def _probabilities(self, texts: list[str]) -> Floats:
        return self._scores(texts).probabilities

    def _scores(self, texts: list[str]) -> Scores:
        return self.scores_in(texts, detect_languages(texts))

    def scores_in(self, texts: list[str], languages: Sequence[str]) -> Scores:
        """For clean, non-empty texts whose languages are known."""
        scores = Scores.unscored(self.classes, len(texts))
        scores.languages[:] = languages
        is_english = among(languages, ENGLISH_ROUTE) & bool(self.english)
        is_other = among(languages, self.languages) & ~is_english & bool(self.multilingual)
        for row in np.flatnonzero(~is_english & ~is_other).tolist():
            scores.notes[row] = unreadable_note(languages[row], languages[row] in self.languages)
        column, teachable = np.array(texts, object), among(languages, TEACHER_LANGUAGES)
        teacher = self.english.teacher if self.english else None
        if teacher and self.multilingual and not self.multilingual.teacher:
            # Alone, the teacher reads these as well as an unadapted encoder would, and it saves
            # a stray review from costing a download of 1 GB.
            strays = is_other & teachable
            votes = teacher.logits(column[strays]) + Settings.foreign_lean * TO_NEGATIVE
            scores.probabilities[strays] = self._posterior(votes, polar=True)
            scores.stages[strays] = "teacher"
            is_other &= ~strays
        for cascade, rows in ((self.english, is_english), (self.multilingual, is_other)):
            if not cascade or not rows.any():
                continue
            if cascade is self.multilingual and not self._can_load(cascade):
                scores.notes[rows] = self._unavailable
                continue
            logits, scores.stages[rows] = cascade.answer(column[rows], teachable[rows])
            probabilities = self._posterior(logits, cascade.encoder.polar)
            doubtful = garbled(column[rows].tolist(), cascade.encoder.encoder)
            probabilities[doubtful] *= _GARBLED_TRUST
            probabilities[doubtful] += (1 - _GARBLED_TRUST) / len(self.classes)
            scores.probabilities[rows] = probabilities
        return scores

    def _posterior(self, logits: Floats, polar: bool) -> Floats:
        """A cascade knows all three sentiments; the caller may want two, or another order."""
        if polar:
            logits = logits[:, [SENTIMENTS.index(name) for name in self.classes]]
        return softmax(logits if self.prior is None else logits + np.log(self.prior))

    def _can_load(self, cascade: Cascade) -> bool:
        """Offline, a few foreign reviews must not stop the English ones."""
        if self._unavailable is None:
            try:
                _ = cascade.encoder.encoder.network
            except CrosstoneError:
                if not self.english:
                    raise
                name = cascade.encoder.encoder.ref.name
                self._unavailable = f"this language needs {name}, which could not be downloaded"
        return self._unavailable is None

    def _to_stored(self) -> Stored:
        cascades = {"english": self.english, "multilingual": self.multilingual}
        parts = {name: cascade.to_stored() for name, cascade in cascades.items() if cascade}
        return Stored({"languages": sorted(self.languages)}, parts=parts)

    @classmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self:
        cascades = {name: Cascade.from_stored(part) for name, part in stored.parts.items()}
        languages = stored.settings["languages"]
        return cls(classes, cascades.get("english"), cascades.get("multilingual"), languages)
