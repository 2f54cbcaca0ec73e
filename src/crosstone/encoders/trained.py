"""The default encoder as trained for opinions: one pass reads a text's sentiment and its words."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors import safe_open

from crosstone.arrays import Bools, Floats, Ints, unit_length
from crosstone.encoders import converted, hub, tags
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.frozen import MOST_WINDOWS, FrozenEncoder
from crosstone.encoders.hub import ModelRef
from crosstone.encoders.pooling import Pooling
from crosstone.encoders.runtime import Network, network
from crosstone.encoders.selection import most_telling
from crosstone.encoders.tokens import Tokens, tokenize
from crosstone.encoders.windows import Windows
from crosstone.errors import CrosstoneError
from crosstone.spans import Spans
from crosstone.storage import Stored

#: Saved models name these weights, so new ones get a new name and these stay.
NAME = "crosstone-opinions-1"
#: The heads, the low-rank difference from the hub's weights, and each token's count in training.
WEIGHTS = Path(__file__).with_name("weights") / f"{NAME}.safetensors"
_RARE = 20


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
        # Vectors need no characters or words, and the tokenizer is faster without them.
        own = self.network.token_ids(texts)
        ids = np.fromiter(chain.from_iterable(own), np.int32)
        ranges, owners = self._windows(ids, Spans.end_to_end(np.fromiter(map(len, own), np.intp)))
        outputs = self._read(ids, ranges)
        vectors = unit_length(np.stack([output[: self._width] for output in outputs]))
        return Windows(vectors, owners, ranges.lengths)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return tokenize(texts, self.network.tokenizer)

    def tag_logits(self, tokens: Tokens, ranges: Spans) -> Floats:
        """A row for each of `ranges.positions`. Each range of tokens is read by itself.

        Under `caching`, this and `windows` share their pass over the `sentence_windows`.
        """
        if ranges.lengths.max(initial=0) > tags.WINDOW_TOKENS:
            raise ValueError(f"A range may have at most {tags.WINDOW_TOKENS} tokens.")
        width = self._width
        logits = [output[width:] for output in self._read(tokens.ids, ranges)]
        return np.concatenate([np.empty(0, np.float32), *logits]).reshape(-1, tags.WIDTH)

    def sentence_windows(self, tokens: Tokens) -> tuple[Spans, Ints]:
        """The tokens of each window, up to `MOST_WINDOWS` a text, and the text of each."""
        return self._windows(tokens.ids, tokens.by_text)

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
    def ends_sentence(self) -> Bools:
        """For each token of the vocabulary."""
        tokenizer = self.network.tokenizer
        stops = [tokenizer.token_to_id(mark) for mark in tags.SENTENCE_ENDS]
        return np.isin(np.arange(tokenizer.get_vocab_size()), np.array(stops))

    def _windows(self, ids: Ints, texts: Spans) -> tuple[Spans, Ints]:
        """Each window's tokens, and its text."""
        ends_sentence, found = self.ends_sentence[ids], []
        for owner, (first, last) in enumerate(texts.pairs()):
            ranges = tags.sentence_windows(ends_sentence[first:last])
            if len(ranges) > MOST_WINDOWS:
                ranges = self._most_telling(ids[first:last].tolist(), ranges)
            found += [(owner, first + start, first + end) for start, end in ranges]
        owners, starts, ends = np.array(found, np.intp).reshape(-1, 3).T
        return Spans(starts, ends), owners

    def _most_telling(self, ids: TokenIds, ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
        passages = self.network.tokenizer.decode_batch([ids[start:end] for start, end in ranges])
        return [ranges[i] for i in most_telling(passages, [1] * len(ranges), MOST_WINDOWS)]

    def _read(self, ids: Ints, ranges: Spans) -> list[Floats]:
        """For each range, its mean vector followed by its tokens' logits."""
        opening, closing = self.network.frame()
        framed = [opening + ids[start:end].tolist() + closing for start, end in ranges.pairs()]
        weights, bias = _head("tags")

        def compute(batch: list[TokenIds]) -> Floats:
            states = self.network.hidden_states(batch)
            logits = states[:, len(opening) : -len(closing)] @ weights + bias
            return np.hstack([states.mean(axis=1), logits.reshape(len(batch), -1)])

        return self.network.map(compute, framed, "Reading", cache_as="vector and tags")


def encoder_from_stored(stored: Stored) -> FrozenEncoder:
    ref = ModelRef(**stored.settings)
    return TrainedEncoder(ref) if ref.name == NAME else FrozenEncoder(ref)


@cache
def _shipped() -> ModelRef:
    with WEIGHTS.open("rb") as file:
        return ModelRef(NAME, None, hashlib.file_digest(file, "sha256").hexdigest())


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
