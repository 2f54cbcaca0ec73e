"""The analyses on disk: a private folder for each, with its files, its choices and its results."""

import datetime
import json
import re
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from crosstone.errors import CrosstoneError
from crosstone.files import readable_name, replacing
from crosstone.reviews import Overrides
from crosstone.reviews.limits import MB

FORMAT_VERSION = 1
MANIFEST = "analysis.json"
# docs/app.md states the same figures.
MAX_UPLOAD_BYTES = 500 * MB
MAX_FILES = 50

_KEY = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}")
_PRIVATE = 0o700


class MissingError(CrosstoneError):
    """No such analysis or file."""


class Upload(BaseModel):
    """A copy of one of the user's files, which lies at files/`number`/`name`."""

    number: int
    name: str
    choices: Overrides = Overrides()

    @property
    def is_automatic(self) -> bool:
        """Whether every choice is left to the reader."""
        return all(value in (None, (), []) for value in vars(self.choices).values())


class Entry(BaseModel):
    """analysis.json. `earlier` is the key of the analysis that this one is compared with.

    `copy_number` tells a copy from its original, which has 0, and from the other copies.
    """

    format_version: int = FORMAT_VERSION
    created: datetime.datetime
    files: list[Upload] = []
    earlier: str | None = None
    copy_number: int = 0

    @property
    def name(self) -> str:
        first, *others = [file.name for file in self.files] or ["No files"]
        name = f"{first} and {len(others)} more" if others else first
        return name + {0: "", 1: " (copy)"}.get(self.copy_number, f" (copy {self.copy_number})")

    def file(self, number: int) -> Upload:
        for file in self.files:
            if file.number == number:
                return file
        raise MissingError("That file has been removed. Reload the page.")


class Store:
    """Every change is written whole before it is answered, so a restart loses nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
        self._lock = threading.RLock()

    def private_folder(self, name: str) -> Path:
        """A folder that other users can't enter, whoever can enter the store's own."""
        (folder := self.folder / name).mkdir(_PRIVATE, exist_ok=True)
        folder.chmod(_PRIVATE)
        return folder

    def keys(self) -> list[str]:
        """Newest first."""
        names = (path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))
        return sorted(filter(_KEY.fullmatch, names), reverse=True)

    def create(self) -> str:
        now = datetime.datetime.now(datetime.UTC)
        key = f"{now:%Y%m%d-%H%M%S}-{now.microsecond >> 4:04x}{secrets.token_hex(2)}"
        _write(Entry(created=now), self.private_folder(key))
        return key

    def create_from(self, paths: Sequence[Path]) -> str:
        """A new analysis with copies of these files, or none if one can't be taken."""
        key = self.create()
        with self.deleting_on_failure(key):
            for path in paths:
                check_upload(path.name, path.stat().st_size)
                with self.adding(key, readable_name(path.name)) as copy:
                    shutil.copyfile(path, copy)
        return key

    @contextmanager
    def deleting_on_failure(self, key: str) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.delete(key)
            raise

    def read(self, key: str) -> Entry:
        try:
            stored = json.loads((self._place(key) / MANIFEST).read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return Entry.model_validate(stored)
        except MissingError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise CrosstoneError(f"This analysis is damaged: {MANIFEST} is unreadable.") from error
        raise CrosstoneError("A newer crosstone saved this analysis. Upgrade to open it.")

    @contextmanager
    def changing(self, key: str) -> Iterator[Entry]:
        """What the block does to the entry is saved, unless it fails."""
        with self._lock:
            yield (entry := self.read(key))
            _write(entry, self._place(key))

    def delete(self, key: str) -> None:
        with self._lock:
            place = self._place(key)
            # The manifest goes last, so that whatever can't be deleted now stays listed.
            for part in filter(Path.is_dir, list(place.iterdir())):
                shutil.rmtree(part)
            shutil.rmtree(place)

    @contextmanager
    def adding(self, key: str, name: str) -> Iterator[Path]:
        """A path at which to write a file, which joins the analysis when the block ends."""
        if name in ("", "..") or "\0" in name or Path(name).name != name:
            raise CrosstoneError(f"{name!r} is not the name of a file.")
        with self._lock:
            _check_room(self.read(key))
            (files := self._place(key) / "files").mkdir(exist_ok=True)
            taken = [int(path.name) for path in files.iterdir() if path.name.isdecimal()]
            upload = Upload(number=max(taken, default=0) + 1, name=name)
            (path := self.path(key, upload)).parent.mkdir()
        try:
            yield path
            with self.changing(key) as entry:
                _check_room(entry)
                entry.files.append(upload)
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise

    def remove(self, key: str, number: int) -> None:
        """Take a file out of an analysis, and delete its copy."""
        with self.changing(key) as entry:
            entry.files.remove(upload := entry.file(number))
        # Its folder stays, so that no later file gets the same number.
        self.path(key, upload).unlink(missing_ok=True)

    def path(self, key: str, upload: Upload) -> Path:
        return self._place(key) / "files" / str(upload.number) / upload.name

    def results(self, key: str) -> Path:
        """The folder that `analyze` writes."""
        return self._place(key) / "results"

    def is_finished(self, key: str) -> bool:
        return (self.results(key) / "summary.json").exists()

    def summary(self, key: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.results(key) / "summary.json").read_bytes()))
        except (ValueError, TypeError) as error:
            raise CrosstoneError("This analysis is damaged: summary.json is unreadable.") from error

    def _place(self, key: str) -> Path:
        if not (_KEY.fullmatch(key) and (self.folder / key / MANIFEST).exists()):
            raise MissingError("There is no such analysis. It may have been deleted.")
        return self.folder / key


def check_upload(name: str, size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise CrosstoneError(
            f"{name} is larger than the app's limit of {MAX_UPLOAD_BYTES // MB:,} MB. "
            "Use a part of it, or the command `crosstone analyze`."
        )


def _check_room(entry: Entry) -> None:
    if len(entry.files) >= MAX_FILES:
        raise CrosstoneError(f"An analysis can have at most {MAX_FILES} files.")


def _write(entry: Entry, place: Path) -> None:
    with replacing(place / MANIFEST) as draft:
        draft.write_text(entry.model_dump_json(indent=1), encoding="utf-8")
