"""The ASM paper's protocol on amazon5, and how much of it to run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from crosstone.arrays import Floats
from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample
from crosstone.methods.task import Task, as_texts, make_task

DOMAINS = ("books", "dvd", "electronics", "kitchen", "video")
WITH_UNLABELLED = ("books", "kitchen")
CLASSES = ("negative", "positive")
LABEL_COUNTS = (10, 20, 30, 40, 50)
ENDS = (10, 50)

#: One run's accuracies in percent, by method and then by `key(target, labels)`.
Accuracies: TypeAlias = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Budget:
    """How much of the protocol a method gets. `reviews` of None is the whole test set."""

    runs: int
    reviews: int | None
    label_counts: tuple[int, ...] = LABEL_COUNTS
    targets: tuple[str, ...] = DOMAINS

    def folds(self) -> Iterator[tuple[str, int]]:
        return ((target, count) for target in self.targets for count in self.label_counts)


@dataclass(frozen=True)
class Plan:
    static: Budget
    contextual: Budget
    adapter: Budget
    bert: Budget
    setfit: Budget
    bert_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    bert_epochs: int = 3
    setfit_steps: int = 10


_SHORT = Plan(
    static=Budget(3, None),
    contextual=Budget(1, 400),
    adapter=Budget(1, 400),
    bert=Budget(1, 200, ENDS, DOMAINS[:1]),
    setfit=Budget(1, 200, ENDS, DOMAINS[:1]),
)
_FULL = Plan(
    static=Budget(10, None),
    contextual=Budget(10, 1000),
    adapter=Budget(10, None),
    bert=Budget(10, None),
    setfit=Budget(10, None),
    bert_model="google-bert/bert-large-uncased",
    bert_epochs=10,
    setfit_steps=400,
)
_ONE_FOLD = Budget(1, 50, (10,), DOMAINS[:1])
_QUICK = Plan(
    Budget(1, 400, ENDS), Budget(1, 50, (10,)), _ONE_FOLD, _ONE_FOLD, _ONE_FOLD, setfit_steps=2
)


def plan_of(bench: Bench) -> Plan:
    """CROSSTONE_BENCH_FULL=1 asks for the paper's ten runs and its BERT-Large."""
    return _QUICK if bench.quick else _FULL if os.environ.get("CROSSTONE_BENCH_FULL") else _SHORT


def key(target: str, label_count: int) -> str:
    return f"{target}/{label_count}"


class Data:
    """Every domain's reviews. A target's labels leave this class only as an accuracy."""

    def __init__(self, bench: Bench, reviews: int | None) -> None:
        self._rows = {name: bench.load(f"amazon5/{name}") for name in DOMAINS}
        tests = {
            name: rows if reviews is None else distinct_sample(rows, reviews)
            for name, rows in self._rows.items()
        }
        self._answers = {
            name: np.array([CLASSES.index(row["label"]) for row in rows])
            for name, rows in tests.items()
        }
        self.tests = {name: _texts(rows) for name, rows in tests.items()}
        self.unlabelled = dict(self.tests)
        for name in WITH_UNLABELLED if reviews is None else ():
            self.unlabelled[name] = self.tests[name] + _texts(
                bench.load(f"amazon5/{name}.unlabelled")
            )

    def sources(self, target: str, label_count: int, run: int) -> Task:
        """Half of each class from every other domain. More labels add to those of fewer."""
        rows, domains = [], []
        for number, name in enumerate(DOMAINS):
            generator = np.random.default_rng([run, number])
            for label in CLASSES if name != target else ():
                own = [row for row in self._rows[name] if row["label"] == label]
                rows += [own[i] for i in generator.permutation(len(own))[: label_count // 2]]
                domains += [name] * (label_count // 2)
        return make_task([row["text"] for row in rows], [row["label"] for row in rows], domains)

    def accuracy(self, target: str, probabilities: Floats) -> float:
        """For probabilities of `CLASSES`. A review that was not scored counts as wrong."""
        right = probabilities.argmax(axis=1) == self._answers[target]
        return float(100 * np.mean(right & ~np.isnan(probabilities[:, 0])))


def _texts(rows: list[Row]) -> list[str]:
    return as_texts([row["text"] for row in rows])
