"""A linear model over hashed word n-grams, distilled from a slower model's answers."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.linear import fit_linear
from crosstone.methods.ngrams import BUCKETS, Ngrams
from crosstone.storage import Stored

if TYPE_CHECKING:
    from scipy import sparse

# A feature found in fewer texts is dropped: it teaches little, and it may be somebody's name.
LEAST_TEXTS = 5
# Small chunks stay in the processor's cache.
_CHUNK = 256
# Up to here, a row of weights for every bucket is worth its 32 MB: it scores half again as fast.
_FEW_CLASSES = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


@dataclass(frozen=True, eq=False)
class Student:
    """Holds bucket numbers and their weights, and no word."""

    buckets: Ints
    weights: Floats
    bias: Floats
    ngrams: Ngrams = field(default_factory=Ngrams)

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        soft_labels: Floats,
        penalty: float,
        offset: Floats | float = 0.0,
        ngrams: Ngrams | None = None,
        least_texts: int = LEAST_TEXTS,
    ) -> "Student":
        """Learn what to add to the logits `offset`, for the `soft_labels` of clean `texts`."""
        ngrams = ngrams or Ngrams()
        columns = _features(texts, ngrams)
        frequency = np.diff(columns.indptr)
        buckets = np.flatnonzero(frequency >= least_texts).astype(np.int32)
        columns, frequency = columns[:, buckets], frequency[buckets]
        # Scaling a feature up penalises it less: telling and uncommon ones earn that.
        idf = np.log(len(texts) / frequency) + 0.3
        scale = np.sqrt(_informativeness(columns, soft_labels) * idf).astype(np.float32)
        columns.data *= np.repeat(scale, frequency)
        fitted = fit_linear(columns, soft_labels, penalty, offset)
        weights = fitted.weights * scale[:, None]
        return cls(buckets, weights.astype(np.float32), fitted.bias.astype(np.float32), ngrams)

    def scaled(self, factor: float) -> "Student":
        return replace(self, weights=self.weights * float(factor), bias=self.bias * float(factor))

    def __add__(self, other: "Student") -> "Student":
        """One student that gives the sum of the logits of two with the same `ngrams`."""
        buckets = np.union1d(self.buckets, other.buckets)
        weights = np.zeros((len(buckets), len(self.bias)), np.float32)
        for part in (self, other):
            weights[np.searchsorted(buckets, part.buckets)] += part.weights
        return Student(buckets, weights, self.bias + other.bias, self.ngrams)

    def logits(self, texts: Sequence[str], evenly: bool = False) -> Floats:
        """If `evenly`, as for a part of a review, the first and last words weigh no more."""
        ngrams = replace(self.ngrams, opening_weight=0, closing_weight=0) if evenly else self.ngrams
        places, weights = self._lookup
        logits = np.zeros((len(texts), len(self.bias)))
        for start in range(0, len(texts), _CHUNK):
            buckets, weight, edges = ngrams(texts[start : start + _CHUNK])
            terms = weights.take(buckets if places is None else places.take(buckets), axis=0)
            rows = np.flatnonzero(np.diff(edges))
            for column, own in enumerate(terms.sum(axis=0).T, 1):
                logits[start + rows, column] = np.add.reduceat(own * weight, edges[rows])
        return logits + self.bias

    @cached_property
    def _lookup(self) -> tuple[Ints | None, Floats]:
        """Each bucket's row of weights, unless every bucket has its own; and those rows.

        Only differences between logits matter, so the first class's weight is taken from the rest.
        """
        kept = self.weights[:, 1:].astype(np.float32) - self.weights[:, :1]
        if len(self.bias) <= _FEW_CLASSES:
            weights = np.zeros((BUCKETS, kept.shape[1]), np.float32)
            weights[self.buckets] = kept
            return None, weights
        places = np.zeros(BUCKETS, np.int32)
        places[self.buckets] = np.arange(1, len(self.buckets) + 1)
        return places, np.insert(kept, 0, 0, axis=0)

    def excerpt(self, text: str, length: int) -> str:
        """The opening sentence and the most telling others, in about `length` characters."""
        if len(text) <= length:
            return text
        sentences = [piece for piece in _SENTENCE_END.split(text) if piece]
        telling = np.ptp(self.logits(sentences) - self.bias, axis=1)
        telling[0] = np.inf
        ranked = np.argsort(-telling, kind="stable")
        fitting = np.cumsum([len(sentences[i]) for i in ranked]) <= length
        # Two at least, so that a long opening can't crowd out the verdict.
        return " ".join(sentences[i] for i in sorted(ranked[: max(2, fitting.sum())]))

    def to_stored(self) -> Stored:
        arrays = {"buckets": self.buckets, "weights": self.weights, "bias": self.bias}
        return Stored(asdict(self.ngrams), arrays)

    @classmethod
    def from_stored(cls, stored: Stored) -> "Student":
        return cls(**stored.arrays, ngrams=Ngrams(**stored.settings))


def _features(texts: Sequence[str], ngrams: Ngrams) -> "sparse.csc_array":
    """A row for each text, and a column for each bucket."""
    from scipy import sparse  # Scoring does without it, and starts 0.15 s sooner.

    buckets, weight, edges = ngrams(texts)
    columns = buckets.T.astype(np.int32, order="C").ravel()
    entries = (np.repeat(weight, len(buckets)), columns, len(buckets) * edges.astype(np.int32))
    # Going by columns sums a text's repeated features without sorting each row.
    features = sparse.csr_array(entries, shape=(len(texts), BUCKETS)).tocsc()
    features.sum_duplicates()
    return features


def _informativeness(features: "sparse.csc_array", soft_labels: Floats) -> Floats:
    """How far each feature's presence moves the class prior, as in naive Bayes."""
    mass = features.sign().T @ soft_labels.astype(np.float32)
    prior = normalised(mass.sum(axis=0, dtype=np.float64) + 1e-3)
    lift = np.log(normalised(mass + 2 * prior) / prior)
    spread: Floats = 2 * np.sqrt((lift - (lift @ prior)[:, None]) ** 2 @ prior)
    return spread
