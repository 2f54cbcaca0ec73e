"""What the default recipe yields: a cascade for English, and one for other languages."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, softmax
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.legibility import garbled
from crosstone.encoders.teacher import Teacher
from crosstone.errors import CrosstoneError
from crosstone.methods.fitted import Model, Scores
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import Column
from crosstone.model.routing import Routing, unreadable_note
from crosstone.model.scorers import NEGATIVE, POSITIVE, TO_NEGATIVE, TeacherScorer
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.language import Openings
from crosstone.storage import Stored

# A garbled text keeps this much of its answer, and the rest is spread over all classes.
_GARBLED_TRUST = 0.2
# The probabilities from which the teacher, and the multilingual encoder, surely know a word.
_TEACHER_SURE, _SURE_OF_A_WORD = 0.85, 0.95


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
        #: Whether its file needed the multilingual encoder, which may then read any doubtful
        #: text. None in older models, which take every detected language as it is.
        self.expects_foreign: bool | None = None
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
        openings = Openings(texts)
        return self.scores_in(texts, openings.languages(), openings)

    def scores_in(
        self, texts: list[str], languages: Sequence[str], openings: Openings | None = None
    ) -> Scores:
        """For clean, non-empty texts. Without their `openings`, no language is doubted."""
        english, multilingual = self.english, self.multilingual
        others = self.languages if multilingual else ()
        routing = Routing(texts, languages, bool(english), others, bool(self.expects_foreign))
        scores = Scores.unscored(self.classes, len(texts))
        if english and self.expects_foreign is not None and openings:
            routing.settle_doubts(openings, english.encoder.encoder)
        if english and english.teacher and multilingual:
            words = routing.take_words()
            is_unclear = self._ask_about_words(english.teacher, routing.texts, words, scores)
            routing.pass_on_words(words, is_unclear, english.encoder.encoder)
            if not multilingual.teacher:
                self._ask_about_strays(
                    english.teacher, routing.texts, routing.take_strays(), scores
                )
        scores.languages[:] = routing.languages

        is_open = np.isnan(scores.probabilities[:, 0])
        for row in np.flatnonzero(is_open & ~routing.english & ~routing.multilingual).tolist():
            scores.notes[row] = unreadable_note(languages[row], languages[row] in self.languages)
        if english and routing.english.any():
            self._answer(english, routing, routing.english, scores)
        if multilingual and routing.multilingual.any():
            if self._can_load(multilingual):
                self._answer(multilingual, routing, routing.multilingual, scores)
            else:
                scores.notes[routing.multilingual & is_open] = self._unavailable
        scores.probabilities[routing.is_illegible] *= _GARBLED_TRUST
        scores.probabilities[routing.is_illegible] += (1 - _GARBLED_TRUST) / len(self.classes)
        return scores

    def _answer(self, cascade: Cascade, routing: Routing, rows: Bools, scores: Scores) -> None:
        """Put the cascade's answers into `scores`, and mark the texts that it can't make out."""
        texts, teachable = routing.texts[rows], np.zeros(rows.sum(), bool)
        if cascade.teacher:
            teachable = cascade.teacher.reads(texts, routing.languages[rows])
        logits, scores.stages[rows] = cascade.answer(texts, teachable)
        scores.probabilities[rows] = self._posterior(logits, cascade.encoder.polar)
        # Any tokenizer breaks a rare word into bits, but no model is sure of gibberish.
        is_plain = routing.is_short[rows] & (softmax(logits).max(axis=1) > _SURE_OF_A_WORD)
        is_plain &= cascade is self.multilingual
        routing.is_illegible[rows] |= garbled(texts.tolist(), cascade.encoder.encoder) & ~is_plain

    def _ask_about_words(
        self, teacher: TeacherScorer, texts: Column, rows: Ints, scores: Scores
    ) -> Bools:
        """Put the teacher's answers into `scores`, and say in which it found no clear verdict."""
        # With a capital, it takes a foreign word for a name.
        votes = teacher.logits(np.array([text.lower() for text in texts[rows]], object))
        scores.probabilities[rows] = self._posterior(votes, polar=True)
        scores.stages[rows] = "teacher"
        return np.asarray(softmax(votes)[:, [NEGATIVE, POSITIVE]].max(axis=1) < _TEACHER_SURE)

    def _ask_about_strays(
        self, teacher: TeacherScorer, texts: Column, rows: Bools, scores: Scores
    ) -> None:
        votes = teacher.logits(texts[rows]) + Settings.foreign_lean * TO_NEGATIVE
        scores.probabilities[rows] = self._posterior(votes, polar=True)
        scores.stages[rows] = "teacher"

    def _posterior(self, logits: Floats, polar: bool) -> Floats:
        """A cascade knows all three sentiments; the caller may want two, or another order."""
        if polar:
            logits = logits[:, [SENTIMENTS.index(name) for name in self.classes]]
        return softmax(logits if self.prior is None else logits + np.log(self.prior))

    def _can_load(self, cascade: Cascade) -> bool:
        """Offline, a few foreign reviews must not stop the English ones."""
        if self._unavailable is None:
            needed: list[FrozenEncoder | Teacher] = [cascade.encoder.encoder]
            if cascade.teacher and cascade.teacher.rater:
                needed.append(cascade.teacher.rater.teacher)
            try:
                for model in needed:
                    _ = model.network
            except CrosstoneError:
                if not self.english:
                    raise
                name = model.ref.name
                self._unavailable = f"this language needs {name}, which could not be downloaded"
        return self._unavailable is None

    def _to_stored(self) -> Stored:
        cascades = {"english": self.english, "multilingual": self.multilingual}
        parts = {name: cascade.to_stored() for name, cascade in cascades.items() if cascade}
        settings = {"languages": sorted(self.languages), "expects_foreign": self.expects_foreign}
        return Stored(settings, parts=parts)

    @classmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self:
        cascades = {name: Cascade.from_stored(part) for name, part in stored.parts.items()}
        languages = stored.settings["languages"]
        model = cls(classes, cascades.get("english"), cascades.get("multilingual"), languages)
        model.expects_foreign = stored.settings.get("expects_foreign")
        return model
