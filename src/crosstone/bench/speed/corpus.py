"""The texts that the timing benchmarks analyse and score, and how many of each."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample, without_shared
from crosstone.files import replacing
from crosstone.reviews import write_table

Part: TypeAlias = Literal["analysed", "scored", "short"]

_AMAZON = ("books", "dvd", "electronics", "kitchen", "video")
_UNLABELLED = ("books.unlabelled", "kitchen.unlabelled")
_SHORT = "apps/android"


@dataclass(frozen=True)
class Sizes:
    """Numbers of rows. The pipeline labels at most `sampled`, and every stage reads `thorough`."""

    small: int = 400
    analysed: int = 20_000
    scored: int = 10_000
    sampled: int = 1_000
    thorough: int = 2_000
    largest: int = 1_000_000


# Fewer than 2,000 rows would be analysed as a small file, and a second large one would not fit.
QUICK = Sizes(small=50, analysed=2_000, scored=500, sampled=50, thorough=100, largest=2_000)


@dataclass(frozen=True)
class Corpus:
    """Amazon reviews that are `analysed`, others that are `scored`, and `short` reviews of apps.

    Each part is in the order of its texts' hashes, so its first rows are a random sample of it.
    """

    bench: Bench

    @property
    def sizes(self) -> Sizes:
        return QUICK if self.bench.quick else Sizes()

    @cached_property
    def parts(self) -> dict[Part, list[Row]]:
        rows = [row for name in _AMAZON + _UNLABELLED for row in self.bench.load(f"amazon5/{name}")]
        polar = (row for row in rows if row["label"] in ("positive", "negative"))
        scored = distinct_sample(polar, self.sizes.scored)
        return {
            "analysed": distinct_sample(without_shared(rows, scored), self.sizes.analysed),
            "scored": scored,
            "short": distinct_sample(self.bench.load(_SHORT)),
        }

    def texts(self, part: Part) -> Iterator[str]:
        """The real texts, and then without end the start of one joined to the end of another.

        The two have the same label, since a text that is half praise goes to the slowest stage.
        """
        real = [row["text"] for row in self.parts[part]]
        yield from real
        starts, ends = [], defaultdict(list)
        for row in self.parts[part]:
            start, end = _halves(row["text"])
            starts.append((start, row["label"]))
            ends[row["label"]].append(end)
        generator, taken = random.Random(0), set(map(hash, real))
        while True:
            start, label = generator.choice(starts)
            text = f"{start} {generator.choice(ends[label])}"
            if hash(text) not in taken:
                taken.add(hash(text))
                yield text

    def path(self, name: str) -> Path:
        folder = self.bench.out / ("work-quick" if self.bench.quick else "work")
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def file(self, part: Part, rows: int, suffix: str = ".csv") -> Path:
        """A table of the part's first `rows` texts, without their labels."""
        path = self.path(f"{part}-{rows}{suffix}")
        if not path.exists():
            with replacing(path) as draft:
                write_table(pl.DataFrame({"text": list(islice(self.texts(part), rows))}), draft)
        return path


def _halves(text: str) -> tuple[str, str]:
    """Cut between sentences, or between words if there is one sentence."""
    pieces = re.split(r"(?<=[.!?])\s+", text)
    pieces = pieces if pieces[1:] else text.split()
    return " ".join(pieces[: len(pieces) // 2]), " ".join(pieces[len(pieces) // 2 :])
