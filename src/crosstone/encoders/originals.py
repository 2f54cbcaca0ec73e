"""A pretrained model's original files: whether they are all there, and their checksums."""

import hashlib
import json
from pathlib import Path

from crosstone.encoders.pooling import Pooling
from crosstone.errors import CrosstoneError

WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
# Given none of these, transformers makes a tokenizer of special tokens alone, without a word.
_VOCABULARIES = ("tokenizer.json", "vocab*.txt", "vocab*.json", "*.model")


def missing_part(folder: Path) -> str | None:
    """The name of a file that the model in `folder` can't do without, and lacks."""
    if not _matching(folder, WEIGHTS):
        return "model.safetensors"
    if not _matching(folder, _VOCABULARIES):
        return "tokenizer.json"
    needed = ["config.json"]
    if not (folder / "model.safetensors").exists():
        needed += shards(folder)
    return next((name for name in needed if not (folder / name).exists()), None)


def check_whole(folder: Path) -> None:
    if missing := missing_part(folder):
        raise CrosstoneError(f"{folder} is not a whole pretrained model: it has no {missing}.")


def shards(folder: Path) -> list[str]:
    """The safetensors files that an index lists, if there is one."""
    index = folder / "model.safetensors.index.json"
    if not index.exists() or not _matching(folder, WEIGHTS[:1]):
        return []
    return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))


def weights_checksum(folder: Path) -> str:
    return _checksum(_matching(folder, WEIGHTS))


def model_checksum(folder: Path, weights: str) -> str:
    """Of all that decides a text's vector: `weights_checksum`, the settings, tokens and pooling."""
    vocabulary = _matching(folder, _VOCABULARIES[:1]) or [
        path
        for pattern in (*_VOCABULARIES, "merges.txt", "*token*.json")
        for path in sorted(folder.glob(pattern))
    ]
    pooling = Pooling.of_model(folder)
    facts = [weights, _checksum([folder / "config.json", *vocabulary]), pooling.mode]
    digest = hashlib.sha256(" ".join([*facts, *pooling.dense]).encode())
    for matrix in pooling.dense.values():
        digest.update(matrix.tobytes())
    return digest.hexdigest()


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The files of the first pattern that has any."""
    found = (sorted(filter(Path.is_file, folder.glob(pattern))) for pattern in patterns)
    return next(filter(None, found), [])


def _checksum(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
