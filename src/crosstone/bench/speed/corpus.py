"""The texts that the timing benchmarks adapt on and score, and the models that result."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample, without_shared
from crosstone.bench.speed.processes import run_child, run_command
from crosstone.files import replacing
from crosstone.reviews import write_table

_SETS = {
    "reviews": (
        "amazon5/books amazon5/dvd amazon5/electronics amazon5/kitchen amazon5/video "
        "amazon5/books.unlabelled amazon5/kitchen.unlabelled"
    ),
    "sentences": (
        "memd/books memd/clothing memd/hotel memd/laptop memd/restaurant "
        "oats/coursera oats/food oats/hotel"
    ),
}


@dataclass(frozen=True)
class Corpus:
    """`reviews` or `sentences`. No text that is scored was seen when adapting."""

    bench: Bench
    name: str

    @cached_property
    def _rows(self) -> list[Row]:
        return [row for name in _SETS[self.name].split() for row in self.bench.load(name)]

    @cached_property
    def unseen(self) -> list[Row]:
        polar = (row for row in self._rows if row["label"] in ("positive", "negative"))
        return distinct_sample(polar, 1_000 if self.bench.quick else 10_000)

    @cached_property
    def seen(self) -> list[Row]:
        return distinct_sample(without_shared(self._rows, self.unseen), 2 * len(self.unseen))

    def texts(self) -> Iterator[str]:
        """The unseen texts, and then without end the start of one joined to the end of another."""
        real = [row["text"] for row in self.unseen]
        yield from real
        halves = [_halves(text) for text in real]
        generator, taken = random.Random(0), set(map(hash, real))
        while True:
            text = f"{generator.choice(halves)[0]} {generator.choice(halves)[1]}"
            if hash(text) not in taken:
                taken.add(hash(text))
                yield text

    def path(self, name: str) -> Path:
        folder = "work-quick" if self.bench.quick else "work"
        return self.bench.out / folder / f"{self.name}-{name}"

    def file(self, rows: int, suffix: str = ".csv") -> Path:
        """A table of the first `rows` texts."""
        return self._written(f"{rows}{suffix}", islice(self.texts(), rows))

    def seen_file(self, suffix: str) -> Path:
        return self._written(f"seen{suffix}", (row["text"] for row in self.seen))

    def _written(self, name: str, texts: Iterator[str]) -> Path:
        if not self.path(name).exists():
            with replacing(self.path(name)) as draft:
                write_table(pl.DataFrame({"text": list(texts)}), draft)
        return self.path(name)

    def adaptation(self, effort: str) -> dict[str, Any]:
        """What adapting a model cost."""
        texts, out = self.seen_file(".jsonl"), self.path(effort)
        return self.bench.cell(
            f"speed {self.name} {effort} adapt",
            lambda: run_child("adapt", texts=texts, effort=effort, out=out),
        )

    def model(self, effort: str) -> Path:
        self.adaptation(effort)
        return self.path(effort)

    def pipeline_batch_size(self) -> int:
        texts = self.file(len(self.unseen), ".jsonl")
        tuned = self.bench.cell(
            f"speed {self.name} pipeline batch size",
            lambda: run_child("tune_pipeline", texts=texts, rows=64, batch_sizes=[1, 4, 8, 32]),
        )
        return int(tuned["batch_size"])

    def by_command(self, effort: str, rows: int) -> dict[str, Any]:
        """What `crosstone predict` cost."""
        model, out = self.model(effort), self.path("scored.csv")
        cost = self.bench.cell(
            f"speed {self.name} {effort} command {rows}",
            lambda: run_command("predict", model, self.file(rows), "--out", out),
        )
        out.unlink(missing_ok=True)
        return cost


def _halves(text: str) -> tuple[str, str]:
    """Cut between sentences, or between words if there is one sentence."""
    pieces = re.split(r"(?<=[.!?])\s+", text)
    pieces = pieces if pieces[1:] else text.split()
    return " ".join(pieces[: len(pieces) // 2]), " ".join(pieces[len(pieces) // 2 :])
