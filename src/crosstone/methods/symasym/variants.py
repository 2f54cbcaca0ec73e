"""SymAsym and its baselines, as the settings that each one fixes."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Variant:
    settings: dict[str, Any]
    one_source: bool = False


_PLAIN = {
    "implicit_weight": 1.0,
    "aspect_weight": 0.0,
    "contrastive_weight": 0.0,
    "direction_weight": 0.0,
    "shift_aware": False,
}
_UNALIGNED = {**_PLAIN, "alignment_weight": 0.0}

VARIANTS = {
    "symasym": Variant({}),
    "symasym-published": Variant({"shift_aware": False}),
    "source-only": Variant(_UNALIGNED, one_source=True),
    "single-source": Variant(_PLAIN, one_source=True),
    "pooled": Variant(_UNALIGNED),
    "pooled-alignment": Variant(_PLAIN),
    "pooled-shares": Variant({**_UNALIGNED, "shift_aware": True}),
    "dann": Variant({**_UNALIGNED, "adversarial_weight": 0.1}),
}
