"""A small convolutional network, distilled from the trained encoder, that tags the same tokens."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from crosstone.arrays import Bools, Floats, Ints, one_blas_thread
from crosstone.encoders import tags
from crosstone.encoders.hardware import worker_count
from crosstone.spans import Spans

#: Saved models hold thresholds for these weights, so new ones get a new name and these stay.
WEIGHTS = Path(__file__).with_name("weights") / "crosstone-compact-1.safetensors"
WIDTH = 96
#: How far each layer looks to either side, in tokens.
DILATIONS = (1, 2, 4, 1, 2)
#: Before this layer, each token is told the mean of its sentence and that of its window.
CONTEXT_LAYER = 3
EPSILON = 1e-6
#: Inputs and weights are multiples of these, so that a matrix product is exact in float32. Its
#: rounding would otherwise depend on a row's place in the batch.
INPUT_UNIT, WEIGHT_UNIT = 2.0**-7, 2.0**-9

_GAP = max(DILATIONS)
# A batch this long stays in the processor's cache.
_BATCH_TOKENS = 1_000


@dataclass(frozen=True)
class Row:
    """Windows end to end, each followed by a gap that no layer can see across."""

    ids: Ints
    is_token: Bools
    #: The number of each place's sentence, and of its window.
    sentences: Ints
    windows: Ints

    @classmethod
    def of(cls, ids: Ints, ends_sentence: Bools, windows: Spans, step: int = 1) -> "Row":
        """`ends_sentence` is for each of `ids`. The row's length is a multiple of `step`."""
        lengths = windows.lengths + _GAP
        lengths[-1] += -lengths.sum() % step
        places = Spans.end_to_end(lengths)
        used = Spans(places.starts, places.starts + windows.lengths).positions
        own, is_token, is_last = np.zeros((3, lengths.sum()), np.intp)
        own[used], is_token[used] = ids[windows.positions], 1
        is_last[used], is_last[places.ends - 1] = ends_sentence[windows.positions], 1
        return cls(own, is_token > 0, is_last.cumsum() - is_last, places.owners)


def read_windows(ids: Ints, ends_sentence: Bools, windows: Spans) -> tuple[Floats, Floats]:
    """The tag logits of each of `windows.positions`, and each window's pooled state.

    `sentiment_logits` reads such states, or the sums of several.
    """
    numbers = (windows.lengths + _GAP).cumsum() // _BATCH_TOKENS
    batches = Spans.between(np.flatnonzero(np.diff(numbers, prepend=-1, append=-1)))

    def read(batch: tuple[int, int]) -> tuple[Floats, Floats]:
        return _forward(Row.of(ids, ends_sentence, windows[slice(*batch)]))

    with one_blas_thread(), ThreadPoolExecutor(worker_count(), "crosstone-compact") as pool:
        outputs = list(pool.map(read, batches.pairs()))
    logits = np.concatenate([np.empty((0, tags.WIDTH), np.float32), *(x for x, _ in outputs)])
    return logits, np.concatenate([np.empty((0, WIDTH + 1)), *(x for _, x in outputs)])


def sentiment_logits(pooled: Floats) -> tuple[Floats, Floats]:
    """Three logits and a vector for each pooled state, whose last column is its weight."""
    vectors, head = pooled[:, :-1] / (pooled[:, -1:] + 1), _weights()
    return vectors @ head["sentiment.weight"] + head["sentiment.bias"], vectors


def _forward(row: Row) -> tuple[Floats, Floats]:
    """training/compact/network.py has the same steps in torch."""
    states, is_token = _weights()["table"][row.ids], row.is_token.astype(np.float32)
    beside = np.zeros((len(states), 3, WIDTH), np.float32)
    for layer, reach in enumerate(DILATIONS):
        if layer == CONTEXT_LAYER:
            normal = _normalised(states, is_token)
            for name, groups in (("sentence", row.sentences), ("window", row.windows)):
                means = _sums(normal, groups) / (_sums(is_token, groups)[:, None] + 1)
                states += _linear(np.rint(means / INPUT_UNIT) * INPUT_UNIT, name)[groups]
        beside[:, 1] = normal = _normalised(states, is_token)
        beside[:_GAP, 0] = 0
        beside[reach:, 0], beside[:-reach, 2] = normal[:-reach], normal[reach:]
        flat = beside.reshape(len(states), -1)
        gates = _linear(flat, f"gates.{layer}")
        states += _linear(flat, f"values.{layer}") * np.maximum(gates, 0, out=gates)
    normal = _normalised(states, is_token)
    outputs = _linear(normal, "tags")
    attention = np.exp(outputs[:, -1].clip(max=5)) * is_token
    pooled = _sums(np.column_stack([normal, is_token]) * attention[:, None], row.windows)
    return outputs[row.is_token, :-1], pooled


def _normalised(states: Floats, is_token: Floats) -> Floats:
    """Each row with a root mean square of one, and the gaps as zeros."""
    squares = np.einsum("ij,ij->i", states, states) / WIDTH
    units = states * (is_token / INPUT_UNIT / np.sqrt(squares + EPSILON))[:, None]
    np.rint(units, out=units)
    return np.asarray(np.multiply(units, INPUT_UNIT, out=units))


def _sums(values: Floats, groups: Ints) -> Floats:
    return np.add.reduceat(values, np.flatnonzero(np.diff(groups, prepend=-1)))


def _linear(inputs: Floats, name: str) -> Floats:
    products: Floats = inputs @ _weights()[f"{name}.weight"]
    products += _weights()[f"{name}.bias"]
    return products


@cache
def _weights() -> dict[str, Floats]:
    """The file has the table in int8, with a scale for each row, and the rest in float16."""
    weights = {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}
    weights["table"] *= weights.pop("table.scale")
    return weights
