"""Working in a forked process, which has its parent's memory and none of its threads."""

import os
import threading
from collections.abc import Callable
from functools import cache

from crosstone.errors import CrosstoneError

_FIRST_PROCESS = os.getpid()
_PATIENCE_SECONDS = 5


def after_fork(reset: Callable[[], None]) -> None:
    """Call `reset` at the start of every forked child."""
    if hasattr(os, "register_at_fork"):  # Windows can't fork.
        os.register_at_fork(after_in_child=reset)


def check_polars() -> None:
    """Refuse to go on where polars would wait for ever for its parent's threads."""
    if os.getpid() != _FIRST_PROCESS and not _polars_answers(os.getpid()):
        raise CrosstoneError(
            "Tables can't be read or scored in a process that was forked after polars had been "
            'used. Start the workers with multiprocessing.get_context("spawn").'
        )


@cache
def _polars_answers(_process: int) -> bool:
    """Only a trial tells whether the parent had started polars' threads."""
    import polars as pl

    frame = pl.DataFrame({"number": [1, 2, 1]})
    trial = threading.Thread(target=lambda: frame.group_by("number").len(), daemon=True)
    trial.start()
    trial.join(_PATIENCE_SECONDS)
    return not trial.is_alive()
