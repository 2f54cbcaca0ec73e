"""Which passages of a very long review a slow model reads, when it can't read them all."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Ints
from crosstone.reviews.verdicts import VERDICTS

_FEELINGS = "love loved hate hated best worst recommend disappointed disappointing never waste"
_OPINION_WORDS = frozenset([*VERDICTS, *_FEELINGS.split()])
_WORD = re.compile(r"[^\W\d_]+")


def most_telling(passages: Sequence[str], costs: Sequence[int] | Ints, budget: int) -> Ints:
    """The positions, in order, of the passages to read within `budget`.

    The first and last are chosen first, then those with words of praise or blame, and then those
    least like the others, which finds a lone verdict in any language.
    """
    words = [set(_WORD.findall(passage.lower())) for passage in passages]
    counts = Counter(word for own in words for word in own)

    def idf(own: set[str]) -> float:
        # Sorted, because a set's order differs between processes, and would change the rounding.
        return sum(sorted(1 / counts[word] for word in own))

    def rank(i: int) -> tuple[bool, float, float]:
        return i in (0, len(words) - 1), idf(words[i] & _OPINION_WORDS), idf(words[i])

    ranked = np.array(sorted(range(len(words)), key=rank, reverse=True))
    return np.sort(ranked[np.cumsum(np.asarray(costs)[ranked]) <= budget])
