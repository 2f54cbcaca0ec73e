"""ASM: a domain-aware topic model, and one topic-attention network for each group of topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crosstone.methods.asm.estimator import ASM
    from crosstone.methods.asm.topic_training import fit_topics
    from crosstone.methods.asm.variants import METHODS

__all__ = ["ASM", "METHODS", "fit_topics"]

# Loading a saved model imports this package, and must not wait for the training libraries.
_HOMES = {"ASM": "estimator", "METHODS": "variants", "fit_topics": "topic_training"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
