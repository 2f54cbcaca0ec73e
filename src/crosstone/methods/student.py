"""A linear model over hashed words and word pairs, distilled from a slower model's answers."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.linear import fit_linear
from crosstone.reviews.words import MIX, split_words
from crosstone.storage import Stored

# A feature found in fewer texts is dropped: it teaches little, and it may be somebody's name.
LEAST_TEXTS = 5

# Saved students depend on everything from here to `_features`: a change needs a new format.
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


def _features(texts: Sequence[str]) -> sparse.csr_array:
    """A sparse row for each text, over buckets. A bucket may repeat within a row."""
    words = split_words(texts)
    counts = words.counts
    position = np.arange(len(words.keys)) - np.repeat(words.edges[:-1], counts)
    hashes = words.keys * MIX
    hashes ^= hashes >> np.uint64(29)

    negated = np.zeros(len(hashes) + _NEGATION_REACH, np.uint64)
    negators = np.flatnonzero(np.isin(words.keys, _NEGATORS, kind="sort"))
    after = np.append(position, [0] * _NEGATION_REACH)
    for distance in range(1, _NEGATION_REACH + 1):
        reached = negators + distance
        negated[reached[after[reached] >= distance]] = 1

    pairs = np.empty((len(hashes), 2), np.uint64)
    pairs[:, 0] = hashes + negated[: len(hashes)]
    pairs[:, 1] = hashes * np.uint64(3) + np.roll(hashes, 1) * (position > 0)
    pairs *= MIX
    pairs >>= np.uint64(64 - _BUCKET_BITS)

    # A review's title and its last words weigh more.
    fading = np.exp(-np.arange(counts.max() + 1) / 10)
    weight = 1 + 2 * fading[position] + 0.5 * fading[np.repeat(counts, counts) - position]
    weight *= np.repeat(1 / np.sqrt(counts + 10), counts)
    entries = (np.repeat(weight, 2), pairs.ravel().astype(np.int32), 2 * words.edges.astype("i4"))
    return sparse.csr_array(entries, shape=(len(texts), 2**_BUCKET_BITS))


class Student:
    """Holds bucket numbers and their weights, and no word."""

    def __init__(self, buckets: Ints, weights: Floats, bias: Floats) -> None:
        self.buckets, self.weights, self.bias = buckets, weights, bias

    @classmethod
    def fit(cls, texts: Sequence[str], soft_labels: Floats, penalty: float) -> "Student":
        """Learn the `soft_labels` of clean, distinct `texts`."""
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
        """Each bucket's row of weights. Row 0 is zero, for buckets that weren't kept."""
        rows = np.zeros(2**_BUCKET_BITS, np.int32)
        rows[self.buckets] = np.arange(1, len(self.buckets) + 1)
        return rows, np.vstack([np.zeros(len(self.bias)), self.weights])

    def logits(self, texts: Sequence[str]) -> Floats:
        rows, weights = self._lookup
        logits = np.empty((len(texts), len(self.bias)))
        # Small chunks stay in the processor's cache.
        for start in range(0, len(texts), _CHUNK):
            hashed = _features(texts[start : start + _CHUNK])
            entries = (hashed.data, rows[hashed.indices], hashed.indptr)
            known = sparse.csr_array(entries, shape=(hashed.shape[0], len(weights)))
            logits[start : start + _CHUNK] = known @ weights + self.bias
        return logits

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


def _informativeness(features: sparse.csr_array, soft_labels: Floats) -> Floats:
    """How far each feature's presence moves the class prior, as in naive Bayes."""
    mass = (features > 0).astype(float).T @ soft_labels
    prior = normalised(mass.sum(axis=0) + 1e-3)
    lift = np.log(normalised(mass + 2 * prior) / prior)
    spread: Floats = 2 * np.sqrt((lift - (lift @ prior)[:, None]) ** 2 @ prior)
    return spread
