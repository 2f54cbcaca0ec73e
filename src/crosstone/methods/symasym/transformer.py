"""A hub transformer in training: equation 5, with the tokens and pooling that scoring uses."""

import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.utils import logging

from crosstone.arrays import Ints
from crosstone.encoders.convert import convert
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.finetuned import FineTunedEncoder
from crosstone.encoders.frozen import WINDOW_TOKENS, FrozenEncoder
from crosstone.encoders.hub import source_folder
from crosstone.encoders.weighted_words import LEAST_TEXTS, text_counts
from crosstone.encoders.windows import cut
from crosstone.methods.symasym.packing import pack

# Every new shape compiles a kernel, so a packed row's length is a multiple of the second.
_LEAST_ROW_TOKENS, _ROW_STEP = 64, 16
# Where packing is impossible, so many windows of like length go through together.
_WINDOWS_AT_ONCE = {"cpu": 16, "cuda": 128}
_WEIGHT_FILES = shutil.ignore_patterns(".*", "*.safetensors*", "*.bin*", "*.h5", "*.ot", "onnx")


class Transformer:
    """The model `name`, ready to represent rows of `texts`. Dropout is off."""

    def __init__(self, name: str, texts: Sequence[str], seed: int) -> None:
        frozen = FrozenEncoder(name)
        self._name = frozen.ref.name
        self._source = source_folder(name, frozen.ref.revision)
        self._first_token = frozen.network.pooling.mode == "first"
        self.model = model = load_transformer(frozen, name, seed)
        self.device: str = model.device.type
        self.width: int = model.config.hidden_size

        ids = frozen.network.token_ids(texts)
        opening, closing = frozen.network.frame(frozen.prefix)
        self._windows = [[opening + piece + closing for piece in _ends(own)] for own in ids]
        # A changed row of the table would show that its token, perhaps a name, was in a review.
        table = model.get_input_embeddings().weight
        counts = text_counts(set(map(tuple, ids)), len(table))
        is_common = torch.tensor(counts >= LEAST_TEXTS).to(table)

        def forget_rare_tokens(weight: Tensor) -> None:
            if weight.grad is not None:
                weight.grad = weight.grad.to_dense().mul_(is_common[:, None])

        # Otherwise each group of windows would make a gradient the size of the whole table.
        model.get_input_embeddings().sparse = True
        table.register_post_accumulate_grad_hook(forget_rare_tokens)

    def represent(self, rows: Ints) -> Tensor:
        """A unit-length float32 vector for each row."""
        owned = [(i, window) for i, row in enumerate(rows) for window in self._windows[row]]
        owned.sort(key=lambda pair: len(pair[1]))
        owners, windows = zip(*owned, strict=True)
        states = self._states(windows)
        pooled = torch.stack([each[0] if self._first_token else each.sum(dim=0) for each in states])
        pooled = functional.normalize(pooled, dim=1)
        membership = torch.tensor(np.arange(len(rows))[:, None] == np.array(owners))
        return functional.normalize(membership.to(pooled) @ pooled, dim=1)

    def exported(self) -> FineTunedEncoder:
        """The present weights, converted for scoring."""
        with TemporaryDirectory() as scratch, quietly_seeded(0):
            trained, converted = Path(scratch, "trained"), Path(scratch, "converted")
            shutil.copytree(
                self._source, trained, ignore=_WEIGHT_FILES, copy_function=shutil.copyfile
            )
            # The source may be read-only, and its copy must not be.
            trained.chmod(0o700)
            self.model.save_pretrained(trained)
            convert(trained, converted, "first" if self._first_token else "mean")
            return FineTunedEncoder.from_folder(self._name, converted)

    def _states(self, windows: Sequence[TokenIds]) -> Sequence[Tensor]:
        """The last layer for each of `windows`, which come shortest first."""
        # Other architectures number their positions, or mask their tokens, in their own ways.
        if self.model.config.model_type == "bert":
            longest = _ROW_STEP * math.ceil(len(windows[-1]) / _ROW_STEP)
            return packed_states(self.model, windows, max(_LEAST_ROW_TOKENS, longest))
        size = _WINDOWS_AT_ONCE[self.device]
        groups = (windows[start : start + size] for start in range(0, len(windows), size))
        return [states for group in groups for states in self._padded_states(group)]

    def _padded_states(self, windows: Sequence[TokenIds]) -> Sequence[Tensor]:
        ids = pad_sequence([torch.tensor(window) for window in windows], True, -1).to(self.device)
        is_real = ids >= 0
        states = hidden_states(self.model, ids.clamp(min=0), attention_mask=is_real.long())
        return torch.split(states[is_real], [len(window) for window in windows])


def load_transformer(frozen: FrozenEncoder, name: str, seed: int) -> Any:
    """The model `name` in torch, with dropout off, on the device that `frozen` runs on."""
    device = "cuda" if frozen.network.device == "cuda" and torch.cuda.is_available() else "cpu"
    # On a CPU the fused attention's backward pass takes longer than all the rest.
    attention = "eager" if device == "cpu" else None
    with quietly_seeded(seed):
        model = AutoModel.from_pretrained(
            source_folder(name, frozen.ref.revision),
            dtype=torch.float32,
            attn_implementation=attention,
        )
    return model.to(device).eval()


def hidden_states(model: torch.nn.Module, ids: Tensor, **inputs: Tensor) -> Tensor:
    """The last layer in float32, computed in bfloat16 where that is faster."""
    device = ids.device.type
    with torch.autocast(device, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
        states: Tensor = model(input_ids=ids, **inputs).last_hidden_state
    return states.float()


def packed_states(
    model: torch.nn.Module, windows: Sequence[TokenIds], row_tokens: int
) -> Sequence[Tensor]:
    """A BERT model's last layer for each window. It attends only to itself, as if read alone."""
    packed, device = pack(windows, row_tokens), next(model.parameters()).device
    ids, positions, numbers, places = (
        torch.tensor(values, device=device)
        for values in (packed.ids, packed.positions, packed.windows, packed.places)
    )
    mask = -1e4 * (numbers[:, None, :, None] != numbers[:, None, None, :])
    states = hidden_states(model, ids, attention_mask=mask, position_ids=positions)
    return torch.split(states.flatten(0, 1)[places], [len(window) for window in windows])


def _ends(ids: TokenIds) -> list[TokenIds]:
    """A long text's first and last windows, which bounds the memory of a step."""
    windows, _ = cut([ids], WINDOW_TOKENS)
    return windows[:1] + windows[1:][-1:]


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def quietly_seeded(seed: int) -> Iterator[None]:
    """Loading fills absent weights from torch's global generator, and draws progress bars."""
    shows_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        if shows_bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
