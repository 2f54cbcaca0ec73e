"""ASM, its ablations and its baselines by name."""

from collections.abc import Callable
from functools import partial

from crosstone.methods.asm.baselines.bo import BO
from crosstone.methods.asm.baselines.moe import MoE
from crosstone.methods.asm.estimator import ASM
from crosstone.methods.estimator import Estimator
from crosstone.methods.symasym import SymAsym

_RANDOM_DATA = partial(ASM, preset="separate", selection="random", weighting="equal")

#: Each takes `random_state`.
METHODS: dict[str, Callable[..., Estimator]] = {
    "asm": ASM,
    "asm-separate": partial(ASM, preset="separate"),
    "asm-paper": partial(ASM, preset="paper"),
    "asm-contextual": partial(ASM, vectors="contextual"),
    "asm-mean": partial(ASM, preset="separate", weighting="equal"),
    "asm-random": _RANDOM_DATA,
    "bo": BO,
    "moe": MoE,
    # Like networks with different data, averaged: the nearest form of EM that can be rebuilt.
    "em": _RANDOM_DATA,
    "bert": partial(
        SymAsym,
        encoder="google-bert/bert-base-uncased",
        encoding="fine-tuned",
        variant="pooled",
        search=False,
    ),
}
