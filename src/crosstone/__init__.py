"""Sentiment and aspects for reviews from a domain that nobody has labelled."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crosstone.errors import CrosstoneError

if TYPE_CHECKING:
    from crosstone.jobs.analysis import analyze
    from crosstone.methods.asm import ASM
    from crosstone.methods.symasym import SymAsym
    from crosstone.model.adapter import SentimentAdapter
    from crosstone.model.loading import load

__all__ = ["ASM", "CrosstoneError", "SentimentAdapter", "SymAsym", "analyze", "load"]

# Imported on first use, so that `--help` and `predict` don't wait for the training libraries.
_HOMES = {
    "ASM": "crosstone.methods.asm",
    "SentimentAdapter": "crosstone.model.adapter",
    "SymAsym": "crosstone.methods.symasym",
    "analyze": "crosstone.jobs.analysis",
    "load": "crosstone.model.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crosstone' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
