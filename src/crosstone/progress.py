"""Progress bars, shown on a terminal once work has lasted long enough to need one."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm


@dataclass(frozen=True)
class Step:
    """How far one piece of work has come in so many `seconds`."""

    description: str
    done: int
    total: int | None
    unit: str
    seconds: float


_watcher: ContextVar[Callable[[Step], None] | None] = ContextVar("watcher", default=None)


def progress(
    description: str,
    items: Iterable[Any] | None = None,
    *,
    total: int | None = None,
    unit: str = "reviews",
) -> Any:
    """Iterate over the result, or use it as a context manager and call its `update`."""
    if watcher := _watcher.get():
        return _WatchedBar(watcher, items, description, total, unit)
    return tqdm(items, description, total, leave=False, unit=f" {unit}", delay=1, disable=None)


@contextmanager
def watching(watcher: Callable[[Step], None]) -> Iterator[None]:
    """Inside this block no bar is drawn, and `watcher` is told each time that one would be."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class _WatchedBar(tqdm):  # type: ignore[misc]
    # tqdm's own is shared between processes, and is reported as leaked if one is killed.
    _lock = threading.RLock()

    def __init__(
        self,
        watcher: Callable[[Step], None],
        items: Iterable[Any] | None,
        description: str,
        total: int | None,
        unit: str,
    ) -> None:
        self._watcher = watcher
        super().__init__(items, description, total, unit=unit, file=io.StringIO(), miniters=1)

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        self._watcher(Step(self.desc, self.n, self.total, self.unit, self.format_dict["elapsed"]))
