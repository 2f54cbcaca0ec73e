"""Words as 64-bit keys, found in bulk with numpy.

A key is a word's first eight bytes of UTF-8, lower-cased in ASCII and without apostrophes.
Saved models depend on this rule, which no machine or library version changes.
"""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Ints

#: Multiplying a key by this spreads its bits into the high ones.
MIX = np.uint64(0x9E3779B97F4A7C15)

_KEY_BYTES = 8
_SLOT_BITS = 21
_KEPT = b"\0" + (string.ascii_letters + string.digits).encode() + bytes(range(128, 256))
_FOLD = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(_KEY_BYTES + 1)], np.uint64)


@dataclass(frozen=True)
class Words:
    """The words of text `i` are `keys[edges[i]:edges[i + 1]]`."""

    keys: NDArray[np.uint64]
    edges: Ints

    @property
    def counts(self) -> Ints:
        return np.diff(self.edges)


def split_words(texts: Sequence[str]) -> Words:
    """`texts` are cleaned, so they hold no NUL."""
    joined = b"\0".join([b"", *map(str.encode, texts), b" " * _KEY_BYTES]).translate(_FOLD, b"'")
    data = np.frombuffer(joined, np.uint8)
    in_word = data > ord(" ")
    turns = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
    starts, ends = turns[::2], turns[1::2]
    at_every_byte = np.ndarray(len(data) - _KEY_BYTES + 1, "<u8", joined, strides=(1,))
    keys = at_every_byte[starts] & _MASKS.take(ends - starts, mode="clip")
    return Words(keys, np.searchsorted(starts, np.flatnonzero(data == 0)))


def word_table(*lists: str) -> NDArray[np.uint16]:
    """A hash table without keys, indexed by `slots`, with a bit for each of up to 16 lists."""
    table = np.zeros(2**_SLOT_BITS, np.uint16)
    for bit, listed in enumerate(lists):
        table[slots(split_words([listed]).keys)] |= 1 << bit
    return table


def slots(keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """Each word's place in a `word_table`."""
    return (keys * MIX >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
