"""The weights of the objective and the length of training."""

import math
from dataclasses import dataclass

from crosstone.errors import CrosstoneError


@dataclass(frozen=True)
class Settings:
    """A weight of 0 switches its term off."""

    #: α: the weight of an implicit sentence in the classification loss; an explicit one has 1.
    implicit_weight: float = 1.5
    #: β
    aspect_weight: float = 0.1
    #: η
    contrastive_weight: float = 0.1
    #: λ times the number of sources, so that one value suits any number of them.
    alignment_weight: float = 0.3
    #: γ
    direction_weight: float = 0.3
    #: The weight of DANN's domain classifier, which is no part of SymAsym.
    adversarial_weight: float = 0.0
    #: τ
    temperature: float = 0.2
    #: K
    clusters: int = 4
    #: Weight source rows to the target's class shares. False gives the published loss.
    shift_aware: bool = True
    #: Those shares, in the order of the classes, if they are known. Otherwise they are estimated.
    target_shares: tuple[float, ...] | None = None
    steps: int = 200
    #: Source rows in a batch. The target adds half as many.
    batch_size: int = 128
    learning_rate: float = 3e-3
    weight_decay: float = 1.0
    #: The width of the trainable layer over frozen vectors.
    width: int = 64

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in ("shift_aware", "target_shares"):
                continue
            may_be_zero = name.endswith(("_weight", "_decay")) and name != "implicit_weight"
            if not math.isfinite(value) or value < 0 or (value == 0 and not may_be_zero):
                least = "0 or more" if may_be_zero else "above 0"
                raise CrosstoneError(f"The setting `{name}` must be {least}, not {value}.")
