"""Labelled rows to learn from: the user's, and the starter set that ships in the package."""

import csv
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Ints
from crosstone.encoders.cache import caching
from crosstone.files import cache_folder
from crosstone.methods.task import Task
from crosstone.reviews import SENTIMENTS, clean_texts

STARTER = "starter set"


@dataclass(frozen=True)
class Sources:
    """Columns of equal length. `labels` index the recipe's classes."""

    texts: NDArray[np.object_]
    labels: Ints
    domains: NDArray[np.object_]
    aspects: NDArray[np.object_]
    implicit: NDArray[np.object_]

    @classmethod
    def of(cls, task: Task, classes: Sequence[str]) -> "Sources":
        """The task's rows that belong to one of `classes`."""
        position = np.array([classes.index(c) if c in classes else -1 for c in task.classes], int)
        others = (np.array(c, object) for c in (task.domains, task.aspects, task.implicit))
        rows = cls(np.array(task.texts, object), position[task.labels], *others)
        return rows[rows.labels >= 0]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Any) -> "Sources":
        return Sources(*(getattr(self, column.name)[rows] for column in fields(self)))

    def __add__(self, other: "Sources") -> "Sources":
        names = [column.name for column in fields(self)]
        return Sources(*(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names))

    def as_domain(self, name: str) -> "Sources":
        return replace(self, domains=np.full(len(self), name, object))


@cache
def starter_set() -> Sources:
    """Model-written, model-labelled texts. The mixed ones have no single class and are left out."""
    rows = []
    for path in sorted((files("crosstone.model") / "starter").iterdir(), key=str):
        if path.name.endswith(".tsv"):
            lines = path.read_text(encoding="utf-8").splitlines()
            table = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows += [row | {"domain": path.name} for row in table if row["label"] in SENTIMENTS]
    return Sources(
        texts=np.array(clean_texts(row["text"] for row in rows), object),
        labels=np.array([SENTIMENTS.index(row["label"]) for row in rows]),
        domains=np.array([row["domain"] for row in rows], object),
        aspects=np.array([row["aspect"] for row in rows], object),
        implicit=np.array([row["implicit"] == "1" for row in rows], object),
    )


def caching_starter() -> AbstractContextManager[None]:
    """The starter set goes through each network once per machine. Users' text never gets here."""
    return caching(cache_folder("starter") / "outputs.sqlite")
