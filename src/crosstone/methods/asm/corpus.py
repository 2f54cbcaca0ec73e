"""The text of every domain, which ASM and its baselines read without labels."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self, TypeVar, cast

import numpy as np

from crosstone.arrays import Ints
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.words import Counts, common_words, count_words, documents
from crosstone.methods.estimator import RandomState, seed_of
from crosstone.methods.task import Task, Texts, as_texts

#: In all domains together. Training is bounded in steps, so more would only cost memory.
MOST_REVIEWS = 60_000

Derived = TypeVar("Derived")


class Corpus:
    """Different, clean `texts`. Text i has the words `reviews[i]` and is of `names[domains[i]]`."""

    def __init__(self, by_domain: Mapping[str, Iterable[str]], seed: int) -> None:
        generator = np.random.default_rng(seed)
        self.seed = seed
        self.names: list[str] = []
        self.texts: list[str] = []
        sizes = []
        for name, given in by_domain.items():
            distinct = [text for text in dict.fromkeys(given) if text]
            sample = generator.permutation(len(distinct))[: MOST_REVIEWS // len(by_domain)]
            if distinct:
                self.names.append(name)
                self.texts += [distinct[row] for row in np.sort(sample)]
                sizes.append(len(sample))
        self.domains = np.repeat(np.arange(len(sizes)), sizes)
        self.reviews = documents(self.texts)
        self.common = common_words(self.reviews)
        self._derived: dict[Hashable, object] = {}

    def rows_of(self, name: str) -> Ints:
        return np.flatnonzero(self.domains == self.names.index(name))

    def rows_among(self, texts: Iterable[str]) -> Ints:
        wanted = set(texts)
        return np.flatnonzero([text in wanted for text in self.texts])

    def counts(self, words: Sequence[str]) -> Counts:
        """How often each review uses each of `words`, which are all `common` ones."""
        column = {word: position for position, word in enumerate(self.common)}
        return self._common_counts[:, [column[word] for word in words]].sorted_indices()

    def cached(self, key: Hashable, derive: Callable[[], Derived]) -> Derived:
        """What `derive` makes of the text alone, which later fits with that `key` reuse."""
        if key not in self._derived:
            self._derived[key] = derive()
        return cast(Derived, self._derived[key])

    @cached_property
    def _common_counts(self) -> Counts:
        return count_words(self.reviews, list(self.common))

    def __sklearn_clone__(self) -> Self:
        """The clones of an estimator share its corpus, or each would train its own topics."""
        return self


def read_corpus(texts: Mapping[str, Texts], *, random_state: RandomState = 0) -> Corpus:
    """Read the unlabelled text of every domain once, for many fits of ASM, BO or MoE.

    The corpus keeps the word vectors and topic models that a fit trains on it, and later fits
    with the same settings start from them.

    Parameters
    ----------
    texts : dict of lists of str
        The reviews of each domain, including every target.
    random_state : int, numpy.random.Generator or None
        The seed of those word vectors and topic models.

    Returns
    -------
    Corpus
        For an estimator's `corpus` parameter.
    """
    if not isinstance(texts, Mapping):
        raise CrosstoneError('`texts` maps each domain to its reviews: pass {"hotels": reviews}.')
    by_domain = {name: as_texts(own, f"texts[{name!r}]") for name, own in texts.items()}
    return Corpus(by_domain, seed_of(random_state, drawn=True))


def corpus_of(task: Task, given: Corpus | None, seed: int) -> Corpus:
    """The estimator's `corpus` parameter if that is `given`, or else all of the task's text."""
    if given is not None:
        _check_covers(given, task)
        return given
    by_domain: dict[str, list[str]] = {}
    for text, name in zip(task.texts, task.domains.tolist(), strict=True):
        by_domain.setdefault(name, []).append(text)
    for name, more in task.unlabelled.items():
        by_domain.setdefault(name, []).extend(more)
    if task.target:
        target = "target"
        while target in by_domain:
            target += "'"
        by_domain[target] = task.target
    return Corpus(by_domain, seed)


def _check_covers(corpus: object, task: Task) -> None:
    if not isinstance(corpus, Corpus) or not corpus.texts:
        raise CrosstoneError("`corpus` must be what `read_corpus` makes of at least one review.")
    if any(task.unlabelled.values()):
        raise CrosstoneError(
            "With a `corpus`, `fit` reads no other unlabelled text. Give that text to "
            "`read_corpus`, and leave out `unlabelled` and the rows that have no label."
        )
    if task.target and not len(corpus.rows_among(task.target)):
        raise CrosstoneError(
            "The `corpus` has none of the target's reviews. Give them to `read_corpus` too."
        )
