"""Putting several files in place, all or none.

A workspace lies in the folder that it writes to. Drafts wait in its `new`, and what they replace
steps aside into its `old`. Moving the last draft commits the swap. Until then `settle` undoes it,
whether it was stopped by an error or by a kill.
"""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from crosstone.files.paths import WriteError, naming_failures
from crosstone.files.permissions import keep_permissions
from crosstone.files.receipts import checksum

NEW, _OLD, _JOURNAL = "new", "old", "swap.json"


def swap(workspace: Path, names: Sequence[str], obsolete: Sequence[str] = ()) -> None:
    """Move the drafts `names` into the workspace's folder, and the `obsolete` files out of it."""
    folder, new, old = workspace.parent, workspace / NEW, workspace / _OLD
    *earlier, last = names
    with naming_failures(folder / last):
        old.mkdir()
        journal = {"earlier": {name: checksum(new / name) for name in earlier}, "last": last}
        (workspace / _JOURNAL).write_text(json.dumps(journal), encoding="ascii")
    for name in names:
        with naming_failures(folder / name):
            keep_permissions(folder / name, new / name)
    # The last file is replaced in one step, but no system renames one folder over another.
    for name in [*obsolete, *(names if (new / last).is_dir() else earlier)]:
        if os.path.lexists(folder / name):
            move(folder / name, old / name, output=folder / name)
    for name in names:
        move(new / name, folder / name, output=folder / name)


def move(source: Path, destination: Path, output: Path) -> None:
    try:
        source.replace(destination)
    except OSError as error:
        advice = ". If it is open in another program, close it" * isinstance(error, PermissionError)
        raise WriteError(error.errno, f"{error.strerror or error}{advice}", str(output)) from error


def settle(workspace: Path) -> None:
    """Undo a swap that was not committed, then discard the drafts and what was replaced."""
    try:
        journal = json.loads((workspace / _JOURNAL).read_bytes())
    except (FileNotFoundError, ValueError):  # Nothing moves until the journal is complete.
        journal = None
    if journal and (workspace / NEW / journal["last"]).exists():
        _undo(workspace, journal["earlier"])
    (workspace / _JOURNAL).unlink(missing_ok=True)
    for name in (NEW, _OLD):
        shutil.rmtree(workspace / name, ignore_errors=True)


def _undo(workspace: Path, checksums: dict[str, str]) -> None:
    """Whatever somebody has edited or put in the folder since then stays where it is."""
    folder = workspace.parent
    for path in [path for path in folder.iterdir() if path.name in checksums]:
        draft = workspace / NEW / path.name
        if not draft.exists() and checksum(path) == checksums[path.name]:
            move(path, draft, output=path)
    for aside in list((workspace / _OLD).iterdir()):
        if not os.path.lexists(path := folder / aside.name):
            move(aside, path, output=path)
