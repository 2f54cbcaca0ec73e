"""The libraries that run a converted model on a batch of token ids."""

import json
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra

TokenIds: TypeAlias = list[int]

#: In a converted model's folder: its `runtime` (encoder, translator or torch) and `pooling`.
FACTS = "crosstone.json"


class Engine(Protocol):
    @property
    def can_encode(self) -> bool: ...

    def hidden_states(self, batch: list[TokenIds]) -> Floats:
        """The last layer's vector for each token of equally long sequences."""

    def next_logits(self, batch: list[TokenIds]) -> Floats:
        """The logits of the first answer token for equally long prompts."""


def read_facts(folder: Path) -> dict[str, str]:
    facts: dict[str, str] = json.loads((folder / FACTS).read_bytes())
    return facts


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A review that spells out "[SEP]" or "</s>" is still only text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def load_engine(folder: Path, device: str, workers: int, tokenizer: Tokenizer) -> Engine:
    runtime = read_facts(folder)["runtime"]
    if runtime == "torch":
        with needs_extra("train", "A pretrained model of this architecture"):
            from crosstone.encoders.torch_runtime import TorchEngine
        return TorchEngine(folder, device)
    from crosstone.encoders.int8_runtime import Int8Engine  # A student alone starts without it.

    return Int8Engine(folder, device, workers, tokenizer, can_encode=runtime == "encoder")


def try_batch(engine: Engine) -> None:
    """Fail unless the engine runs, and tells two sequences apart."""
    compute = engine.hidden_states if engine.can_encode else engine.next_logits
    outputs = compute([[3, 4, 5], [5, 3, 6]])
    if not np.isfinite(outputs).all() or np.array_equal(outputs[0], outputs[1]):
        raise CrosstoneError("it gives no usable answer to a trial batch. Its weights are damaged.")
