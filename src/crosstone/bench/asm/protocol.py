"""The ASM paper's protocol on amazon5: the folds, their labels, and the test sets."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample
from crosstone.methods.asm import Corpus, read_corpus
from crosstone.methods.estimator import Estimator

DOMAINS = ("books", "dvd", "electronics", "kitchen", "video")
WITH_UNLABELLED = ("books", "kitchen")
CLASSES = ("negative", "positive")


class Data:
    """Every domain's rows, and `reviews` of them to test on, or all for None."""

    def __init__(self, bench: Bench, reviews: int | None) -> None:
        self.reviews = reviews
        self.rows = {name: bench.load(f"amazon5/{name}") for name in DOMAINS}
        self.tests = {
            name: rows if reviews is None else distinct_sample(rows, reviews)
            for name, rows in self.rows.items()
        }
        self.unlabelled = {name: _texts(rows) for name, rows in self.tests.items()}
        for name in WITH_UNLABELLED if reviews is None else ():
            self.unlabelled[name] += _texts(bench.load(f"amazon5/{name}.unlabelled"))
        #: The folds of a run share its word vectors and topic models, which see no label.
        self.corpus = lru_cache(maxsize=1)(self._corpus)

    def _corpus(self, run: int) -> Corpus:
        return read_corpus(self.unlabelled, random_state=run)


@dataclass(frozen=True)
class Fold:
    """One target, with `label_count` labels from each other domain. `run` is also the seed."""

    data: Data
    target: str
    label_count: int
    run: int

    @property
    def corpus(self) -> Corpus:
        return self.data.corpus(self.run)

    @cached_property
    def tests(self) -> list[str]:
        return _texts(self.data.tests[self.target])

    @cached_property
    def answers(self) -> Ints:
        """The target's labels, as places in `CLASSES`. Only scores and oracles may read them."""
        return np.array([CLASSES.index(row["label"]) for row in self.data.tests[self.target]])

    def sources(self) -> tuple[list[str], list[str], list[str]]:
        """Texts, labels and domains, half of each class. More labels add to those of fewer."""
        rows, domains = [], []
        for number, name in enumerate(DOMAINS):
            generator = np.random.default_rng([self.run, number])
            for label in CLASSES if name != self.target else ():
                own = [row for row in self.data.rows[name] if row["label"] == label]
                rows += [own[i] for i in generator.permutation(len(own))[: self.label_count // 2]]
                domains += [name] * (self.label_count // 2)
        return _texts(rows), [row["label"] for row in rows], domains

    def score(self, estimator: Estimator) -> float:
        """Fit the estimator, and give its accuracy in percent."""
        estimator.fit(*self.sources(), self.tests)
        columns = [list(estimator.classes_).index(name) for name in CLASSES]
        return self.accuracy(estimator.predict_proba(self.tests)[:, columns])

    def accuracy(self, probabilities: Floats) -> float:
        """For probabilities of `CLASSES`. A review that was not scored counts as wrong."""
        right = probabilities.argmax(axis=1) == self.answers
        return float(100 * np.mean(right & ~np.isnan(probabilities[:, 0])))


def _texts(rows: list[Row]) -> list[str]:
    return [row["text"] for row in rows]
