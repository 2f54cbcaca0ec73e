"""Where the cache lives, and how outputs appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

from crosstone.errors import CrosstoneError

PathLike: TypeAlias = str | os.PathLike[str]


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("CROSSTONE_CACHE") or user_cache_path("crosstone")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(destination: PathLike) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `destination` only on success."""
    final = Path(destination).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{final.name}.", suffix=".partial", dir=final.parent))
    draft, previous = scratch / final.name, scratch / f"previous-{final.name}"
    try:
        yield draft
        # No system renames one folder over another, so the old one steps aside first.
        if draft.is_dir() and final.is_dir():
            final.rename(previous)
        draft.replace(final)
    finally:
        if previous.exists() and not final.exists():
            previous.rename(final)
        shutil.rmtree(scratch, ignore_errors=True)


def holds_input(output: PathLike, inputs: Iterable[object]) -> object | None:
    """The first of `inputs` that is the file `output`, or lies in that folder."""
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            continue
        path = os.path.expanduser(given)  # noqa: PTH111
        # Unlike Path's method, this one takes any string, such as a long list of aspects.
        if os.path.exists(path) and Path(output).exists():  # noqa: PTH110
            real = Path(path).resolve()
            if any(part.samefile(output) for part in (real, *real.parents)):
                return given
    return None


def protect_inputs(inputs: Sequence[object], outputs: Iterable[PathLike]) -> None:
    """Refuse to go on if writing `outputs` would replace an input file or its folder."""
    for output in outputs:
        if given := holds_input(output, inputs):
            raise CrosstoneError(
                f"Writing {output} would overwrite the input {given}. Choose another --out."
            )
