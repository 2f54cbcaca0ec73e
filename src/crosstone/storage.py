"""The saved-model format: a folder with `model.json` and `model.safetensors`."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from crosstone.errors import CrosstoneError
from crosstone.files import Output, PathLike

FORMAT_VERSION = 2
MANIFEST, WEIGHTS = "model.json", "model.safetensors"


@dataclass(frozen=True)
class Stored:
    """A piece of a model as plain data: JSON settings, arrays and named parts."""

    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    parts: dict[str, "Stored"] = field(default_factory=dict)


def model_output(folder: PathLike, inputs: Sequence[object] = ()) -> Output:
    """Where a model will go, checked to hold nothing but an earlier, unchanged model."""
    output = Output(folder, "a model", inputs, _is_intact)
    output.check()
    return output


def write_stored(stored: Stored, folder: PathLike) -> None:
    with model_output(folder).drafting() as draft:
        weights = safetensors.numpy.save(dict(_flat_arrays(stored, "")))
        outline = json.loads(json.dumps(_outline(stored)))
        manifest = _manifest(FORMAT_VERSION, outline, weights)
        draft.mkdir()
        (draft / WEIGHTS).write_bytes(weights)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def read_stored(folder: PathLike) -> Stored:
    path = Path(folder)
    if not (path / MANIFEST).is_file():
        hint = f" Did you mean {path / 'model'}?" if (path / "model" / MANIFEST).is_file() else ""
        problem = f"it has no {MANIFEST}" if path.exists() else "it does not exist"
        raise CrosstoneError(f"{folder} is not a crosstone model folder: {problem}.{hint}")
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        version = manifest["format_version"]
        is_newer = version > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise CrosstoneError(f"The model {folder} is damaged: {MANIFEST} is unreadable.") from error
    if is_newer:
        raise CrosstoneError(
            f"The model {folder} has the newer format {version}, and this crosstone reads "
            f"formats up to {FORMAT_VERSION}. Upgrade crosstone."
        )
    if not (path / WEIGHTS).is_file():
        raise CrosstoneError(f"The model {folder} is damaged: {WEIGHTS} is missing.")
    weights = (path / WEIGHTS).read_bytes()
    if manifest.get("checksum") != _checksum(manifest.get("model"), weights):
        raise CrosstoneError(
            f"The model {folder} is damaged: {WEIGHTS} or {MANIFEST} has changed since it was "
            "saved. Copy it again, or adapt a new one."
        )
    stored = _assembled(manifest["model"], safetensors.numpy.load(weights), "")
    return _from_format_1(stored) if version == 1 else stored


def _from_format_1(stored: Stored) -> Stored:
    """A cascade's part "encoder" was called "voice". What else format 2 adds is optional."""
    parts = {
        "encoder" if name == "voice" else name: _from_format_1(part)
        for name, part in stored.parts.items()
    }
    return Stored(stored.settings, stored.arrays, parts)


def _is_intact(folder: Path) -> bool:
    """Whether the folder is empty, or holds a model as it was saved and nothing else."""
    try:
        names = {entry.name for entry in folder.iterdir()}
        if names != {MANIFEST, WEIGHTS}:
            return not names
        found: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        weights = (folder / WEIGHTS).read_bytes()
        return found == _manifest(found["format_version"], found["model"], weights)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _manifest(version: int, outline: object, weights: bytes) -> dict[str, object]:
    return {"format_version": version, "checksum": _checksum(outline, weights), "model": outline}


def _checksum(outline: object, weights: bytes) -> str:
    digest = hashlib.sha256(json.dumps(outline, sort_keys=True).encode())
    digest.update(weights)
    return digest.hexdigest()


def _outline(stored: Stored) -> dict[str, Any]:
    parts = {name: _outline(part) for name, part in stored.parts.items()}
    return {"settings": stored.settings, "arrays": list(stored.arrays), "parts": parts}


def _flat_arrays(stored: Stored, prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    for name, array in stored.arrays.items():
        yield prefix + name, np.asarray(array, order="C")
    for name, part in stored.parts.items():
        yield from _flat_arrays(part, f"{prefix}{name}/")


def _assembled(outline: dict[str, Any], arrays: dict[str, NDArray[Any]], prefix: str) -> Stored:
    return Stored(
        outline["settings"],
        {name: arrays[prefix + name] for name in outline["arrays"]},
        {
            name: _assembled(part, arrays, f"{prefix}{name}/")
            for name, part in outline["parts"].items()
        },
    )
