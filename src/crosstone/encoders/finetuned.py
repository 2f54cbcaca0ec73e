"""An encoder whose weights have been trained further, and so travel inside the saved model."""

import hashlib
import os
import shutil
import tempfile
import weakref
from pathlib import Path

import numpy as np

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ModelRef
from crosstone.encoders.runtime import Network
from crosstone.storage import Stored

# What the runtime reads. No other name is taken from a folder, or written from a saved model.
_FILES = (
    "config.json",
    "crosstone.json",
    "model.bin",
    "model.safetensors",
    "tokenizer.json",
    "vocabulary.json",
)


class FineTunedEncoder(FrozenEncoder):
    """The files that `encoders.convert` made of it, run from a folder that goes when it does."""

    def __init__(self, name: str, files: dict[str, bytes]) -> None:
        self._files = {file: files[file] for file in _FILES if file in files}
        folder = Path(tempfile.mkdtemp(prefix="crosstone-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        digest = hashlib.sha256()
        for file, content in self._files.items():
            (folder / file).write_bytes(content)
            digest.update(content)
        super().__init__(ModelRef(name, None, digest.hexdigest()))
        self._network = Network(self.ref, folder)

    @classmethod
    def from_folder(cls, name: str, folder: Path) -> "FineTunedEncoder":
        paths = (folder / file for file in _FILES)
        return cls(name, {path.name: path.read_bytes() for path in paths if path.exists()})

    @property
    def network(self) -> Network:
        return self._network

    def to_stored(self) -> Stored:
        arrays = {file: np.frombuffer(content, np.uint8) for file, content in self._files.items()}
        return Stored({"name": self.ref.name}, arrays)

    @classmethod
    def from_stored(cls, stored: Stored) -> "FineTunedEncoder":
        files = {file: array.tobytes() for file, array in stored.arrays.items()}
        return cls(stored.settings["name"], files)

    def __reduce__(self) -> tuple[type["FineTunedEncoder"], tuple[str, dict[str, bytes]]]:
        """scikit-learn copies fitted estimators, and a loaded network can't be copied."""
        return type(self), (self.ref.name, self._files)


def _remove(folder: Path, owner: int) -> None:
    """A forked child shares the folder, and must leave it to its parent."""
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
