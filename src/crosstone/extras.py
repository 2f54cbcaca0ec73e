"""Optional dependencies: saying what to install when one is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from crosstone.errors import CrosstoneError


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
        raise CrosstoneError(
            f"{what} needs {missing}, which is not installed. "
            f'In your clone of crosstone, run: pip install ".[{extra}]"'
        ) from error
