"""From token vectors to one vector, as a model's sentence-transformers modules ask."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError

_DENSE_FILE = "dense.safetensors"
#: In a converted classifier's folder: the layers from its first token to its classes.
CLASSIFIER_FILE = "classifier.safetensors"
_MODES: dict[str, Callable[[Floats], Floats]] = {
    "first": lambda states: states[:, 0],
    "max": lambda states: states.max(1),
    "mean": lambda states: states.mean(1),
    "mean_sqrt_len_tokens": lambda states: states.mean(1) * states.shape[1] ** 0.5,
    "weightedmean": lambda states: np.average(
        states, 1, np.arange(1, states.shape[1] + 1, dtype=np.float32)
    ),
    "lasttoken": lambda states: states[:, -1],
}
# Before version 6, sentence-transformers saved a flag for each mode, in the same order.
_FLAGS = "cls_token max_tokens mean_tokens mean_sqrt_len_tokens weightedmean_tokens lasttoken"
_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"Identity": lambda x: x, "Tanh": np.tanh}


@dataclass(frozen=True)
class Pooling:
    #: One of `_MODES`, or several joined by "+", whose results go side by side.
    mode: str = "mean"
    #: The layers that follow, by "POSITION.ACTIVATION". A matrix's last column is the bias.
    dense: dict[str, Floats] = field(default_factory=dict)

    def __call__(self, states: Floats) -> Floats:
        """A vector for each sequence of a batch."""
        vectors = np.hstack([_MODES[mode](states) for mode in self.mode.split("+")])
        for name, matrix in sorted(self.dense.items()):
            # Row by row, because a matrix product rounds differently in batches of other sizes.
            products = np.stack([matrix[:, :-1] @ vector for vector in vectors])
            vectors = _ACTIVATIONS[name.partition(".")[2]](products + matrix[:, -1])
        return vectors

    @classmethod
    def of_model(cls, folder: Path) -> Self:
        """What the original files in `folder` ask for. A plain transformer is mean-pooled."""
        mode, dense, is_normalised = "mean", {}, False
        try:
            for position, (kind, path) in enumerate(_modules(folder)):
                if kind == "Pooling":
                    mode = _mode(path)
                elif kind == "Dense" and not is_normalised:
                    activation, matrix = _dense_layer(path)
                    dense[f"{position:03}.{activation}"] = matrix
                elif kind == "Normalize":
                    is_normalised = True
                elif kind not in ("Transformer", "Dropout"):
                    raise ValueError(f"its {kind} module is not supported")
        except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
            raise CrosstoneError(
                f"Can't pool the model in {folder} as sentence-transformers would: {error}."
            ) from error
        return cls(mode, dense)

    @classmethod
    def of_version_0_1(cls, folder: Path) -> Self:
        """How crosstone 0.1 pooled the model in `folder`, and so what its classifiers expect."""
        path = folder / "1_Pooling" / "config.json"
        is_first = path.exists() and json.loads(path.read_bytes()).get("pooling_mode_cls_token")
        return cls("first" if is_first else "mean")

    def save_dense(self, converted: Path, file: str = _DENSE_FILE) -> None:
        if self.dense:
            (converted / file).write_bytes(safetensors.numpy.save(self.dense))

    @classmethod
    def load(cls, mode: str, converted: Path, file: str = _DENSE_FILE) -> Self:
        path = converted / file
        return cls(mode, safetensors.numpy.load_file(path) if path.exists() else {})


def _modules(folder: Path) -> list[tuple[str, Path]]:
    if not (folder / "modules.json").exists():
        return [("Pooling", path.parent) for path in folder.glob("1_Pooling/config.json")]
    listed = json.loads((folder / "modules.json").read_bytes())
    return [(entry["type"].rpartition(".")[2], folder / entry["path"]) for entry in listed]


def _mode(module: Path) -> str:
    config = json.loads((module / "config.json").read_bytes())
    flags = zip(_MODES, _FLAGS.split(), strict=True)
    flagged = [mode for mode, flag in flags if config.get(f"pooling_mode_{flag}")]
    named = config.get("pooling_mode") or flagged or "mean"
    listed = [named] if isinstance(named, str) else named
    modes = ["first" if mode == "cls" else mode for mode in listed]
    if not set(modes) <= set(_MODES):
        raise ValueError(f"the pooling mode {named} is not supported")
    return "+".join(modes)


def _dense_layer(module: Path) -> tuple[str, Floats]:
    config = json.loads((module / "config.json").read_bytes())
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    ends = {config.get(f"module_{end}_name") or "sentence_embedding" for end in ("input", "output")}
    is_plain = ends == {"sentence_embedding"} and not config.get("use_residual")
    if activation not in _ACTIVATIONS or not is_plain:
        raise ValueError(f"{module.name} is more than a linear layer, with or without tanh")
    arrays = safetensors.numpy.load_file(module / "model.safetensors")
    weight = arrays["linear.weight"]
    bias = arrays.get("linear.bias", np.zeros(len(weight)))
    return activation, np.column_stack([weight, bias]).astype(np.float32)
