"""ASM: a domain-aware topic model, and one topic-attention network for each group of topics."""

from typing import TYPE_CHECKING

from crosstone.lazy import lazy_names

if TYPE_CHECKING:
    from crosstone.methods.asm.corpus import Corpus, read_corpus
    from crosstone.methods.asm.estimator import ASM
    from crosstone.methods.asm.topic_fitting import fit_topics
    from crosstone.methods.asm.variants import METHODS

__all__ = ["ASM", "METHODS", "Corpus", "fit_topics", "read_corpus"]

# Loading a saved model imports this package, and must not wait for scikit-learn.
__getattr__ = lazy_names(
    __name__,
    {
        "ASM": ".estimator",
        "METHODS": ".variants",
        "fit_topics": ".topic_fitting",
        "read_corpus": ".corpus",
        "Corpus": ".corpus",
    },
)
