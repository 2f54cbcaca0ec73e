"""The rule for every output: replace only what the same job wrote and nobody has changed."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from filelock import Timeout

from crosstone.errors import CrosstoneError
from crosstone.files.paths import PathLike, naming_failures
from crosstone.files.receipts import checksum, receipts, write_receipt
from crosstone.files.swap import NEW, move, swap
from crosstone.files.workspace import RESUMABLE, clear_abandoned, clear_unlocked, workspace

_LOG = logging.getLogger(__name__)
# Long enough for another run to finish clearing the workspace.
_PATIENCE_SECONDS = 1


class Outputs:
    """The files that a job writes into a folder. Where a name is taken, the file gets a number.

    `inputs` are never replaced. Outputs that vouch for themselves, as a model does by its
    checksum, give `is_intact` and leave no receipt.
    """

    def __init__(
        self,
        folder: PathLike,
        job: str,
        names: Sequence[str],
        inputs: Sequence[object] = (),
        is_intact: Callable[[Path], bool] | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser()
        #: Where each output went, by its usual name, once `writing` has ended.
        self.paths: dict[str, Path] = {}
        self._job, self._names, self._inputs, self._is_intact = job, names, inputs, is_intact
        self._drafts: dict[str, Path] = {}

    def check(self) -> None:
        """Refuse now, before any work is done, if the outputs could not be written."""
        real = Path(os.path.realpath(self.folder))
        with naming_failures(self.folder):
            nearest = next(part for part in (real, *real.parents) if os.path.lexists(part))
            if not nearest.is_dir() or not os.access(nearest, os.W_OK):
                raise CrosstoneError(
                    f"Can't write into {self.folder}: {nearest} is not a writable folder."
                )
            clear_abandoned(real)
            for name in self._names:
                clear_unlocked(real / name)
            self._check_names(self._plan(self._unchanged()))

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[None]:
        """Put every `draft` of this block in place when it ends, or none if anything fails."""
        self._drafts = {}
        with ExitStack() as stack:
            with naming_failures(self._shown(self._names[0])):
                real, timeout = self.folder.resolve(), -1 if wait else _PATIENCE_SECONDS
                try:
                    self._workspace = stack.enter_context(workspace(real, self._job, timeout))
                except Timeout:
                    raise CrosstoneError(
                        f"Another run is writing {self._shown(self._names[0])}. "
                        "Wait, or choose another --out."
                    ) from None
            yield
            with naming_failures(self._shown(self._names[0])):
                self._publish()

    @contextmanager
    def draft(self, name: str) -> Iterator[Path]:
        """A path at which to write the output `name`."""
        self._drafts[name] = draft = self._workspace / NEW / name
        with naming_failures(self._shown(name), draft):
            yield draft

    @property
    def resumable(self) -> Path:
        """While writing: a folder for finished work, which outlives a run that fails."""
        (folder := self._workspace / RESUMABLE).mkdir(exist_ok=True)
        return folder

    def _shown(self, name: str) -> Path:
        return self.folder / name

    def _check_names(self, planned: dict[str, str]) -> None:
        """Any name will do."""

    def _unchanged(self) -> dict[str, str | None]:
        """The files of earlier runs that are as those left them, with their checksums."""
        if self._is_intact:
            paths = (self.folder / name for name in self._names)
            return {path.name: None for path in paths if path.exists() and self._is_intact(path)}
        listed = {each for line in receipts(self.folder, self._job).values() for each in line}
        if not listed:
            return {}
        usual = map(Path, self._names)
        names = "|".join(rf"{re.escape(p.stem)}(-\d+)?{re.escape(p.suffix)}" for p in usual)
        found = {p.name: checksum(p) for p in self.folder.iterdir() if re.fullmatch(names, p.name)}
        return {name: digest for name, digest in found.items() if digest in listed}

    def _plan(self, unchanged: dict[str, str | None]) -> dict[str, str]:
        """The first name that is free for each output."""
        planned = {}
        for name in self._names:
            path = next(p for p in _numbered(self.folder / name) if self._is_free(p, unchanged))
            if path.is_file():
                # This changes nothing, but fails on Windows while a program holds the file.
                move(path, path, output=self._shown(path.name))
            planned[name] = path.name
        return planned

    def _is_free(self, path: Path, unchanged: dict[str, str | None]) -> bool:
        return not os.path.lexists(path) or (path.name in unchanged and not self._must_stay(path))

    def _must_stay(self, path: Path) -> bool:
        """An earlier output stays, although unchanged, while it is an input or is read-only."""
        is_writable = all(os.access(part, os.W_OK) for part in (path, *path.glob("*")))
        return not is_writable or self._input_in(path) is not None

    def _publish(self) -> None:
        """Names are settled only now, since a file may have been edited during the work."""
        unchanged = self._unchanged()
        planned = {name: to for name, to in self._plan(unchanged).items() if name in self._drafts}
        drafts = [draft.replace(draft.with_name(planned[n])) for n, draft in self._drafts.items()]
        names, obsolete = [draft.name for draft in drafts], []
        if not self._is_intact:
            left = [name for name in unchanged if name not in names]
            kept = {name: unchanged[name] for name in left if self._must_stay(self.folder / name)}
            checksums = [*map(checksum, drafts), *kept.values()]
            names.insert(0, write_receipt(self._workspace / NEW, self._job, checksums).name)
            left += [path.name for path in receipts(self.folder, self._job)]
            obsolete = [name for name in left if name not in kept and name not in names]
        swap(self._workspace, names, obsolete)
        self.paths = {name: self._shown(to) for name, to in planned.items()}
        for name, to in planned.items():
            if to != name:
                _LOG.warning("Left %s as it was, and wrote %s", self._shown(name), self._shown(to))

    def _input_in(self, output: Path) -> object | None:
        """The first input that is the file `output`, or lies in that folder."""
        for given in self._inputs:
            if not isinstance(given, str | os.PathLike):
                continue
            path = os.path.expanduser(given)  # noqa: PTH111
            # Unlike Path's method, this one takes any string, such as a long list of aspects.
            if os.path.exists(path) and output.exists():  # noqa: PTH110
                real = Path(path).resolve()
                if any(part.samefile(output) for part in (real, *real.parents)):
                    return given
        return None


class Output(Outputs):
    """One file or folder whose name the user chose, so `check` refuses if that name is taken.

    `content` says what it holds, as in "a model". A link is followed.
    """

    def __init__(
        self,
        path: PathLike,
        content: str,
        inputs: Sequence[object] = (),
        is_intact: Callable[[Path], bool] | None = None,
    ) -> None:
        self._given, self._content = Path(path).expanduser(), content
        real = Path(os.path.realpath(self._given))
        super().__init__(real.parent, real.name, [real.name], inputs, is_intact)

    @property
    def path(self) -> Path:
        """Where it went. It has a number only if its name was taken during the work."""
        return self.paths[self._job]

    @contextmanager
    def drafting(self, *, wait: bool = True) -> Iterator[Path]:
        """A path at which to write the output, which is put in place when the block ends."""
        with self.writing(wait=wait), self.draft(self._job) as draft:
            yield draft

    def _shown(self, name: str) -> Path:
        return self._given if name == self._job else self.folder / name

    def _check_names(self, planned: dict[str, str]) -> None:
        if given := self._input_in(self.folder / self._job):
            raise CrosstoneError(
                f"Writing {self._given} would overwrite the input {given}. Choose another --out."
            )
        if planned[self._job] != self._job:
            if self._given.exists() and not os.access(self._given, os.W_OK):
                raise CrosstoneError(f"Can't write {self._given}: it is read-only.")
            raise CrosstoneError(
                f"{self._given} already exists, and may hold something other than {self._content} "
                "that crosstone wrote and nobody has changed. Move it, or choose another name."
            )


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")
