"""Knowing that a folder in the cache is still as it was written."""

import json
import mmap
import zlib
from pathlib import Path

from crosstone.files.workspace import replacing

#: The CRC-32 of each file in the folder.
MANIFEST = "checksums.json"


def write_manifest(folder: Path) -> None:
    checksums = {path.name: _crc(path) for path in sorted(folder.iterdir()) if path.is_file()}
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(checksums), encoding="utf-8")


def is_intact(folder: Path) -> bool:
    try:
        recorded = json.loads((folder / MANIFEST).read_bytes())
        return bool(recorded) and all(_crc(folder / name) == recorded[name] for name in recorded)
    except (OSError, ValueError, TypeError):
        return False


def _crc(path: Path) -> int:
    """Every start pays for this, and SHA-256 takes three times as long."""
    if not path.stat().st_size:
        return 0
    # In one call, a thread needn't wait for Python's lock again after every block.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return zlib.crc32(content)
