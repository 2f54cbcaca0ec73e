"""The one container that the recipe's stages work on, for sources and targets alike."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Bools, Floats, Ints
from crosstone.reviews.language import detect_languages
from crosstone.reviews.words import MIX

Column: TypeAlias = NDArray[np.object_]


@dataclass(frozen=True)
class Dataset:
    """Clean texts, and what is known of each. `labels` and `stars` are class names, or None."""

    texts: Column
    labels: Column
    stars: Column
    domains: Column
    languages: Column
    #: A row for each text. It has no columns until encoding, and is zero for a text left unread.
    vectors: Floats

    @classmethod
    def of(cls, texts: Iterable[str], **known: Iterable[str | None]) -> "Dataset":
        """`known` are any of the other columns, by name."""
        column = np.array(list(texts), object)
        nothing = np.full(len(column), None)
        columns = dict.fromkeys(("labels", "stars", "domains", "languages"), nothing)
        columns |= {name: np.array(list(values), object) for name, values in known.items()}
        return cls(column, vectors=np.empty((len(column), 0), np.float32), **columns)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Dataset":
        return Dataset(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Dataset") -> "Dataset":
        return Dataset(*(np.concatenate([a, vars(other)[name]]) for name, a in vars(self).items()))

    @property
    def labelled(self) -> "Dataset":
        return self[self.labels.astype(bool)]

    @property
    def is_encoded(self) -> Bools:
        return np.asarray(self.vectors.any(axis=1))

    def added_by(self, layer: Callable[[Floats], Floats]) -> Floats:
        """The logits that a layer over the vectors adds: none for a text left unread."""
        return np.asarray(layer(self.vectors) * self.is_encoded[:, None])

    def with_languages(self) -> "Dataset":
        return replace(self, languages=np.array(detect_languages(self.texts.tolist()), object))

    def shuffled(self, seed: int) -> "Dataset":
        """Each distinct text once, in an order that depends on the texts and not on the file."""
        first = {text: row for row, text in reversed(list(enumerate(self.texts))) if text}
        sums = np.fromiter((zlib.crc32(text.encode()) for text in first), np.uint64, len(first))
        keys = (sums + np.uint64(seed)) ** np.uint64(3) * MIX
        return self[np.fromiter(first.values(), np.intp)[np.argsort(keys, kind="stable")]]

    def within(self, rows: int, chars: int) -> "Dataset":
        """The leading rows that fit both limits. One very long text doesn't crowd out the rest."""
        spent = lengths(self.texts[:rows]).clip(0, chars // 50).cumsum()
        return self[: np.searchsorted(spent, chars, side="right")]

    def target_sample(self, rows: int, chars: int, seed: int) -> "Dataset":
        """Every labelled row, and as many of the others as fit, drawn at random."""
        checked, others = self.labelled.shuffled(seed), self.shuffled(seed)[:rows]
        return (checked + others[~among(others.texts, checked.texts)]).within(rows, chars)

    def source_sample(self, rows: int, chars: int, seed: int) -> "Dataset":
        """An equal part of the limits for each domain, drawn in turn from its classes."""
        sample, names = self[:0], sorted(set(self.domains), key=str)
        for name in names:
            domain = self[self.domains == name].shuffled(seed)
            classes = one_hot(domain.labels, list(set(domain.labels)))
            turns = (classes.cumsum(axis=0) * classes).sum(axis=1)
            limits = (max(limit // len(names), 10) for limit in (rows, chars))
            sample += domain[np.argsort(turns, kind="stable")].within(*limits)
        return sample


def lengths(texts: Iterable[str]) -> Ints:
    return np.fromiter(map(len, texts), np.int64)


def among(values: Iterable[str], wanted: Iterable[str]) -> Bools:
    return np.fromiter(map(frozenset(wanted).__contains__, values), bool)


def one_hot(labels: Column, classes: Sequence[str]) -> Floats:
    """A row of zeros where the label is unknown, or none of `classes`."""
    return np.asarray(labels[:, None] == np.array(classes, object), np.float64)
