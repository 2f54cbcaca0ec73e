"""The process that analyses. It keeps its models loaded between jobs, and is killed to cancel."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from crosstone.errors import CrosstoneError
from crosstone.progress import Step, watching


class Worker:
    """Starts at once, so that it has done its imports by the time that a file has been chosen."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end,))
        self._process.start()
        far_end.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def analyze(self, arguments: Mapping[str, Any], watcher: Callable[[Step], None]) -> None:
        """Wait for `analyze(**arguments)`. Every failure, a kill too, is a CrosstoneError."""
        try:
            self._pipe.send(arguments)
            while isinstance(message := self._pipe.recv(), Step):
                watcher(message)
        except (EOFError, OSError):
            self._process.join()
            message = (
                "The analysis stopped without warning. It may have run out of memory, or met a "
                "fault that the app's terminal shows."
            )
        if message:
            raise CrosstoneError(message)

    def kill(self) -> None:
        """With any process of its own, such as one that converts a model."""
        if sys.platform != "win32" and self._process.pid and self.is_alive:
            with suppress(ProcessLookupError):  # It has no group of its own yet.
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.join()


def _work(pipe: Connection) -> None:
    # Ctrl-C is for the server, which then kills this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from crosstone.jobs.analysis import analyze

    with suppress(EOFError), watching(pipe.send):
        while arguments := pipe.recv():
            try:
                analyze(**arguments)
            except (CrosstoneError, OSError) as error:
                pipe.send(str(error))
            else:
                pipe.send(None)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
