"""Caching a network's outputs, so that fitting and benchmarks compute each only once."""

import hashlib
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError


class OutputCache:
    """Vectors by key, in memory or in a file that several processes may share."""

    def __init__(self, path: Path | None) -> None:
        self._lock, self._is_in_memory = threading.Lock(), path is None
        self._database = sqlite3.connect(path or ":memory:", timeout=120, check_same_thread=False)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value BLOB, crc INTEGER)"
        )

    def get(self, keys: Sequence[bytes]) -> list[Floats | None]:
        """None for a vector that is absent or damaged."""
        with self._lock:
            query = "SELECT value, crc FROM outputs WHERE key = ?"
            rows = [self._database.execute(query, (key,)).fetchone() for key in keys]
        return [
            np.frombuffer(row[0], np.float32) if row and zlib.crc32(row[0]) == row[1] else None
            for row in rows
        ]

    def put(self, keys: Sequence[bytes], vectors: Sequence[Floats]) -> None:
        values = (vector.astype(np.float32).tobytes() for vector in vectors)
        with self._lock, self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)",
                ((key, value, zlib.crc32(value)) for key, value in zip(keys, values, strict=True)),
            )

    def last_row(self) -> int:
        with self._lock:
            return self._database.execute("SELECT max(rowid) FROM outputs").fetchone()[0] or 0

    def forget_after(self, row: int) -> None:
        """Drop what was added since `last_row` gave `row`, unless it is kept in a file."""
        if self._is_in_memory:
            with self._lock, self._database:
                self._database.execute("DELETE FROM outputs WHERE rowid > ?", (row,))

    def close(self) -> None:
        self._database.close()


active_cache: ContextVar[OutputCache | None] = ContextVar("active_cache", default=None)


@contextmanager
def caching(path: Path | None = None) -> Iterator[None]:
    """Inside this block, encoders and teachers reuse what they have already computed.

    With a `path` the results outlive the process. Without one they stay in memory, unless an
    outer block already caches them.
    """
    if path is None and active_cache.get():
        yield
        return
    try:
        with closing(OutputCache(path)) as cache:
            token = active_cache.set(cache)
            try:
                yield
            finally:
                active_cache.reset(token)
    except sqlite3.Error as error:
        raise CrosstoneError(
            f"Can't use the cache {path}: {error}. Free some space, or delete that file."
        ) from error


def cached_rows(name: str, texts: Sequence[str], compute: Callable[[list[str]], Floats]) -> Floats:
    """A float32 row for each text. Under `caching`, `compute` gets only those that are new."""
    cache = active_cache.get()
    if not cache:
        return compute(list(texts)).astype(np.float32)
    keys = [hashlib.sha256(f"{name} {text!a}".encode()).digest()[:16] for text in texts]
    rows = cache.get(keys)
    if missing := [i for i, row in enumerate(rows) if row is None]:
        computed = list(compute([texts[i] for i in missing]).astype(np.float32))
        cache.put([keys[i] for i in missing], computed)
        for i, row in zip(missing, computed, strict=True):
            rows[i] = row
    return np.array(rows)


@contextmanager
def forgetting() -> Iterator[None]:
    """As `caching`, but an outer block's cache in memory doesn't keep what is computed here."""
    with caching():
        cache = active_cache.get()
        assert cache
        before = cache.last_row()
        yield
        cache.forget_after(before)
