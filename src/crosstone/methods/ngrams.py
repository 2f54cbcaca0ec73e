"""Texts as hashed word n-grams. Saved students depend on every rule here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.reviews.words import MIX, split_words

_BUCKET_BITS = 22
BUCKETS = 2**_BUCKET_BITS
_NEGATORS = split_words(
    [
        "not no never nothing hardly without don't didn't doesn't isn't wasn't won't can't "
        "couldn't wouldn't"
    ]
).keys
# A table in which no two negators share a slot, and every other slot holds no word's key.
_SLOT_SHIFT = np.uint64(64 - 10)
_NEGATOR_AT = np.zeros(2**10, np.uint64)
_NEGATOR_AT[_NEGATORS * MIX >> _SLOT_SHIFT] = _NEGATORS


@dataclass(frozen=True)
class Ngrams:
    """Which features a text has. The defaults are those of students that store none of these."""

    longest: int = 2
    #: So many words after a negator count as other words than they do elsewhere.
    negation_reach: int = 3
    #: A review's title and its last words weigh this much more, fading over so many words.
    opening_weight: float = 2.0
    opening_words: float = 10.0
    closing_weight: float = 0.5
    closing_words: float = 10.0

    def __call__(self, texts: Sequence[str]) -> tuple[Ints, Floats, Ints]:
        """A row of buckets for each length, each word's weight, and the edges of the texts."""
        words = split_words(texts)
        counts = words.counts
        position = np.arange(len(words.keys)) - np.repeat(words.edges[:-1], counts)
        hashes = words.keys * MIX
        negators = np.flatnonzero(_NEGATOR_AT[(hashes >> _SLOT_SHIFT).view("i8")] == words.keys)
        hashes ^= hashes >> np.uint64(29)

        # Each word's features are the n-grams that end with it.
        grams = np.empty((self.longest, len(hashes)), np.uint64)
        grams[0] = hashes
        for length in range(1, self.longest):
            np.multiply(hashes, np.uint64(2 * length + 1), out=grams[length])
            grams[length, 1:] += grams[length - 1, :-1] * (position[1:] > 0)
        distances = np.arange(1, self.negation_reach + 1)
        reached = negators[:, None] + distances
        is_inside = position.take(reached, mode="clip") == position[negators, None] + distances
        grams[0, reached[is_inside]] += np.uint64(1)
        grams *= MIX
        grams >>= np.uint64(64 - _BUCKET_BITS)

        steps = np.arange(counts.max(initial=0) + 1, dtype=np.float32)
        weight = (1 + self.opening_weight * np.exp(-steps / self.opening_words))[position]
        closing = self.closing_weight * np.exp(-steps / self.closing_words)
        weight += closing[np.repeat(counts, counts) - position]
        weight *= np.repeat(1 / np.sqrt(counts + 10, dtype=np.float32), counts)
        return grams.view(np.int64), weight, words.edges
