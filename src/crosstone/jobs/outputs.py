"""Where an analysis goes in its folder, such that no input and no typed-in label is lost."""

import os
import zlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from crosstone.errors import CrosstoneError
from crosstone.files import holds_input, protect_inputs
from crosstone.reviews import Overrides, read_labelled
from crosstone.storage import check_destination

SUMMARY = "summary.json"
_FIXED = (SUMMARY, "reviews.csv", "aspects.csv", "report.html")
# People edit or reuse these and pass them back, often with the same --out.
_PASSED_BACK = ("to-check.csv", "reviews.xlsx", "aspects.toml", "model")


def plan_outputs(
    folder: Path, inputs: Sequence[object], reused: Sequence[object]
) -> dict[str, Path]:
    """A path for each output's usual name. One that holds the user's work gets a number instead."""
    nearest = next(part for part in (folder, *folder.resolve().parents) if part.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise CrosstoneError(f"Can't write into {folder}: {nearest} is not a writable folder.")
    paths = {name: folder / name for name in _FIXED}
    protect_inputs([*inputs, *reused], paths.values())
    for name in _PASSED_BACK:
        usual = folder / name
        numbered = (usual.with_stem(f"{usual.stem}-{n}") if n > 1 else usual for n in count(1))
        paths[name] = next(
            path
            for path in numbered
            if not holds_input(path, [*inputs, *reused]) and not _has_users_work(path)
        )
    if not _is_ours(paths[SUMMARY]) and (taken := [p for p in paths.values() if p.exists()]):
        raise CrosstoneError(
            f"{taken[0]} exists and is not part of an earlier analysis. Choose another --out."
        )
    check_destination(paths["model"])
    return paths


def seal(path: Path) -> None:
    """End a TOML file with its checksum, by which a later run can tell that it was edited."""
    content = path.read_bytes()
    path.write_bytes(content + _seal_of(content))


def _seal_of(content: bytes) -> bytes:
    return b"# Once edited, this file is never overwritten. %08x\n" % zlib.crc32(content)


def _is_ours(summary: Path) -> bool:
    return summary.is_file() and b'"share_intervals"' in summary.read_bytes()


def _has_users_work(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix == ".toml":
        content, length = path.read_bytes(), len(_seal_of(b""))
        return content[-length:] != _seal_of(content[:-length])
    sheet = "To check" if path.suffix == ".xlsx" else None
    try:
        return bool(read_labelled(path, Overrides(label="label", sheet=sheet)).labels)
    except CrosstoneError:
        return False
