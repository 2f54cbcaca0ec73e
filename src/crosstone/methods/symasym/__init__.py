"""SymAsym: symmetry- and asymmetry-aware adaptation from several sources, and its baselines."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crosstone.methods.symasym.estimator import METHODS, SymAsym

__all__ = ["METHODS", "SymAsym"]


def __getattr__(name: str) -> Any:
    """Loading a saved model imports this package, and must not wait for the training libraries."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.estimator"), name)
