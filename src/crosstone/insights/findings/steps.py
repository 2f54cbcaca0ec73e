"""Steps in a share along an ordered row of bins, such as months or versions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.measures import Row

FEWEST_PER_SIDE = 12
#: The columns that give a share before and after.
FIGURES = {
    **dict.fromkeys(("before", "after"), pl.Float64),
    **dict.fromkeys(("count_before", "reviews_before", "count_after", "reviews_after"), pl.Int64),
}


@dataclass(frozen=True)
class Step:
    """A share that differs between the bins from `start` to `split` and those from there to `stop`.

    `sizes` and `counts` are the reviews and the events on each side.
    """

    start: int
    split: int
    stop: int
    sizes: Ints
    counts: Ints

    def sides(self, bins: Ints) -> Ints:
        """For each review's bin, 0 if it comes before the step, 1 if after, and otherwise -1."""
        return np.where((bins >= self.start) & (bins < self.stop), bins >= self.split, -1)


@dataclass(frozen=True)
class Series:
    """Reviews and events in each bin."""

    sizes: Ints
    counts: Ints
    fewest_per_side: int = FEWEST_PER_SIDE

    def __getitem__(self, bins: slice) -> "Series":
        return Series(self.sizes[bins], self.counts[bins], self.fewest_per_side)

    @property
    def testable(self) -> bool:
        return bool(self.counts.sum() >= noise.FEWEST_EVENTS)

    def steps(self, level: float) -> Iterator[Step]:
        """The steps that exceed noise, in order."""
        if not self.testable or not (splits := self._splits(level)):
            return
        used = np.flatnonzero(self.sizes).tolist()
        for (start, split), (_, stop) in pairwise(pairwise([used[0], *splits, used[-1] + 1])):
            sizes, counts = (
                np.add.reduceat(values[:stop], [start, split])
                for values in (self.sizes, self.counts)
            )
            yield Step(start, split, stop, sizes, counts)

    def _splits(self, level: float) -> list[int]:
        """Split again on both sides, so that a rise that has since ended is seen to have ended."""
        split = noise.real_split(self.sizes, self.counts, level, self.fewest_per_side)
        if split is None:
            return []
        earlier, later = self[:split]._splits(level), self[split:]._splits(level)
        return [*earlier, split, *(split + offset for offset in later)]


def figures(sizes: Ints, counts: Ints) -> Row:
    """The columns of `FIGURES`, from the reviews and the events on two sides."""
    values = [*(counts / sizes).tolist(), *np.column_stack([counts, sizes]).ravel().tolist()]
    return dict(zip(FIGURES, values, strict=True))


def direction(sizes: Ints, counts: Ints, *, from_nothing: bool = False) -> str:
    """A rise or a fall. If `from_nothing`, it is new or gone where one side has no event."""
    if from_nothing and not counts.all():
        return "new" if counts[1] else "gone"
    return "rise" if counts[1] / sizes[1] > counts[0] / sizes[0] else "fall"
