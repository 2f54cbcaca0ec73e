"""Reading a pretrained model's safetensors with NumPy, a little at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
_BLOCK_ROWS = 4096


class Checkpoint:
    """Tensors by the names of the bare model, whatever head or shards it was saved with.

    A `difference` is a file of what to add to them: a vector, or a matrix's two factors.
    """

    def __init__(self, folder: Path, difference: Path | None = None) -> None:
        arrays = load_file(difference) if difference else {}
        self._added = {name: array.astype(np.float32) for name, array in arrays.items()}
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self._places: dict[str, tuple[Path, str]] = {}
        self._types: set[str] = set()
        whole = folder / "model.safetensors"
        for path in [whole] if whole.exists() else [folder / name for name in shards(folder)]:
            with safe_open(path, "np") as file:
                for key in file.keys():  # noqa: SIM118
                    self._places[_bare_name(key)] = path, key
                    self._types.add(file.get_slice(key).get_dtype())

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
            and bool(self._types)
            and self._types <= {"F16", "F32", "F64", "I64"}
            and (has_tokenizer or (is_bert and has_plain_wordpiece(self.folder)))
        )

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Floats:
        return np.concatenate(list(self.blocks(name)))

    def blocks(self, name: str) -> Iterator[Floats]:
        """The tensor's rows as float32, some thousands at a time."""
        if name not in self:
            raise CrosstoneError(f"its weights lack {name}.")
        path, key = self._places[name]
        with safe_open(path, "np") as file:
            rows = file.get_slice(key).get_shape()[0]
        for start in range(0, rows, _BLOCK_ROWS):
            # Closing the file each time gives back the memory that it mapped.
            with safe_open(path, "np") as file:
                block = file.get_slice(key)[start : min(start + _BLOCK_ROWS, rows)]
            yield block.astype(np.float32) + self._difference(
                name, slice(start, start + len(block))
            )

    def _difference(self, name: str, rows: slice) -> Floats | float:
        if name in self._added:
            return self._added[name][rows]
        if f"{name}.left" in self._added:
            return self._added[f"{name}.left"][rows] @ self._added[f"{name}.right"]
        return -0.0  # Adding this changes no bit.


def _bare_name(key: str) -> str:
    name = re.sub(r"^(?:bert|roberta)\.", "", key)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
