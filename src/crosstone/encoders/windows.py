"""Long texts as windows of tokens, so that a verdict counts wherever it stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Floats, Ints
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.selection import most_telling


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


def cut_at_most(
    texts: Sequence[TokenIds], size: int, most: int, tokenizer: Tokenizer
) -> tuple[list[TokenIds], Ints]:
    """As `cut`, but a text with more than `most` windows keeps only the most telling."""
    windows, owners = cut(texts, size)
    is_kept = np.ones(len(windows), bool)
    for owner in np.flatnonzero(np.bincount(owners) > most):
        start, end = np.searchsorted(owners, [owner, owner + 1])
        passages = tokenizer.decode_batch(windows[start:end])
        is_kept[start:end] = False
        is_kept[start + most_telling(passages, [1] * len(passages), most)] = True
    return list(compress(windows, is_kept)), owners[is_kept]
