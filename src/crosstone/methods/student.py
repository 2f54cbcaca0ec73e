"""A linear model over hashed words and word pairs, distilled from a slower model's answers."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.linear import fit_linear
from crosstone.reviews.words import MIX, split_words
from crosstone.storage import Stored

if TYPE_CHECKING:
    from scipy import sparse

# A feature found in fewer texts is dropped: it teaches little, and it may be somebody's name.
LEAST_TEXTS = 5

# Saved students depend on everything from here to `_hashed`: a change needs a new format.
_BUCKET_BITS = 22
_NEGATORS = split_words(
    [
        "not no never nothing hardly without don't didn't doesn't isn't wasn't won't can't "
        "couldn't wouldn't"
    ]
).keys
_NEGATION_REACH = 3
_CHUNK = 256
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def _hashed(texts: Sequence[str]) -> tuple[Ints, Floats, Ints]:
    """A row of buckets for the words and one for the pairs, each word's weight, and the edges."""
    words = split_words(texts)
    counts = words.counts
    position = np.arange(len(words.keys)) - np.repeat(words.edges[:-1], counts)
    hashes = words.keys * MIX
    hashes ^= hashes >> np.uint64(29)

    negated = np.zeros(len(hashes) + _NEGATION_REACH, np.uint8)
    negators = np.flatnonzero(np.isin(words.keys, _NEGATORS, kind="sort"))
    after = np.append(position, [0] * _NEGATION_REACH)
    for distance in range(1, _NEGATION_REACH + 1):
        reached = negators + distance
        negated[reached[after[reached] >= distance]] = 1

    buckets = np.empty((2, len(hashes)), np.uint64)
    np.add(hashes, negated[: len(hashes)], out=buckets[0])
    np.multiply(hashes, np.uint64(3), out=buckets[1])
    buckets[1, 1:] += hashes[:-1] * (position[1:] > 0)
    buckets *= MIX
    buckets >>= np.uint64(64 - _BUCKET_BITS)

    # A review's title and its last words weigh more.
    fading = np.exp(-np.arange(counts.max() + 1) / 10)
    weight = (1 + 2 * fading)[position] + (0.5 * fading)[np.repeat(counts, counts) - position]
    weight *= np.repeat(1 / np.sqrt(counts + 10), counts)
    return buckets.view(np.int64), weight, words.edges


def _features(texts: Sequence[str]) -> "sparse.csr_array":
    """A sparse row for each text, over buckets. A bucket may repeat within a row."""
    from scipy import sparse  # Scoring does without it, and starts 0.15 s sooner.

    buckets, weight, edges = _hashed(texts)
    columns = buckets.T.astype(np.int32).ravel()
    entries = (np.repeat(weight, len(buckets)), columns, len(buckets) * edges.astype(np.int32))
    return sparse.csr_array(entries, shape=(len(texts), 2**_BUCKET_BITS))


class Student:
    """Holds bucket numbers and their weights, and no word."""

    def __init__(self, buckets: Ints, weights: Floats, bias: Floats) -> None:
        self.buckets, self.weights, self.bias = buckets, weights, bias

    @classmethod
    def fit(cls, texts: Sequence[str], soft_labels: Floats, penalty: float) -> "Student":
        """Learn the `soft_labels` of clean, distinct `texts`."""
        from scipy import sparse

        features = _features(texts)
        features.sum_duplicates()
        frequency = np.bincount(features.indices, minlength=features.shape[1])
        buckets = np.flatnonzero(frequency >= LEAST_TEXTS).astype(np.int32)
        features = features[:, buckets]
        # Scaling a feature up penalises it less: telling and uncommon ones earn that.
        idf = np.log(len(texts) / frequency[buckets]) + 0.3
        scale = np.sqrt(_informativeness(features, soft_labels) * idf)
        features = sparse.csr_array(features @ sparse.diags_array(scale))
        fitted = fit_linear(features, soft_labels, penalty)
        weights = fitted.weights * scale[:, None]
        return cls(buckets, weights.astype(np.float32), fitted.bias.astype(np.float32))

    def scaled(self, factor: float) -> "Student":
        return Student(self.buckets, self.weights * float(factor), self.bias * float(factor))

    @cached_property
    def _lookup(self) -> tuple[Ints, Floats]:
        """Each bucket's place among each class's weights. Place 0 is for those not kept."""
        places = np.zeros(2**_BUCKET_BITS, np.int32)
        places[self.buckets] = np.arange(1, len(self.buckets) + 1)
        return places, np.vstack([np.zeros(len(self.bias)), self.weights]).T.copy()

    def logits(self, texts: Sequence[str]) -> Floats:
        places, weights = self._lookup
        logits = np.zeros((len(texts), len(self.bias)))
        # Small chunks stay in the processor's cache.
        for start in range(0, len(texts), _CHUNK):
            buckets, weight, edges = _hashed(texts[start : start + _CHUNK])
            known, rows = places.take(buckets).astype(np.intp), np.flatnonzero(np.diff(edges))
            for column, own in enumerate(weights):
                terms = own.take(known).sum(axis=0) * weight
                logits[start + rows, column] = np.add.reduceat(terms, edges[rows])
        return logits + self.bias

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
        return Stored(arrays={"buckets": self.buckets, "weights": self.weights, "bias": self.bias})

    @classmethod
    def from_stored(cls, stored: Stored) -> "Student":
        return cls(**stored.arrays)


def _informativeness(features: "sparse.csr_array", soft_labels: Floats) -> Floats:
    """How far each feature's presence moves the class prior, as in naive Bayes."""
    mass = (features > 0).astype(float).T @ soft_labels
    prior = normalised(mass.sum(axis=0) + 1e-3)
    lift = np.log(normalised(mass + 2 * prior) / prior)
    spread: Floats = 2 * np.sqrt((lift - (lift @ prior)[:, None]) ** 2 @ prior)
    return spread
