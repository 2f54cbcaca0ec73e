"""The default encoder as trained for opinions: one pass reads a text's sentiment and its words."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Encoding

from crosstone.arrays import Bools, Floats, Ints, softmax, unit_length
from crosstone.encoders import converted, hub, tags
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.frozen import MOST_WINDOWS, FrozenEncoder
from crosstone.encoders.hub import ModelRef
from crosstone.encoders.legibility import spelled_with_origins
from crosstone.encoders.pooling import Pooling
from crosstone.encoders.runtime import Network, network
from crosstone.encoders.selection import most_telling
from crosstone.encoders.windows import Windows
from crosstone.errors import CrosstoneError
from crosstone.storage import Stored

#: Saved models name these weights, so new ones get a new name and these stay.
NAME = "crosstone-opinions-1"
#: The heads, the low-rank difference from the hub's weights, and each token's count in training.
WEIGHTS = Path(__file__).with_name("weights") / f"{NAME}.safetensors"
_RARE = 20


@dataclass(frozen=True)
class Tagged:
    """A text's tokens: their characters in the text, and a probability for each of their tags."""

    starts: Ints
    ends: Ints
    #: Tokens of one word have the same number.
    words: Ints
    probabilities: Floats


class TrainedEncoder(FrozenEncoder):
    """Its vectors hold sentiment, and little of the topic."""

    def __init__(self, ref: ModelRef | None = None) -> None:
        super().__init__(ref or _shipped())

    @property
    def network(self) -> Network:
        return network(self.ref, _runtime_folder)

    @property
    def sentiment_head(self) -> tuple[Floats, Floats]:
        """The weights and bias that give a vector's sentiment logits, under equal priors."""
        return _head("sentiment")

    def windows(self, texts: Sequence[str]) -> Windows:
        encodings = self.network.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        places, outputs = self._read(encodings)
        vectors = unit_length(np.stack([output[: self._width] for output in outputs]))
        return Windows(vectors, places[:, 0], places[:, 2] - places[:, 1])

    def tag(self, texts: Iterable[str]) -> list[Tagged]:
        """Under `caching`, this and `windows` share their pass over a text."""
        spelled = [spelled_with_origins(text) for text in texts]
        tokenizer = self.network.tokenizer
        encodings = tokenizer.encode_batch([text for text, _ in spelled], add_special_tokens=False)
        places, outputs = self._read(encodings)
        # What a very long text leaves unread has the first tag of each group, which says nothing.
        silent = np.isin(range(tags.WIDTH), [group.start for group in tags.GROUPS]) * 9.0
        logits = [np.tile(silent, (len(encoding), 1)) for encoding in encodings]
        for (owner, start, end), output in zip(places, outputs, strict=True):
            logits[owner][start:end] = output[self._width :].reshape(-1, tags.WIDTH)
        found = []
        for (_, origins), encoding, values in zip(spelled, encodings, logits, strict=True):
            offsets = np.array(encoding.offsets, np.intp).reshape(-1, 2)
            # An emoji's name ends where the next character of the text begins.
            ends = origins[np.searchsorted(origins, origins[offsets[:, 1] - 1], side="right")]
            probabilities = np.hstack([softmax(values[:, group]) for group in tags.GROUPS])
            words = np.array(encoding.word_ids, np.intp)
            found.append(Tagged(origins[offsets[:, 0]], ends, words, probabilities))
        return found

    def novelty(self, texts: Sequence[str]) -> float:
        """The share of the texts' tokens that were rare in training."""
        with safe_open(WEIGHTS, "np") as file:
            is_rare = file.get_tensor("token_counts") < _RARE
        tokens = [token for ids in self.network.token_ids(texts) for token in ids]
        return float(is_rare[tokens].mean()) if tokens else 0.0

    @property
    def _width(self) -> int:
        return len(_head("tags")[0])

    @cached_property
    def _ends_sentence(self) -> Bools:
        """For each token of the vocabulary."""
        tokenizer = self.network.tokenizer
        stops = [tokenizer.token_to_id(mark) for mark in tags.SENTENCE_ENDS]
        return np.isin(np.arange(tokenizer.get_vocab_size()), np.array(stops))

    def _read(self, encodings: Sequence[Encoding]) -> tuple[Ints, list[Floats]]:
        """Each window's text, start and end; and its mean vector followed by its tokens' logits."""
        tokenizer, (opening, closing) = self.network.tokenizer, self.network.frame()
        places, framed = [], []
        for owner, ids in enumerate(encoding.ids for encoding in encodings):
            ranges = tags.sentence_windows(self._ends_sentence[ids])
            if len(ranges) > MOST_WINDOWS:
                passages = tokenizer.decode_batch([ids[start:end] for start, end in ranges])
                ranges = [
                    ranges[i] for i in most_telling(passages, [1] * len(ranges), MOST_WINDOWS)
                ]
            places += [(owner, start, end) for start, end in ranges]
            framed += [opening + ids[start:end] + closing for start, end in ranges]
        weights, bias = _head("tags")

        def compute(batch: list[TokenIds]) -> Floats:
            states = self.network.hidden_states(batch)
            logits = states[:, len(opening) : -len(closing)] @ weights + bias
            return np.hstack([states.mean(axis=1), logits.reshape(len(batch), -1)])

        outputs = self.network.map(compute, framed, "Reading", cache_as="vector and tags")
        return np.array(places, np.intp).reshape(-1, 3), outputs


def encoder_from_stored(stored: Stored) -> FrozenEncoder:
    ref = ModelRef(**stored.settings)
    return TrainedEncoder(ref) if ref.name == NAME else FrozenEncoder(ref)


@cache
def _shipped() -> ModelRef:
    return ModelRef(NAME, None, hashlib.sha256(WEIGHTS.read_bytes()).hexdigest())


@cache
def _head(name: str) -> tuple[Floats, Floats]:
    with safe_open(WEIGHTS, "np") as file:
        return file.get_tensor(f"heads.{name}.weights"), file.get_tensor(f"heads.{name}.bias")


def _runtime_folder(ref: ModelRef) -> Path:
    """The hub's weights with the difference added, converted now if no whole copy is cached."""
    if ref != _shipped():
        raise CrosstoneError(
            f"This model was fitted with other weights for {NAME} than this crosstone has. "
            "Install crosstone again, or adapt a new model."
        )
    return hub.runtime_folder(ref, _convert)


def _convert(ref: ModelRef, folder: Path) -> None:
    source = hub.pinned_source(hub.ENCODER)
    converted.make_copy(ref.name, source, Pooling.of_model(source), folder, WEIGHTS)
