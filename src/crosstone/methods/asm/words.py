"""Reviews as words and as sparse counts, and the words that are common enough to be saved."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from crosstone.encoders.word_vectors import split_words

Document: TypeAlias = list[str]
#: A `scipy.sparse.csr_array` with a row for each review.
Counts: TypeAlias = Any

#: A saved model may hold a word of the reviews only if this many different ones use it.
LEAST_REVIEWS = 10


def documents(texts: Iterable[str]) -> list[Document]:
    # Interned, a word takes eight bytes wherever it recurs.
    return [list(map(sys.intern, split_words(text))) for text in texts]


def common_words(reviews: Sequence[Document]) -> dict[str, float]:
    """Words that many different reviews use, commonest first, with their document frequencies.

    Copies count once, even where they differ in case, punctuation, numbers or rare words.
    """
    uses = Counter(chain.from_iterable(map(set, reviews)))
    frequent = {word for word, count in uses.items() if count >= LEAST_REVIEWS and _is_word(word)}
    distinct = {tuple(sorted(frequent.intersection(review))) for review in reviews}
    uses = Counter(chain.from_iterable(distinct))
    ranked = sorted(uses, key=lambda word: (-uses[word], word))
    return {word: uses[word] / len(distinct) for word in ranked if uses[word] >= LEAST_REVIEWS}


def _is_word(word: str) -> bool:
    """Longer numbers may be a room, a telephone or an order."""
    return sum(map(str.isdigit, word)) <= 2


def count_columns(reviews: Sequence[Sequence[int]], width: int) -> Counts:
    """How often each review names each column."""
    edges = np.cumsum([0, *map(len, reviews)])
    columns = np.fromiter(chain.from_iterable(reviews), np.int32, edges[-1])
    ones = np.ones(len(columns), np.float32)
    counts = sparse.csr_array((ones, columns, edges), shape=(len(reviews), width))
    counts.sum_duplicates()
    return counts


def count_words(reviews: Sequence[Document], vocabulary: Sequence[str]) -> Counts:
    column = {word: position for position, word in enumerate(vocabulary)}
    known = [[column[word] for word in review if word in column] for review in reviews]
    return count_columns(known, len(vocabulary))
