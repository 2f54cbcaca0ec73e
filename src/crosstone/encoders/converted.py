"""The cache of converted models: a copy gets its checksums once it has passed a trial."""

import subprocess
import sys
from pathlib import Path

from crosstone.encoders.pooling import Pooling
from crosstone.errors import CrosstoneError
from crosstone.files import replacing
from crosstone.files.manifests import MANIFEST, write_manifest
from crosstone.progress import progress


def make_copy(name: str, source: Path, pooling: Pooling, folder: Path, *difference: Path) -> None:
    """A `difference` is a file of what to add to the weights in `source`."""
    sys.stderr.write(f"Preparing {name} for fast scoring (once)\n")  # Whole, among threads.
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
