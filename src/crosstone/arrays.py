"""Array types, and the few operations on probabilities that scoring needs without SciPy."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

_threads = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """Thin matrices gain nothing from threads, and with one the result is always the same."""
    limit: AbstractContextManager[object] = _threads().limit(limits=1, user_api="blas")
    return limit


def normalised(weights: Floats) -> Floats:
    """Scale the last axis to sum to one."""
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def softmax(logits: Floats) -> Floats:
    return normalised(np.exp(logits - logits.max(axis=-1, keepdims=True)))


def unit_length(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
