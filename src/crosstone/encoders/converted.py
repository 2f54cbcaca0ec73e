"""The cache of converted models: making a copy, and knowing later that it is still whole."""

import json
import subprocess
import sys
import zlib
from pathlib import Path

from crosstone.encoders.pooling import Pooling
from crosstone.errors import CrosstoneError
from crosstone.files import replacing
from crosstone.progress import progress

#: The CRC-32 of each file, written once the copy has passed its checks.
MANIFEST = "checksums.json"


def is_intact(folder: Path) -> bool:
    try:
        recorded = json.loads((folder / MANIFEST).read_bytes())
        return bool(recorded) and all(_crc(folder / name) == recorded[name] for name in recorded)
    except (OSError, ValueError, TypeError):
        return False


def make_copy(name: str, source: Path, pooling: Pooling, folder: Path, *difference: Path) -> None:
    """A `difference` is a file of what to add to the weights in `source`."""
    print(f"Preparing {name} for fast scoring (once)", file=sys.stderr)
    with progress(f"Preparing {name}"), replacing(folder) as draft:
        if problem := _run("convert", source, draft, pooling.mode, *difference):
            raise CrosstoneError(
                f"Can't prepare the model {name}: {problem}\nIts copy goes in {folder.parent}."
            )
        pooling.save_dense(draft)
        write_manifest(draft)


def is_usable_without_manifest(folder: Path) -> bool:
    """Whether crosstone 0.1 made this copy, with no checksums, and no fault can be found in it."""
    if not folder.is_dir() or (folder / MANIFEST).exists():
        return False
    return not any(map(_has_hole, folder.glob("*.*"))) and not _run("trial", folder)


def write_manifest(folder: Path) -> None:
    checksums = {path.name: _crc(path) for path in sorted(folder.iterdir()) if path.is_file()}
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(checksums), encoding="utf-8")


def _crc(path: Path) -> int:
    """Every start pays for this, and SHA-256 takes three times as long."""
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
    return crc


def _has_hole(path: Path) -> bool:
    """A crash or a broken copy leaves longer runs of zeros than trained weights have."""
    hole = bytes(1 << 15)
    with path.open("rb") as file:
        return hole in iter(lambda: file.read(len(hole)), b"")


def _run(module: str, *arguments: Path | str) -> str | None:
    """Why the module failed, if it did. In another process, its memory and imports go with it."""
    command = [sys.executable, "-P", "-m", f"crosstone.encoders.{module}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if not done.returncode:
        return None
    last_line = (done.stderr.strip().splitlines() or ["it ran out of memory"])[-1]
    return last_line.removeprefix("crosstone.errors.CrosstoneError: ")
