"""The vectors of texts that are the same for every user, which ship with the package."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from crosstone.arrays import Floats, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.topics import ENCODERS, topic_encoder

#: A key for each text, and for each encoder the texts' vectors in int8.
VECTORS = Path(__file__).with_name("weights") / "fixed-texts.safetensors"


def encode_fixed(encoder: FrozenEncoder, texts: Sequence[str]) -> Floats:
    """As `encoder.encode`, which is called only for the texts whose vectors aren't shipped."""
    if encoder.ref.name not in ENCODERS.values():
        return encoder.encode(texts)
    rows = np.array([_rows().get(_key(text), -1) for text in texts], np.intp)
    vectors = _vectors(encoder.ref.name)[rows]
    if others := np.flatnonzero(rows < 0).tolist():
        vectors[others] = encoder.encode([texts[row] for row in others])
    return vectors


def write_fixed(texts: Sequence[str], path: Path) -> None:
    """Write a file to ship as `VECTORS`."""
    tensors = {"keys": np.array([_key(text) for text in texts], np.uint64)}
    for side, name in ENCODERS.items():
        vectors = topic_encoder(side).encode(texts)
        tensors[name] = (127 * vectors / abs(vectors).max(axis=1)[:, None]).round().astype(np.int8)
    path.write_bytes(save(tensors))


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


@cache
def _rows() -> dict[int, int]:
    with safe_open(VECTORS, "np") as file:
        return {key: row for row, key in enumerate(file.get_tensor("keys").tolist())}


@cache
def _vectors(encoder: str) -> Floats:
    with safe_open(VECTORS, "np") as file:
        return unit_length(file.get_tensor(encoder).astype(np.float32))
