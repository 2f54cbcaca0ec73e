"""The words that tell a group of statements from the rest of its file."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import polars as pl
from stopwordsiso import stopwords

from crosstone.arrays import Floats
from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.words import UNSPACED, Vocabulary, word_stems, words_of
from crosstone.model.routing import ENGLISH_ROUTE

_MOST, _LEAST_WEIGHT = 4, 0.4
_MOST_STEMS = 1_000
_stop_words = cache(stopwords)


def may_tell(word: str, language: str) -> bool:
    """Whether a word could tell one topic from another."""
    if language in ENGLISH_ROUTE:
        return is_specific(word)
    return len(word) > 1 and word not in _stop_words(language)


def telling_stems(text: str, language: str) -> list[str]:
    """The distinct stems of the words that may tell."""
    told = (_telling(word, language) for word in words_of(text.lower()))
    return list(dict.fromkeys(chain.from_iterable(told)))


@lru_cache(maxsize=50_000)
def _telling(word: str, language: str) -> tuple[str, ...]:
    found = word_stems(word) if may_tell(word, language) else ()
    return tuple(stem for stem in found if not UNSPACED.match(stem) or may_tell(stem, language))


def tf_idf(statements: Sequence[Sequence[str]]) -> Floats:
    """A vector of about unit length for each list of stems, and a shorter one if all are common."""
    counts = Counter(stem for said in statements for stem in said).most_common(_MOST_STEMS)
    columns = {stem: column for column, (stem, count) in enumerate(counts) if count > 1}
    idf = np.log(len(statements) / np.array([count for _, count in counts[: len(columns)]]))
    vectors = np.zeros((len(statements), len(columns)), np.float32)
    for row, said in enumerate(statements):
        held = [columns[stem] for stem in said if stem in columns]
        vectors[row, held] = idf[held]
    floor = 0.5 * np.log(len(statements) / 3 + 1) ** 2
    return np.asarray(vectors / np.sqrt((vectors**2).sum(axis=1, keepdims=True) + floor))


class Usage:
    """Which reviews of a group use each stem. `members` has their `stems`."""

    def __init__(self, members: pl.DataFrame, vocabulary: Vocabulary) -> None:
        self.size = members["record"].n_unique()
        self.users: dict[str, set[int]] = {}
        for record, said in members.select("record", "stems").iter_rows():
            for stem in said:
                self.users.setdefault(stem, set()).add(record)
        lifts = {}
        for stem, users in self.users.items():
            usual = vocabulary.reviews.get(stem, len(users)) / vocabulary.size
            lifts[stem] = math.sqrt(len(users) - 1) * math.log(1 + len(users) / self.size / usual)
        most = max(lifts.values(), default=0)
        #: From 0 to 1: how much more than the file's reviews these use each stem.
        self.weights = {stem: lift / most for stem, lift in lifts.items() if lift}

        written: dict[str, str] = {}
        for word, _ in Counter(words_of(" ".join(members["about"]).lower())).most_common():
            for stem in word_stems(word):
                written.setdefault(stem, word)
        ranked = sorted(self.weights, key=lambda stem: (-self.weights[stem], stem))
        telling = (stem for stem in ranked if self.weights[stem] >= _LEAST_WEIGHT)
        words = (stem if UNSPACED.match(stem) else written[stem] for stem in telling)
        #: The most telling words first, each as it is most often written.
        self.keywords = [word for word in words if vocabulary.is_shared(word)][:_MOST]

    def share(self, *words: str) -> float:
        """The share of the reviews that use any of the words."""
        users = (self.users.get(stem, ()) for word in words for stem in word_stems(word))
        return len(set[int]().union(*users)) / self.size
