"""Sentiment and aspects for reviews from a domain that nobody has labelled."""

from typing import TYPE_CHECKING

from crosstone import forks as _forks  # noqa: F401 (it notes which process came first)
from crosstone.errors import CrosstoneError
from crosstone.lazy import lazy_names

if TYPE_CHECKING:
    from crosstone.jobs.analysis import analyze
    from crosstone.methods.asm import ASM
    from crosstone.methods.symasym import SymAsym
    from crosstone.model.adapter import SentimentAdapter
    from crosstone.model.loading import load

__all__ = ["ASM", "CrosstoneError", "SentimentAdapter", "SymAsym", "analyze", "load"]

# Imported on first use, so that `--help` and `predict` don't wait for scikit-learn.
__getattr__ = lazy_names(
    __name__,
    {
        "ASM": ".methods.asm",
        "SentimentAdapter": ".model.adapter",
        "SymAsym": ".methods.symasym",
        "analyze": ".jobs.analysis",
        "load": ".model.loading",
    },
)


def __dir__() -> list[str]:
    return __all__
