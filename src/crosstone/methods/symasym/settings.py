"""The weights of the objective and the length of training."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from crosstone.errors import CrosstoneError


def check_boolean(name: str, value: object) -> None:
    """A word such as "no" would otherwise count as True."""
    if value not in (True, False):
        raise CrosstoneError(f"`{name}` must be True or False, not {value!r}.")


@dataclass(frozen=True)
class Settings:
    """A weight of 0 switches its term off."""

    #: α: the weight of an implicit sentence in the classification loss; an explicit one has 1.
    implicit_weight: float = 1.25
    #: β
    aspect_weight: float = 0.1
    #: η
    contrastive_weight: float = 0.02
    #: λ times the number of sources, so that one value suits any number of them.
    alignment_weight: float = 0.1
    #: γ
    direction_weight: float = 1.0
    #: The weight of DANN's domain classifier, which is no part of SymAsym.
    adversarial_weight: float = 0.0
    #: τ
    temperature: float = 0.2
    #: K
    clusters: int = 4
    #: Weight source rows to the target's class prior. False gives the published loss.
    shift_aware: bool = True
    #: That prior, in the order of the classes, if it is known. Otherwise it is estimated.
    target_shares: tuple[float, ...] | None = None
    steps: int = 150
    #: Source rows in a batch. The target adds half as many.
    batch_size: int = 128
    learning_rate: float = 3e-3
    #: The weight of the squared norm of the layers over frozen vectors.
    penalty_weight: float = 0.02
    #: The width of the trainable layer over frozen vectors.
    width: int = 64

    def __post_init__(self) -> None:
        check_boolean("shift_aware", self.shift_aware)
        if self.target_shares is not None and not self.shift_aware:
            raise CrosstoneError(
                "The setting `target_shares` has no effect unless `shift_aware` is on. "
                'Leave it out, or choose the variant "symasym" or "pooled-shares".'
            )
        for name, value in vars(self).items():
            if name in ("shift_aware", "target_shares"):
                continue
            may_be_zero = name.endswith("_weight") and name != "implicit_weight"
            is_count = name in ("clusters", "steps", "batch_size", "width")
            is_number = isinstance(value, Integral if is_count else Real)
            if not (is_number and 0 <= value < math.inf and (value or may_be_zero)):
                kind = "a whole number" if is_count else "a number"
                least = "of 0 or more" if may_be_zero else "above 0"
                raise CrosstoneError(f"The setting `{name}` must be {kind} {least}, not {value!r}.")

    @property
    def adapts(self) -> bool:
        """Whether any term of the loss looks at the target."""
        return any((self.alignment_weight, self.direction_weight, self.adversarial_weight))
