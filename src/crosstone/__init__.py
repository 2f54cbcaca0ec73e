"""Sentiment and aspects for reviews from a domain that nobody has labelled."""

from typing import TYPE_CHECKING

from crosstone import forks as _forks  # noqa: F401 (it notes which process came first)
from crosstone.errors import CrosstoneError
from crosstone.lazy import lazy_names

if TYPE_CHECKING:
    from crosstone.insights.corrections import Correction
    from crosstone.jobs.analysis import analyze
    from crosstone.jobs.correcting import open_analysis
    from crosstone.methods.asm import ASM
    from crosstone.methods.symasym import SymAsym
    from crosstone.model.adapter import SentimentAdapter
    from crosstone.model.loading import load

__all__ = [
    "ASM",
    "Correction",
    "CrosstoneError",
    "SentimentAdapter",
    "SymAsym",
    "analyze",
    "load",
    "open_analysis",
]

# Imported on first use, so that `--help` and `predict` don't wait for scikit-learn.
__getattr__ = lazy_names(
    __name__,
    {
        "ASM": ".methods.asm",
        "Correction": ".insights.corrections",
        "SentimentAdapter": ".model.adapter",
        "SymAsym": ".methods.symasym",
        "analyze": ".jobs.analysis",
        "load": ".model.loading",
        "open_analysis": ".jobs.correcting",
    },
)


def __dir__() -> list[str]:
    return __all__
