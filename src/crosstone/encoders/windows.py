"""Long texts as windows of tokens, so that all of a review is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.encoders.engines import TokenIds


@dataclass(frozen=True)
class Windows:
    """A vector for each window. A text's windows are adjacent, and every text has one."""

    vectors: Floats
    owners: Ints
    lengths: Ints

    def pooled(self, weights: Floats | None = None) -> Floats:
        """The mean over each text's windows, by their lengths times `weights`."""
        weight = np.maximum(self.lengths, 1) * (1.0 if weights is None else weights)
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        share = (weight / np.bincount(self.owners, weight)[self.owners]).astype(np.float32)
        mean: Floats = np.add.reduceat(self.vectors * share[:, None], starts)
        return mean


def cut(texts: Sequence[TokenIds], size: int) -> tuple[list[TokenIds], Ints]:
    """Nearly equal windows of at most `size` tokens, and the text that each came from."""
    windows: list[TokenIds] = []
    counts = [max(1, -(-len(ids) // size)) for ids in texts]
    for ids, count in zip(texts, counts, strict=True):
        edges = [len(ids) * i // count for i in range(count + 1)]
        windows += [ids[start:end] for start, end in pairwise(edges)]
    return windows, np.repeat(np.arange(len(texts)), counts)
