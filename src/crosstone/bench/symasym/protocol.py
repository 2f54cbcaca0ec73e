"""One domain held out at a time, and how a prediction for it is scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample, without_shared
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.selection import macro_f1
from crosstone.methods.task import as_texts

Scores: TypeAlias = dict[str, float]
#: The scores of each method in one run.
Run: TypeAlias = dict[str, Scores]
#: For each target, a run for each seed.
Results: TypeAlias = dict[str, list[Run]]
Encode: TypeAlias = Callable[[Sequence[str]], Floats]

CLASSES = ("negative", "positive")
HOTELS = "hotel_sentences"
DOMAINS = {
    HOTELS: ("tripadvisor", "airbnb", "mixed_sites"),
    "memd": ("books", "clothing", "hotel", "laptop", "restaurant"),
}
FULL = "symasym"
METHODS = (
    *("source-only", "single-source", "pooled", "pooled-alignment", "dann"),
    *("symasym-published", "pooled-shares", FULL),
)
ABLATIONS: dict[str, dict[str, Any]] = {
    "without aspect": {"aspect_weight": 0},
    "without alignment": {"alignment_weight": 0},
    "without contrastive": {"contrastive_weight": 0},
    "without asymmetry": {"implicit_weight": 1, "direction_weight": 0},
}
_QUICK_ROWS = 600


def seeds(bench: Bench) -> range:
    return range(2 if bench.quick else 5)


def load(bench: Bench, name: str, most: int | None = None) -> list[Row]:
    """Distinct positive and negative rows, each with its `domain`."""
    polar = (row | {"domain": name} for row in bench.load(name) if row["label"] in CLASSES)
    return distinct_sample(polar, _QUICK_ROWS if bench.quick else most)


def texts_of(rows: Sequence[Row]) -> list[str]:
    return as_texts(row["text"] for row in rows)


def labels_of(rows: Sequence[Row]) -> Ints:
    return np.array([CLASSES.index(row["label"]) for row in rows])


def implicit_of(rows: Sequence[Row]) -> list[bool | None]:
    return [row["expression"] == "implicit" if row["expression"] else None for row in rows]


def scored(target: Sequence[Row], predicted: Ints) -> Scores:
    """Accuracy and macro-F1, and the macro-F1 of each kind of sentence that is annotated."""
    truth = labels_of(target)
    scores = {"accuracy": float((truth == predicted).mean()), "f1": macro_f1(truth, predicted)}
    for kind in ("explicit", "implicit"):
        if (chosen := np.array([row["expression"] == kind for row in target])).any():
            scores[kind] = macro_f1(truth[chosen], predicted[chosen])
    return {name: 100 * value for name, value in scores.items()}


@dataclass(frozen=True)
class Split:
    sources: list[Row]
    target: list[Row]

    @classmethod
    def holding_out(cls, bench: Bench, data: str, target: str) -> "Split":
        """The sources lose every text that the target also has."""
        domains = {name: load(bench, f"{data}/{name}") for name in DOMAINS[data]}
        held_out = domains.pop(target)
        sources = [row for rows in domains.values() for row in rows]
        return cls(without_shared(sources, held_out), held_out)

    def rows(self, encode: Encode) -> Rows:
        """All that a method may see: of the target, nothing but its vectors."""
        return Rows.of(
            encode(texts_of(self.sources)),
            labels_of(self.sources),
            [row["domain"] for row in self.sources],
            encode(texts_of(self.target)),
            len(CLASSES),
            implicit_of(self.sources),
            [row["aspect"] for row in self.sources],
        )
