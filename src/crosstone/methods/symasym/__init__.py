"""SymAsym: symmetry- and asymmetry-aware adaptation from several sources, and its baselines."""

from typing import TYPE_CHECKING

from crosstone.lazy import lazy_names

if TYPE_CHECKING:
    from crosstone.methods.symasym.estimator import METHODS, SymAsym

__all__ = ["METHODS", "SymAsym"]

# Loading a saved model imports this package, and must not wait for scikit-learn.
__getattr__ = lazy_names(__name__, {"METHODS": ".estimator", "SymAsym": ".estimator"})
