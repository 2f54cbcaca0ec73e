"""Many short windows laid into a few full rows, so that training wastes little on padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Ints
from crosstone.encoders.engines import TokenIds


@dataclass(frozen=True)
class Packed:
    """Each array but `places` is (row, token)."""

    ids: Ints
    #: A token's position in its own window.
    positions: Ints
    #: The number of a token's window, or -1 for padding.
    windows: Ints
    #: Where the windows' tokens lie, in their order, once the rows are joined.
    places: Ints


def pack(windows: Sequence[TokenIds], row_tokens: int) -> Packed:
    """Longest first, each window goes into the first row that has room."""
    lengths = [len(window) for window in windows]
    used: list[int] = []
    starts = [0] * len(windows)
    for index in sorted(range(len(windows)), key=lambda i: -lengths[i]):
        row = next((r for r, n in enumerate(used) if n + lengths[index] <= row_tokens), len(used))
        used += [0] * (row == len(used))
        starts[index] = row * row_tokens + used[row]
        used[row] += lengths[index]
    within = np.concatenate([np.arange(length) for length in lengths])
    places = np.repeat(starts, lengths) + within
    ids, positions, numbers = packed = np.zeros((3, len(used), row_tokens), np.int64)
    numbers.fill(-1)
    owners = np.repeat(np.arange(len(windows)), lengths)
    packed.reshape(3, -1)[:, places] = np.concatenate(windows), within, owners
    return Packed(ids, positions, numbers, places)
