"""What every fitted model can do. Nothing here imports a training library."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crosstone.arrays import Floats, Ints
from crosstone.files import PathLike
from crosstone.forks import check_polars
from crosstone.indexed import index_of, with_index
from crosstone.methods.task import Texts, as_texts
from crosstone.reviews.language import detect_languages
from crosstone.reviews.limits import MAX_REVIEW_CHARS
from crosstone.reviews.texts import NO_TEXT, TOO_LONG
from crosstone.storage import Stored, write_stored

if TYPE_CHECKING:
    import pandas as pd

_CHUNK = 20_000
# So few bits that a fingerprint fits countless texts, and discloses none.
_FINGERPRINT_BITS = 20


def probability_column(name: str) -> str:
    return f"p_{name}"


def fingerprints(texts: Iterable[str]) -> Ints:
    """A small number for each clean text, by which a model knows those it has learned from."""
    return np.fromiter((zlib.crc32(t.encode()) % 2**_FINGERPRINT_BITS for t in texts), np.int32)


@dataclass(frozen=True)
class Scores:
    """One row for each text. An unscored row has NaN probabilities and a note that says why."""

    classes: tuple[str, ...]
    probabilities: Floats
    languages: NDArray[np.object_]
    notes: NDArray[np.object_]
    stages: NDArray[np.object_]
    #: The index of the texts, if they came from pandas.
    index: "pd.Index | None" = None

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
        """The scores as a table.

        Returns
        -------
        polars.DataFrame
            `sentiment`, `confidence`, `p_<class>`, `language` and `note`, as in reviews.csv. If the
            texts came from pandas, `to_pandas()` gives it their index.
        """
        check_polars()
        likeliest = np.array(self.classes, object)[self.probabilities.argmax(axis=1)]
        likeliest[np.isnan(self.probabilities[:, 0])] = None
        numbers = {"confidence": self.probabilities.max(axis=1)}
        for column in reversed(range(len(self.classes))):
            numbers[probability_column(self.classes[column])] = self.probabilities[:, column]
        table = pl.DataFrame(
            [
                pl.Series("sentiment", likeliest.tolist(), pl.String),
                *(pl.Series(name, p.round(6), nan_to_null=True) for name, p in numbers.items()),
                pl.Series("language", self.languages.tolist(), pl.String),
                pl.Series("note", self.notes.tolist(), pl.String),
            ]
        )
        return with_index(table, self.index)


class Model(ABC):
    """A fitted classifier. Safe to share between threads; a result never depends on its batch.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes as the caller wrote them, in the order of the columns of `predict_proba`.
    prior : numpy.ndarray or None
        The class prior that the probabilities assume. None if the model did not record it.
    about : dict
        Facts about the fit, as JSON.
    """

    # A subclass lists its kind in `crosstone.model.loading`, and supplies the abstract methods.
    kind: ClassVar[str]

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes = tuple(classes)
        self.classes_: NDArray[Any] = np.array(self.classes)
        self.prior: Floats | None = None
        #: The `fingerprints` of the texts whose labels or stars it saw. None if not recorded.
        self.learned_from: Ints | None = None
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

    def scores(self, texts: Texts) -> Scores:
        """Everything that is known of each text. Repeated texts are scored once.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews to score.

        Returns
        -------
        Scores
            Probabilities, languages and notes. Its `frame()` has the columns of reviews.csv.
        """
        return replace(self.scores_of_clean(as_texts(texts)), index=index_of([texts]))

    def scores_of_clean(self, texts: Iterable[str]) -> Scores:
        """The same for texts that the reader has cleaned already."""
        # The first two positions stand for empty and for overlong texts.
        positions = {"": 0, "\0": 1}
        rows = [
            positions.setdefault(text, len(positions)) if len(text) <= MAX_REVIEW_CHARS else 1
            for text in texts
        ]
        distinct = Scores.unscored(self.classes, len(positions))
        distinct.notes[:2] = NO_TEXT, TOO_LONG
        ordered = list(positions)
        for start in range(2, len(ordered), _CHUNK):
            distinct[start : start + _CHUNK] = self._scores(ordered[start : start + _CHUNK])
        return distinct[np.array(rows, dtype=np.intp)]

    def predict_proba(self, texts: Texts) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews to score.

        Returns
        -------
        numpy.ndarray of shape (texts, classes)
            Columns follow `classes_`. A text that can't be scored gets a row of NaN.
        """
        return self.scores(texts).probabilities

    def predict(self, texts: Texts) -> NDArray[Any]:
        """The likeliest class.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews to score.

        Returns
        -------
        numpy.ndarray of shape (texts,)
            One of `classes_` for each text, or None for a text that can't be scored.
        """
        probabilities = self.predict_proba(texts)
        labels: NDArray[Any] = self.classes_[probabilities.argmax(axis=1)]
        if (unscored := np.isnan(probabilities[:, 0])).any():
            labels = labels.astype(object)
            labels[unscored] = None
        return labels

    def save(self, folder: PathLike) -> None:
        """Write the model, for `crosstone.load` and the command to open.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder, or one that holds an earlier model.
        """
        write_stored(self.to_stored(), folder)

    def to_stored(self) -> Stored:
        settings = {
            "kind": self.kind,
            "classes": list(self.classes),
            "values": self.classes_.tolist(),
            "about": self.about,
        }
        recorded = {"prior": self.prior, "learned_from": self.learned_from}
        arrays = {name: array for name, array in recorded.items() if array is not None}
        return Stored(settings, arrays, {"classifier": self._to_stored(), **self.attachments})

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        attachments = dict(stored.parts)
        model = cls._from_stored(attachments.pop("classifier"), tuple(stored.settings["classes"]))
        model.classes_ = np.array(stored.settings["values"])
        model.about = stored.settings["about"]
        model.prior = stored.arrays.get("prior", model.prior)
        model.learned_from = stored.arrays.get("learned_from")
        model.attachments = attachments
        return model
