"""One space for what a clause is about, in every language: linear maps of two hub encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from crosstone.arrays import Bools, Floats, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER, TOPIC_ENCODER

#: Saved themes are points in this space, so new maps get a new name and these stay.
MAPS = Path(__file__).with_name("weights") / "crosstone-topics-1.safetensors"
#: The encoder of English, and that of the other languages.
ENCODERS = {"english": TOPIC_ENCODER, "foreign": MULTILINGUAL_ENCODER}
WIDTH = 256
#: The logits that follow the vector in a map's output.
HEADS = ("vague", "title", "proper")


@dataclass(frozen=True)
class Topics:
    """Texts on one problem get like vectors. The other fields are probabilities."""

    vectors: Floats
    #: That the text names nothing in particular, like "worst app ever".
    vague: Floats
    #: That it reads like the name of a theme.
    title: Floats
    #: That it is the name of a person, a place or a brand.
    proper: Floats

    @classmethod
    def of(cls, texts: Sequence[str], is_foreign: Bools | bool = False) -> "Topics":
        outputs = np.zeros((len(texts), WIDTH + len(HEADS)))
        is_foreign = np.broadcast_to(is_foreign, len(texts))
        for side, rows in zip(ENCODERS, (~is_foreign, is_foreign), strict=True):
            if rows.any():
                chosen = [texts[row] for row in np.flatnonzero(rows).tolist()]
                weights = _maps()[side]
                outputs[rows] = FrozenEncoder(ENCODERS[side]).encode(chosen) @ weights[:-1]
                outputs[rows] += weights[-1]
        return cls(unit_length(outputs[:, :WIDTH]), *expit(outputs[:, WIDTH:].T))


@cache
def _maps() -> dict[str, Floats]:
    """In float64, where the rounding that depends on a batch's shape is negligible."""
    return {side: weights.astype(np.float64) for side, weights in load_file(MAPS).items()}
