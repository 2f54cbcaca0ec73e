"""Sparse counts of the words, or tokens, that texts hold."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array


def counted(columns: ArrayLike, lengths: ArrayLike, width: int) -> csr_array:
    """Rows that take so many of the `columns` in turn, each of which counts one.

    They stay in that order, so a row's sums are rounded alike among any other rows.
    """
    edges = np.append(0, np.cumsum(lengths, dtype=np.int64))
    entries = np.ones(edges[-1], np.float32), np.asarray(columns, np.int64), edges
    return csr_array(entries, shape=(len(edges) - 1, width))
