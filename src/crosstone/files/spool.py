"""Keeping frames in memory while they are small, and on disk once they are not."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import polars as pl

from crosstone.files.paths import WriteError, cache_folder

#: What a spool may hold in memory, unless it is given another `room`.
ROOM_BYTES = 64_000_000
_CELL_BYTES = 16  # polars' own estimate leaves out what a cell of text costs besides its bytes.
_ADVICE = "The work on a large file waits there, so free some space or set CROSSTONE_CACHE"


def parquet_bytes(frame: pl.DataFrame) -> bytes:
    """Python then does the writing, so that a failure is an OSError."""
    frame.write_parquet(buffer := io.BytesIO(), compression_level=1, statistics=False)
    return buffer.getvalue()


class Spool:
    """Frames by number. Once they outgrow the room, all of them move to one file, as Parquet.

    Only this user can open that file, and the system removes it when the spool is collected or
    the process ends, even by a kill. It lies in the cache, because /tmp is often memory.
    """

    def __init__(self, room: float | None = None) -> None:
        self._room = ROOM_BYTES if room is None else room
        #: A frame, or its offset and size in the file.
        self._kept: list[pl.DataFrame | tuple[int, int]] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None

    def keep(self, frame: pl.DataFrame) -> int:
        """Add a frame, and give its number."""
        self._kept.append(frame)
        cells = frame.height * frame.dtypes.count(pl.String())
        self._bytes += int(frame.estimated_size()) + _CELL_BYTES * cells
        if self._bytes > self._room:
            for number, held in enumerate(self._kept):
                if isinstance(held, pl.DataFrame):
                    self._kept[number] = self._write(parquet_bytes(held))
        return len(self._kept) - 1

    def read(self, number: int, columns: Sequence[int]) -> pl.DataFrame:
        """The frame's columns at these positions, since polars takes some names for patterns."""
        if isinstance(kept := self._kept[number], pl.DataFrame):
            return pl.DataFrame([kept.to_series(position) for position in columns])
        assert self._file
        with self._lock:
            self._file.seek(kept[0])
            content = self._file.read(kept[1])
        return pl.read_parquet(content, columns=list(columns))

    def _write(self, content: bytes) -> tuple[int, int]:
        folder = cache_folder("scratch")
        try:
            if not self._file:
                self._file, self._lock = tempfile.TemporaryFile(dir=folder), threading.Lock()  # noqa: SIM115
                weakref.finalize(self, _discard, self._file)
            with self._lock:
                offset = self._file.seek(0, os.SEEK_END)
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            reason = f"{error.strerror or error}. {_ADVICE}"
            raise WriteError(error.errno, reason, str(folder)) from error
        return offset, len(content)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries a failed write again.
        file.close()
