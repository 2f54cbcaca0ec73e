"""MoE (Guo, Shah and Barzilay 2018): an expert for each source, mixed by a learned metric."""

from crosstone.methods.asm.baselines.fitted import MoEModel, Terms
from crosstone.methods.asm.corpus import Corpus, corpus_of
from crosstone.methods.estimator import Estimator, RandomState, seed_of
from crosstone.methods.task import Task


class MoE(Estimator):
    """A review trusts the sources in whose metric it lies clearly nearer to one class.

    Fitting needs the `train` extra. A saved model scores without it.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or None
        A seed, a generator, or None for another result each time.
    corpus : Corpus, optional
        Unlabelled text that `read_corpus` has read already.
    """

    learns_from = ("unlabelled",)

    def __init__(self, random_state: RandomState = 0, *, corpus: Corpus | None = None) -> None:
        self.random_state = random_state
        self.corpus = corpus

    def _packages(self) -> list[str]:
        return ["torch"]

    def _fit(self, task: Task) -> MoEModel:
        from crosstone.methods.asm.baselines.moe_training import fit_moe

        seed = seed_of(self.random_state, drawn=True)
        return fit_moe(task, Terms.of(corpus_of(task, self.corpus, seed).common), seed)
