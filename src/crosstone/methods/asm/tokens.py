"""Reviews as bags of vectors: static ones for words, or contextual ones for an encoder's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np

from crosstone.arrays import Floats
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.word_vectors import WordVectors
from crosstone.methods.asm.words import Counts, count_columns, documents
from crosstone.storage import Stored


@dataclass(frozen=True)
class Tokens:
    """Review i uses row j of `vectors` `counts[i, j]` times. Attention ignores word order."""

    counts: Counts
    vectors: Floats

    def __len__(self) -> int:
        return int(self.counts.shape[0])


class Reader(Protocol):
    #: The unlabelled reviews that a group takes from each domain, by default.
    top: int
    #: The most reviews of one kind to hold in training, and characters to read at once in scoring.
    most_reviews: int
    chunk: int

    def spell(self, texts: Sequence[str]) -> tuple[list[list[str]], list[list[int]], Floats]:
        """Each text's tokens, the row of each token, and the vectors in those rows."""

    def to_stored(self) -> Stored: ...


def read(reader: Reader, texts: Sequence[str]) -> Tokens:
    _, rows, vectors = reader.spell(texts)
    return Tokens(count_columns(rows, len(vectors)), vectors)


class StaticReader:
    """A word's vector joins what each table has for it. A word that none knows is left out."""

    top, most_reviews, chunk = 200, 50_000, 5_000_000

    def __init__(self, tables: Sequence[WordVectors]) -> None:
        self.tables = tables

    def lookup(self, words: Sequence[str]) -> Floats:
        return np.hstack([table.lookup(words) for table in self.tables])

    def spell(self, texts: Sequence[str]) -> tuple[list[list[str]], list[list[int]], Floats]:
        reviews = documents(texts)
        # Sorted, so that a review's words are summed in the same order in any batch.
        words = sorted(set(chain.from_iterable(reviews)))
        vectors = self.lookup(words)
        row_of = {words[row]: row for row in np.flatnonzero(vectors.any(axis=1)).tolist()}
        known = [[word for word in review if word in row_of] for review in reviews]
        return known, [[row_of[word] for word in review] for review in known], vectors

    def to_stored(self) -> Stored:
        return Stored(parts={str(i): table.to_stored() for i, table in enumerate(self.tables)})


class ContextualReader:
    """Every occurrence of a token has a vector of its own."""

    # A review's vectors take some 300 kB.
    top, most_reviews, chunk = 20, 1_500, 200_000

    def __init__(self, encoder: FrozenEncoder) -> None:
        self.encoder = encoder

    def spell(self, texts: Sequence[str]) -> tuple[list[list[str]], list[list[int]], Floats]:
        tokens, vectors = zip(*self.encoder.encode_tokens(texts), strict=True)
        ends = np.cumsum([len(own) for own in tokens])
        rows = [list(range(end - len(own), end)) for own, end in zip(tokens, ends, strict=True)]
        return list(tokens), rows, np.concatenate(vectors)

    def to_stored(self) -> Stored:
        return Stored(parts={"encoder": self.encoder.to_stored()})


def reader_from_stored(stored: Stored) -> Reader:
    if "encoder" in stored.parts:
        return ContextualReader(FrozenEncoder.from_stored(stored.parts["encoder"]))
    return StaticReader([WordVectors.from_stored(part) for part in stored.parts.values()])
