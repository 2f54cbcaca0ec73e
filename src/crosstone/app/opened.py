"""The analysis that is being read and corrected, which stays in memory between requests."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from crosstone.app.store import MissingError, Store
from crosstone.errors import CrosstoneError
from crosstone.insights.corrections import FILE_NAME
from crosstone.jobs.correcting import open_analysis
from crosstone.jobs.result import Analysis


class Opened:
    """A correction is on disk before it is answered. The slow outputs follow when needed."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.RLock()
        self._key = ""
        self._analysis: Analysis | None = None
        self._stamps: list[int] = []
        self._has_old_outputs = False

    def get(self, key: str) -> Analysis:
        with self._lock:
            if not self._store.is_finished(key):
                raise MissingError("This analysis has no results yet.")
            if key != self._key:
                self.close()
            # A person or the command may have changed the folder since.
            if self._analysis is None or self._stamps != self._stamps_of(key):
                self._keep(key, open_analysis(self._store.results(key)))
            assert self._analysis
            return self._analysis

    def change(self, key: str, change: Callable[[Analysis], Analysis]) -> Analysis:
        with self._lock:
            changed = change(self.get(key))
            changed.save_corrections()
            self._keep(key, changed)
            self._has_old_outputs = True
            return changed

    def output(self, key: str, name: str) -> Path:
        """One of the analysis's outputs, with every correction so far."""
        results = self._store.results(key)
        if not (results / FILE_NAME).exists():
            return results / name
        with self._lock:
            if not (analysis := self.get(key)).paths:
                analysis.save()
                self._keep(key, analysis)
                self._has_old_outputs = False
            return analysis.paths.get(name, results / name)

    def summary(self, key: str) -> dict[str, Any]:
        with self._lock:
            is_newer = key == self._key and self._has_old_outputs
            return self.get(key).summary if is_newer else self._store.summary(key)

    def delete(self, key: str) -> None:
        """Under the lock, so that no late save brings a part of it back."""
        with self._lock:
            if key == self._key:
                self._has_old_outputs = False
                self.close()
            self._store.delete(key)

    def close(self) -> None:
        with self._lock:
            if self._has_old_outputs:
                # Nothing is lost if this fails, and the next download tries again and says why.
                with suppress(CrosstoneError):
                    self.output(self._key, "summary.json")
            self._key, self._analysis, self._has_old_outputs = "", None, False

    def _keep(self, key: str, analysis: Analysis) -> None:
        self._key, self._analysis, self._stamps = key, analysis, self._stamps_of(key)

    def _stamps_of(self, key: str) -> list[int]:
        paths = (self._store.results(key) / name for name in (FILE_NAME, "summary.json"))
        return [path.stat().st_mtime_ns for path in paths if path.exists()]
