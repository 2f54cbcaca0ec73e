"""Optional dependencies: saying what to install when one is missing."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from crosstone.errors import CrosstoneError

# The extras leave these out on any later Python, for which they have no wheels.
_NEWEST_PYTHON = {"gensim": (3, 13)}


@contextmanager
def needs_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice.

    Parameters
    ----------
    extra
        The extra that brings the block's imports, such as "train".
    what
        What needs it, as the subject of a sentence, such as "Fitting SymAsym".
    """
    try:
        yield
    except ModuleNotFoundError as error:
        missing = (error.name or "a package").partition(".")[0]
        advice = f'In your clone of crosstone, run: pip install ".[{extra}]"'
        if (newest := _NEWEST_PYTHON.get(missing)) and sys.version_info[:2] > newest:
            advice = f"It needs Python {newest[0]}.{newest[1]} or older, so switch first. {advice}"
        raise CrosstoneError(f"{what} needs {missing}, which is not installed. {advice}") from error


def check_extra(extra: str, what: str, packages: Iterable[str]) -> None:
    """Give the advice of `needs_extra` before slow work starts, without importing `packages`."""
    with needs_extra(extra, what):
        for name in packages:
            if find_spec(name) is None:
                raise ModuleNotFoundError(name=name)
