"""What every fitted model can do. Nothing here imports a training library."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crosstone.arrays import Floats
from crosstone.files import PathLike
from crosstone.methods.task import as_texts
from crosstone.reviews.language import detect_languages
from crosstone.reviews.limits import MAX_REVIEW_CHARS
from crosstone.reviews.texts import NO_TEXT, TOO_LONG
from crosstone.storage import Stored, write_stored

_CHUNK = 20_000


def probability_column(name: str) -> str:
    return f"p_{name}"


@dataclass(frozen=True)
class Scores:
    """One row for each text. An unscored row has NaN probabilities and a note that says why."""

    classes: tuple[str, ...]
    probabilities: Floats
    languages: NDArray[np.object_]
    notes: NDArray[np.object_]
    stages: NDArray[np.object_]

    @classmethod
    def unscored(cls, classes: tuple[str, ...], count: int) -> "Scores":
        languages, notes, stages = np.full((3, count), None)
        return cls(classes, np.full((count, len(classes)), np.nan), languages, notes, stages)

    def __getitem__(self, rows: NDArray[Any]) -> "Scores":
        return Scores(self.classes, *(column[rows] for column in self._columns()))

    def __setitem__(self, rows: NDArray[Any] | slice, other: "Scores") -> None:
        for column, values in zip(self._columns(), other._columns(), strict=True):
            column[rows] = values

    def _columns(self) -> tuple[NDArray[Any], ...]:
        return self.probabilities, self.languages, self.notes, self.stages

    def frame(self) -> pl.DataFrame:
        """`sentiment`, `confidence`, `p_<class>`, `language` and `note`, as in reviews.csv."""
        likeliest = np.array(self.classes, object)[self.probabilities.argmax(axis=1)]
        likeliest[np.isnan(self.probabilities[:, 0])] = None
        numbers = {"confidence": self.probabilities.max(axis=1)}
        for column in reversed(range(len(self.classes))):
            numbers[probability_column(self.classes[column])] = self.probabilities[:, column]
        return pl.DataFrame(
            [
                pl.Series("sentiment", likeliest.tolist(), pl.String),
                *(pl.Series(name, p.round(6), nan_to_null=True) for name, p in numbers.items()),
                pl.Series("language", self.languages.tolist(), pl.String),
                pl.Series("note", self.notes.tolist(), pl.String),
            ]
        )


class Model(ABC):
    """A fitted classifier. Safe to share between threads; a result never depends on its batch.

    A subclass names its `kind` (listed in `crosstone.model.loading`) and supplies
    `_probabilities`, `_to_stored` and `_from_stored`.
    """

    kind: ClassVar[str]

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes = tuple(classes)
        self.classes_: NDArray[Any] = np.array(self.classes)
        #: Facts about the fit, as JSON: they are saved, and shown in summaries.
        self.about: dict[str, Any] = {}
        #: What later steps keep with the model, such as its aspects.
        self.attachments: dict[str, Stored] = {}

    @abstractmethod
    def _probabilities(self, texts: list[str]) -> Floats:
        """Class probabilities for at least one clean, non-empty text."""

    @abstractmethod
    def _to_stored(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self: ...

    def _scores(self, texts: list[str]) -> Scores:
        scores = Scores.unscored(self.classes, len(texts))
        scores.probabilities[:] = self._probabilities(texts)
        scores.languages[:] = detect_languages(texts)
        scores.stages[:] = self.kind
        return scores

    def scores(self, texts: Iterable[Any]) -> Scores:
        """Probabilities, languages and notes. Repeated texts are scored once."""
        # The first two positions stand for empty and for overlong texts.
        positions = {"": 0, "\0": 1}
        rows = [
            positions.setdefault(text, len(positions)) if len(text) <= MAX_REVIEW_CHARS else 1
            for text in as_texts(texts)
        ]
        distinct = Scores.unscored(self.classes, len(positions))
        distinct.notes[:2] = NO_TEXT, TOO_LONG
        ordered = list(positions)
        for start in range(2, len(ordered), _CHUNK):
            distinct[start : start + _CHUNK] = self._scores(ordered[start : start + _CHUNK])
        return distinct[np.array(rows, dtype=np.intp)]

    def predict_proba(self, texts: Iterable[Any]) -> Floats:
        """Columns follow `classes_`. A text that can't be scored gets a row of NaN."""
        return self.scores(texts).probabilities

    def predict(self, texts: Iterable[Any]) -> NDArray[Any]:
        """The likeliest class, or None for a text that can't be scored."""
        probabilities = self.predict_proba(texts)
        labels: NDArray[Any] = self.classes_[probabilities.argmax(axis=1)]
        if (unscored := np.isnan(probabilities[:, 0])).any():
            labels = labels.astype(object)
            labels[unscored] = None
        return labels

    def save(self, folder: PathLike) -> None:
        write_stored(self.to_stored(), folder)

    def to_stored(self) -> Stored:
        settings = {
            "kind": self.kind,
            "classes": list(self.classes),
            "values": self.classes_.tolist(),
            "about": self.about,
        }
        return Stored(settings, parts={"classifier": self._to_stored(), **self.attachments})

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        attachments = dict(stored.parts)
        model = cls._from_stored(attachments.pop("classifier"), tuple(stored.settings["classes"]))
        model.classes_ = np.array(stored.settings["values"])
        model.about = stored.settings["about"]
        model.attachments = attachments
        return model
