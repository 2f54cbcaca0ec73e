"""Many ranges of one flat array, worked on together rather than in a loop.

What a method says of a span depends on that span's values alone, to the last bit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crosstone.arrays import Bools, Floats, Ints

# Running totals are kept in whole numbers of this unit, so that earlier spans can't round them.
_UNIT = 2.0**-30


@dataclass(frozen=True)
class Spans:
    """Each runs from its start up to its end. A mean, maximum or `argmax` needs none be empty."""

    starts: Ints
    ends: Ints

    @classmethod
    def between(cls, edges: Ints) -> "Spans":
        return cls(edges[:-1], edges[1:])

    @classmethod
    def end_to_end(cls, lengths: Ints) -> "Spans":
        return cls.between(np.append(0, lengths.cumsum(dtype=np.intp)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Ints | Bools | slice) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen])

    def pairs(self) -> "zip[tuple[int, int]]":
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    @cached_property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @cached_property
    def positions(self) -> Ints:
        """Those of the first span, then those of the second, and so on."""
        return np.arange(self.lengths.sum()) + np.repeat(self.starts - self._offsets, self.lengths)

    @cached_property
    def owners(self) -> Ints:
        """The span of each of `positions`."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def _offsets(self) -> Ints:
        """Where each span begins among `positions`."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def holding(self, positions: Ints) -> Ints:
        """The span that each position lies in, where spans are in order and don't overlap."""
        return np.searchsorted(self.ends, positions, side="right")

    def any(self, is_true: Bools) -> Bools:
        return np.bincount(self.owners[is_true[self.positions]], minlength=len(self)) > 0

    def mean(self, values: Floats) -> Floats:
        """Of a vector, or of each column of a matrix."""
        if values.ndim > 1:
            return np.array([self.mean(column) for column in values.T]).T
        return np.bincount(self.owners, values[self.positions], len(self)) / self.lengths

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values[self.positions], self._offsets)

    def argmax(self, values: Floats) -> Ints:
        """The first position in each span that has its greatest value."""
        peaks = np.flatnonzero(values[self.positions] == self.max(values)[self.owners])
        return self.positions[peaks[np.searchsorted(peaks, self._offsets)]]

    def runs(self, is_in: Bools) -> "Spans":
        """The unbroken runs of true values, none of which goes beyond its span."""
        kept = is_in[self.positions]
        positions, owners = self.positions[kept], self.owners[kept]
        is_edge = np.ones(len(positions) + 1, bool)
        is_edge[1:-1] = (np.diff(positions) != 1) | (np.diff(owners) != 0)
        return Spans(positions[is_edge[:-1]], positions[is_edge[1:]] + 1)

    def best_stretches(self, values: Floats) -> tuple["Spans", Floats]:
        """In each span, the first stretch with the greatest sum, and that sum. None is empty."""
        steps = np.rint(values[self.positions] / _UNIT).astype(np.int64)
        totals = steps.cumsum() - steps
        before = totals - totals[self._offsets][self.owners]
        # Each span is set below all earlier ones, so that the running minimum starts afresh.
        lowered = before - np.abs(steps).max(initial=0) * self._offsets[self.owners]
        gains = (lowered - np.minimum.accumulate(lowered) + steps) * _UNIT
        lasts = Spans(self._offsets, self._offsets + self.lengths).argmax(gains)
        firsts = Spans(self._offsets, lasts + 1).argmax(-before * _UNIT)
        return Spans(self.positions[firsts], self.positions[lasts] + 1), gains[lasts]
