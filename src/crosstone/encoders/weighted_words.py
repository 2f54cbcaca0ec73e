"""A text as the TF-IDF-weighted mean of its words' vectors (SymAsym's equations 1 to 4)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.encoders.word_vectors import WordVectors, split_words
from crosstone.storage import Stored

#: A token in fewer distinct texts than this leaves no trace in a saved model.
LEAST_TEXTS = 20

# No negator, contrast word, intensifier or modal is here: they all carry sentiment.
STOP_WORDS = frozenset(
    """a about am an and are as at be been being by did do does for from had has have he her here
    him his i i'm i've in into is it it's its me my of on or our she that the their them there these
    they this those to us was we were what when where which who with you your""".split()  # noqa: SIM905
)


def text_counts(texts: Iterable[Sequence[int]], size: int) -> Ints:
    """For each of `size` tokens, the number of texts that contain it."""
    tokens = [token for text in texts for token in set(text)]
    return np.bincount(np.array(tokens, np.int64), minlength=size)


@dataclass(frozen=True)
class WeightedWords:
    """`idf` has a value for each row of the word vectors."""

    words: WordVectors
    idf: Floats

    @classmethod
    def fit(cls, words: WordVectors, texts: Sequence[str]) -> "WeightedWords":
        distinct = list(set(texts))
        counts = text_counts(_tokens(words, distinct), len(words.matrix))
        idf = np.log1p(len(distinct) / np.maximum(counts, LEAST_TEXTS - 1))
        return cls(words, idf.astype(np.float32))

    def encode(self, texts: Sequence[str]) -> Floats:
        """Zeros for a text without a known word."""
        vectors = np.zeros((len(texts), self.words.matrix.shape[1]), np.float32)
        for vector, tokens in zip(vectors, _tokens(self.words, texts), strict=True):
            if tokens:
                rows, counts = np.unique(tokens, return_counts=True)
                weights = np.log1p(counts) * self.idf[rows]
                vector[:] = weights @ self.words.matrix[rows] / weights.sum()
        return vectors

    def to_stored(self) -> Stored:
        return Stored(arrays={"idf": self.idf}, parts={"words": self.words.to_stored()})

    @classmethod
    def from_stored(cls, stored: Stored) -> "WeightedWords":
        return cls(WordVectors.from_stored(stored.parts["words"]), stored.arrays["idf"])


def _tokens(vectors: WordVectors, texts: Sequence[str]) -> list[list[int]]:
    kept = [[word for word in split_words(text) if word not in STOP_WORDS] for text in texts]
    distinct = list({word for words in kept for word in words})
    rows_of = dict(zip(distinct, vectors.rows(distinct), strict=True))
    return [[row for word in words for row in rows_of[word]] for words in kept]
