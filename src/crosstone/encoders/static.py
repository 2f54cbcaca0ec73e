"""A student of the English topic encoder: a text's vector is the sum of its tokens' vectors."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array

from crosstone.arrays import Floats, unit_length
from crosstone.encoders.bags import counted
from crosstone.encoders.topics import ENGLISH, topic_encoder

#: Saved models are calibrated to this table, so a new one gets a new name and this stays.
TABLE = Path(__file__).with_name("weights") / "crosstone-tokens-1.safetensors"

# Each number takes two bits. Four would double the file, and gain half a point of agreement.
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_LEVELS = ((np.arange(256)[:, None] >> _SHIFTS & 3) - 1.5).astype(np.float32)
# The tokenizer's [CLS], which every text has once.
_BIAS = 101


def token_counts(words: Sequence[str], counts: csr_array) -> csr_array:
    """From how often texts have each of the `words`, to how often they have each token."""
    size, texts = topic_encoder(ENGLISH).network.tokenizer.get_vocab_size(), counts.shape[0]
    pieces = list(map(_pieces, words))
    spelling = counted(list(chain.from_iterable(pieces)), list(map(len, pieces)), size)
    tokens = counts @ spelling
    # Sums are then taken in one order, whatever the other texts are.
    tokens.sort_indices()
    return tokens + counted(np.full(texts, _BIAS), np.ones(texts, int), size)


def estimate_vectors(tokens: csr_array) -> Floats:
    """For each row of `token_counts`, a unit vector near the one that the encoder would give."""
    table = _table()
    used = np.flatnonzero(np.bincount(tokens.indices, minlength=1))
    codes = table["codes"][used]
    vectors = _LEVELS[codes].reshape(len(used), codes.shape[1] * len(_SHIFTS))
    vectors *= table["steps"][used, None]
    return unit_length(tokens[:, used] @ vectors)


def write_table(vectors: Floats, path: Path) -> None:
    """Write a vector for each token, to ship as `TABLE`."""
    # For normally distributed numbers, the best step between four levels is their deviation.
    steps = np.sqrt((vectors**2).mean(axis=1)).clip(1e-9)
    levels = (np.floor(vectors / steps[:, None]).clip(-2, 1) + 2).astype(np.uint8)
    codes = (levels.reshape(len(levels), -1, len(_SHIFTS)) << _SHIFTS).sum(axis=2, dtype=np.uint8)
    path.write_bytes(save({"codes": codes, "steps": steps.astype(np.float32)}))


@lru_cache(maxsize=200_000)
def _pieces(word: str) -> tuple[int, ...]:
    tokenizer = topic_encoder(ENGLISH).network.tokenizer
    # Most words are one token, and looking it up takes a twentieth of the time.
    if word.isascii() and (token := tokenizer.token_to_id(word)) is not None:
        return (token,)
    return tuple(tokenizer.encode(word, add_special_tokens=False).ids)


@cache
def _table() -> dict[str, NDArray[Any]]:
    return load_file(TABLE)
