"""Where the cache lives, and how a file is named in results and in errors."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

from crosstone.errors import CrosstoneError

PathLike: TypeAlias = str | os.PathLike[str]


class WriteError(OSError, CrosstoneError):
    """The system would not write `filename`, as when the disk is full."""

    def __str__(self) -> str:
        return f"Can't write {self.filename}: {self.strerror}."


@contextmanager
def naming_failures(path: Path, draft: Path | None = None) -> Iterator[None]:
    """Report a failed write as one of `path`. The system names no file, or only its draft."""
    try:
        yield
    except OSError as error:
        if isinstance(error, WriteError) and not (
            draft and Path(error.filename).is_relative_to(draft)
        ):
            raise
        raise WriteError(error.errno, error.strerror or str(error), str(path)) from error


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("CROSSTONE_CACHE") or user_cache_path("crosstone")) / name
    with naming_failures(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def hidden_stem(job: str) -> str:
    """How the names of a job's hidden files begin. A name may have only 255 bytes in all."""
    encoded = os.fsencode(job)
    return f".{job if len(encoded) <= 100 else hashlib.sha256(encoded).hexdigest()[:16]}"


def readable_name(name: str) -> str:
    """A file's name as valid text. Bytes that are not UTF-8 are read as Latin-1."""
    encoded = name.encode("utf-8", "surrogateescape")
    try:
        return encoded.decode("utf-8")
    except UnicodeDecodeError:
        return encoded.decode("latin-1")
