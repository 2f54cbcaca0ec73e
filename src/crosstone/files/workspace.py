"""The hidden folder in which a job drafts its outputs, and clearing those of killed runs.

A run holds its workspace's lock, which the system releases when the process dies.
"""

import glob
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from crosstone.files.paths import PathLike, hidden_stem, naming_failures
from crosstone.files.swap import NEW, settle, swap

#: A workspace's folder for work that a later run can resume from. It holds no review.
RESUMABLE = "scores"
_LOCK = "lock"
# Drafts are private. On Windows that mode would set an ACL, which files keep when they are moved.
_DRAFTS_MODE = 0o777 if sys.platform == "win32" else 0o700


@contextmanager
def workspace(folder: Path, job: str, timeout: float = -1) -> Iterator[Path]:
    """The job's workspace in `folder`, once no other run holds it."""
    path = folder / f"{hidden_stem(job)}.partial"
    folder.mkdir(parents=True, exist_ok=True)
    clear_abandoned(folder)
    with _holding(path, timeout):
        (path / NEW).mkdir(_DRAFTS_MODE)
        yield path
        shutil.rmtree(path / RESUMABLE, ignore_errors=True)


@contextmanager
def replacing(destination: PathLike) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `destination` only on success.

    This replaces whatever is there, so a path that the user chose needs an `Output` instead.
    """
    final = Path(destination).resolve()
    with naming_failures(final), workspace(final.parent, final.name) as path:
        with naming_failures(final, draft := path / NEW / final.name):
            yield draft
        swap(path, [final.name])


def clear_abandoned(folder: Path) -> None:
    """Settle and remove the workspaces in `folder` that no running process holds."""
    for path in list(folder.glob(".*.partial")):
        # A Timeout is an OSError too: the workspace is a live run's, or another user's.
        with suppress(OSError):
            if (path / _LOCK).is_file() and not path.is_symlink():
                with _holding(path, timeout=0):
                    pass
            else:
                path.rmdir()


def clear_unlocked(output: Path) -> None:
    """Remove what a killed crosstone 0.1 left of `output`: its workspaces had random names."""
    for path in list(output.parent.glob(f".{glob.escape(output.name)}.{'?' * 8}.partial")):
        with suppress(OSError):
            if (previous := path / f"previous-{output.name}").exists() and not output.exists():
                previous.rename(output)
            if not (path / _LOCK).exists():
                shutil.rmtree(path)


@contextmanager
def _holding(path: Path, timeout: float) -> Iterator[None]:
    """Lock a workspace, and settle it both before and after the block."""
    lock = FileLock(path / _LOCK)
    while not lock.is_locked:
        path.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # The run that held the workspace has just removed it.
            lock.acquire(timeout)
    try:
        settle(path)
        try:
            yield
        finally:
            settle(path)
            (path / "unfinished").unlink(missing_ok=True)  # The draft of crosstone 0.1's `predict`.
            with suppress(OSError):
                (path / RESUMABLE).rmdir()
            with suppress(OSError):  # Windows removes the lock only on its release.
                (path / _LOCK).unlink()
    finally:
        lock.release()
        with suppress(OSError):
            path.rmdir()
