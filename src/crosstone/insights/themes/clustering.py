"""Tight groups among unit-length vectors. No step is random, and a vector may join none."""

import numpy as np
from scipy.sparse import csr_array

from crosstone.arrays import Floats, Ints
from crosstone.encoders.bags import counted

NONE = -1
# The least cosine between a vector and the others in its group.
_NEAR = 0.3

# Far more groups than there are themes, so that a small, sharp one is not swallowed at the start.
_GROUPS_PER_ROOT = 1.8
_MOST_IN_TREE = 3_000
_SAME = 0.64
# Groups of near-identical answers are kept apart no more than groups this tight.
_TIGHT = 0.45
_ROUNDS, _STEPS = 3, 3


def cluster(vectors: Floats, writers: Ints, least: int) -> Ints:
    """Each vector's group, or NONE. A group has `least` writers or more."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    labels = np.full(len(vectors), NONE)
    if len(vectors) < least:
        return labels
    first = vectors[:_MOST_IN_TREE]
    distances = np.sqrt(np.maximum(2 - 2 * squareform(first @ first.T, checks=False), 0))
    count = min(int(_GROUPS_PER_ROOT * len(first) ** 0.5), len(first) // 2)
    labels[: len(first)] = fcluster(linkage(distances, "ward"), count, "maxclust")
    written = Written(vectors, writers)
    for _ in range(_ROUNDS):
        labels = _merged(vectors, _reassigned(written, labels))
        labels = _without_small(labels, writers, least)
    return _without_small(_reassigned(written, labels), writers, least)


def _members(labels: Ints) -> Floats:
    """A column of zeros and ones for each group."""
    return np.asarray(labels[:, None] == np.unique(labels[labels != NONE]), np.float32)


class Written:
    """Vectors with their writers."""

    def __init__(self, vectors: Floats, writers: Ints) -> None:
        self._vectors, order = vectors, np.argsort(writers, kind="stable")
        self._by_writer = counted(order, np.bincount(writers), len(writers))
        own = np.split(order, np.flatnonzero(np.diff(writers[order])) + 1)
        cosines = np.concatenate([(vectors[rows] @ vectors[rows].T).ravel() for rows in own])
        pairs = (
            np.concatenate([rows.repeat(len(rows)) for rows in own]),
            np.concatenate([rows for rows in own for _ in rows]),
        )
        #: The cosines between vectors of one writer.
        self._likeness = csr_array((cosines, pairs))

    def cosines_with_others(self, inside: Floats) -> Floats:
        """Each vector's cosine with each group, without what its own writer adds to the group."""
        sums = csr_array(inside.T) @ self._vectors
        dots, own_dots = self._vectors @ sums.T, self._likeness @ inside
        by_own = self._by_writer.T @ (self._by_writer @ (inside * (own_dots - 2 * dots)))
        lengths = (sums**2).sum(axis=1) + by_own
        return np.asarray((dots - own_dots) / np.sqrt(np.maximum(lengths, 1e-6)))


def _reassigned(written: Written, labels: Ints) -> Ints:
    """k-means, in which neither noise nor one long review can hold a group together."""
    for _ in range(_STEPS):
        inside = _members(labels)
        if not inside.size:
            break
        cosines = written.cosines_with_others(inside)
        labels = np.where(cosines.max(axis=1) >= _NEAR, cosines.argmax(axis=1), NONE)
    return labels


def _merged(vectors: Floats, labels: Ints) -> Ints:
    """Join groups whose true centres are as close as `_SAME`, the closest first.

    The mean of a few vectors is noisy, so the cosine is estimated from pairs of members.
    """
    inside = _members(labels)
    sums, sizes = csr_array(inside.T) @ vectors, inside.sum(axis=0)
    owners = np.arange(len(sizes))
    while len(sizes):
        dots, counts = sums @ sums.T, np.maximum(sizes, 1)
        pairs = counts * (counts - 1)
        within = np.where(pairs > 0, (dots.diagonal() - counts) / np.maximum(pairs, 1), 1)
        scales = counts * np.sqrt(within.clip(_NEAR**2, _TIGHT))
        likeness = np.triu(dots / np.outer(scales, scales), 1)
        if likeness.max() < _SAME:
            return np.where(labels == NONE, NONE, owners[inside.argmax(axis=1)])
        kept, gone = np.unravel_index(likeness.argmax(), likeness.shape)
        owners[owners == gone] = kept
        for totals in (sums, sizes):
            totals[kept], totals[gone] = totals[kept] + totals[gone], 0
    return labels


def _without_small(labels: Ints, writers: Ints, least: int) -> Ints:
    groups, sizes = np.unique(np.unique([labels, writers], axis=1)[0], return_counts=True)
    return np.where(np.isin(labels, groups[sizes >= least]), labels, NONE)
