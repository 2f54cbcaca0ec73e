"""The text of every domain, which ASM and its baselines read without labels."""

from collections.abc import Iterable, Mapping

import numpy as np

from crosstone.arrays import Ints
from crosstone.methods.asm.words import common_words, documents
from crosstone.methods.task import Task

#: In all domains together. Training is bounded in steps, so more would only cost memory.
MOST_REVIEWS = 60_000


class Corpus:
    """Different, clean `texts`. Text i has the words `reviews[i]` and is of `names[domains[i]]`."""

    def __init__(self, by_domain: Mapping[str, Iterable[str]], seed: int) -> None:
        generator = np.random.default_rng(seed)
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

    def rows_of(self, name: str | None) -> Ints:
        """The rows of one domain, or all for None."""
        if name is None:
            return np.arange(len(self.texts))
        return np.flatnonzero(self.domains == self.names.index(name))


def corpus_of(task: Task, seed: int) -> tuple[Corpus, str | None]:
    """All of a task's text, and the name that its target has there, if it has one."""
    by_domain: dict[str, list[str]] = {}
    for text, name in zip(task.texts, task.domains.tolist(), strict=True):
        by_domain.setdefault(name, []).append(text)
    for name, more in task.unlabelled.items():
        by_domain.setdefault(name, []).extend(more)
    if not task.target:
        return Corpus(by_domain, seed), None
    target = "target"
    while target in by_domain:
        target += "'"
    return Corpus(by_domain | {target: task.target}, seed), target
