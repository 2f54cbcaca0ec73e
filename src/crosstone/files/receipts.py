"""How a later run knows which files a job wrote, and that nobody has changed them since.

A job leaves a hidden receipt beside its outputs, so it travels when the folder is moved or copied.
The receipt is an empty file with the outputs' checksums in its name: polars refuses to read a
folder of Parquet files that holds any other file, unless that file is empty.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from crosstone.files.paths import hidden_stem

_SUFFIX = ".crosstone"
_WHOLE_FOLDER = "folder"


def checksum(path: Path, name: str | None = None) -> str | None:
    """Of a file's or folder's name and content. None for a link, or for what can't be read."""
    digest = hashlib.sha256(os.fsencode(path.name if name is None else name))
    try:
        if path.is_symlink():
            return None
        if path.is_dir():
            for entry in sorted(set(path.iterdir()) - set(receipts(path, _WHOLE_FOLDER))):
                digest.update(str(checksum(entry)).encode())
        elif path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            return None
    except OSError:
        return None
    return digest.hexdigest()[:10]


def receipts(folder: Path, job: str) -> dict[Path, list[str]]:
    """The job's receipts in `folder`, each with the checksums that it lists."""
    pattern = re.compile(rf"{re.escape(hidden_stem(job))}\.([0-9a-f-]+){re.escape(_SUFFIX)}")
    matches = ((path, pattern.fullmatch(path.name)) for path in folder.glob(f".*{_SUFFIX}"))
    return {path: match[1].split("-") for path, match in matches if match}


def write_receipt(folder: Path, job: str, checksums: Iterable[str | None]) -> Path:
    path = folder / f"{hidden_stem(job)}.{'-'.join(sorted(filter(None, checksums)))}{_SUFFIX}"
    path.touch()
    return path


def add_receipt(folder: Path) -> None:
    """Vouch for a whole folder from inside it, so that it may be renamed."""
    write_receipt(folder, _WHOLE_FOLDER, [checksum(folder, name="")])


def has_receipt(folder: Path) -> bool:
    """Whether the folder is as `add_receipt` left it."""
    listed = receipts(folder, _WHOLE_FOLDER).values()
    return bool(listed) and [checksum(folder, name="")] in listed
