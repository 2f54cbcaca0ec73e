"""One space for what a clause is about, in every language: linear maps of two hub encoders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from crosstone.arrays import Bools, Floats, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER, TOPIC_ENCODER

#: Saved themes are points in this space, so new maps get a new name and these stay.
MAPS = Path(__file__).with_name("weights") / "crosstone-topics-1.safetensors"
ENGLISH, FOREIGN = "english", "foreign"
#: The encoder of English, and that of the other languages.
ENCODERS = {ENGLISH: TOPIC_ENCODER, FOREIGN: MULTILINGUAL_ENCODER}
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
        is_foreign = np.broadcast_to(is_foreign, len(texts))
        encoded = {
            side: topic_encoder(side).encode(list(compress(texts, rows)))
            for side, rows in sides(is_foreign).items()
            if rows.any()
        }
        return cls.at(encoded, is_foreign)

    @classmethod
    def at(cls, encoded: Mapping[str, Floats], is_foreign: Bools) -> "Topics":
        """From what each side's encoder gave for its texts. A missing side gets zero vectors."""
        outputs = np.zeros((len(is_foreign), WIDTH + len(HEADS)))
        for side, vectors in encoded.items():
            weights = _maps()[side]
            outputs[sides(is_foreign)[side]] = vectors @ weights[:-1] + weights[-1]
        return cls(unit_length(outputs[:, :WIDTH]), *expit(outputs[:, WIDTH:].T))


def sides(is_foreign: Bools) -> dict[str, Bools]:
    """The rows that each of the `ENCODERS` reads."""
    return {ENGLISH: ~is_foreign, FOREIGN: is_foreign}


@cache
def topic_encoder(side: str) -> FrozenEncoder:
    """That of one of the `ENCODERS`."""
    return FrozenEncoder(ENCODERS[side])


@cache
def _maps() -> dict[str, Floats]:
    """In float64, where the rounding that depends on a batch's shape is negligible."""
    return {side: weights.astype(np.float64) for side, weights in load_file(MAPS).items()}
