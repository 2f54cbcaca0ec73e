"""Reading a pretrained model's safetensors with NumPy, a little at a time."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from crosstone.arrays import Floats
from crosstone.encoders.originals import shards
from crosstone.encoders.wordpiece import has_plain_wordpiece
from crosstone.errors import CrosstoneError

#: The names that transformers gives activations, and those that CTranslate2 does.
ACTIVATIONS = {
    "gelu": "GELU",
    "gelu_new": "GELUTanh",
    "gelu_pytorch_tanh": "GELUTanh",
    "relu": "RELU",
    "silu": "SWISH",
}
_MAPPED = {"bert", "camembert", "roberta", "t5", "xlm-roberta"}
_TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I64": "<i8"}
_BLOCK_ROWS = 4096


class _Tensor(NamedTuple):
    path: Path
    offset: int
    dtype: str
    shape: list[int]


class Checkpoint:
    """Tensors by the names of the bare model, whatever head or shards it was saved with.

    A `difference` is a file of what to add to them: a vector, or a matrix's two factors.
    """

    def __init__(self, folder: Path, difference: Path | None = None) -> None:
        arrays = load_file(difference) if difference else {}
        self._added = {name: array.astype(np.float32) for name, array in arrays.items()}
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        whole = folder / "model.safetensors"
        paths = [whole] if whole.exists() else [folder / name for name in shards(folder)]
        self._tensors = {_bare_name(key): each for path in paths for key, each in _index(path)}

    @property
    def is_classifier(self) -> bool:
        architecture: str = (self.config.get("architectures") or [""])[0]
        return architecture.endswith("ForSequenceClassification")

    @property
    def activation(self) -> str:
        if self.config["model_type"] != "t5":
            return str(self.config.get("hidden_act", "gelu"))
        named: str = self.config.get("feed_forward_proj", "relu")
        return "gelu_new" if named == "gated-gelu" else named.removeprefix("gated-")

    @property
    def suits_numpy(self) -> bool:
        """Whether `numpy_converter` can convert it. NumPy has no bfloat16."""
        is_bert = self.config.get("model_type") == "bert"
        has_tokenizer = (self.folder / "tokenizer.json").exists()
        return (
            self.config.get("model_type") in _MAPPED
            and (is_bert or not self.is_classifier)
            and self.activation in ACTIVATIONS
            and self.config.get("position_embedding_type", "absolute") == "absolute"
            and bool(self._tensors)
            and all(tensor.dtype in _TYPES for tensor in self._tensors.values())
            and (has_tokenizer or (is_bert and has_plain_wordpiece(self.folder)))
        )

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Floats:
        return np.concatenate(list(self.blocks(name)))

    def blocks(self, name: str) -> Iterator[Floats]:
        """The tensor's rows as float32, some thousands at a time."""
        if name not in self:
            raise CrosstoneError(f"its weights lack {name}.")
        path, offset, dtype, (rows, *row_shape) = self._tensors[name]
        with path.open("rb") as file:
            file.seek(offset)
            for start in range(0, rows, _BLOCK_ROWS):
                shape = min(_BLOCK_ROWS, rows - start), *row_shape
                stored = np.fromfile(file, _TYPES[dtype], math.prod(shape)).reshape(shape)
                block = stored.astype(np.float32, copy=False)
                self._add_difference(block, name, slice(start, start + len(block)))
                yield block

    def _add_difference(self, block: Floats, name: str, rows: slice) -> None:
        if name in self._added:
            block += self._added[name][rows]
        elif f"{name}.left" in self._added:
            block += self._added[f"{name}.left"][rows] @ self._added[f"{name}.right"]


def _index(path: Path) -> Iterator[tuple[str, _Tensor]]:
    """Where each tensor lies. The library checks that, but copies slices five times as slowly."""
    with safe_open(path, "np") as checked, path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        for key in checked.keys():  # noqa: SIM118
            offset = file.tell() + header[key]["data_offsets"][0]
            yield key, _Tensor(path, offset, header[key]["dtype"], header[key]["shape"])


def _bare_name(key: str) -> str:
    name = re.sub(r"^(?:bert|roberta)\.", "", key)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
