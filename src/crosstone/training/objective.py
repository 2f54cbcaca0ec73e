"""SymAsym's losses over whole texts, with the losses over words added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crosstone.arrays import Floats, normalised
from crosstone.encoders import tags
from crosstone.methods.symasym import losses
from crosstone.training.examples import FULLY_MARKED
from crosstone.training.labelling import Tokenised

_TEMPERATURE = 0.2
# No source shows that a class is rarer than this, since most have no way to say "neutral".
_LEAST_PRIOR = 0.03


@dataclass(frozen=True)
class Weights:
    """SymAsym's λ, η and α, and the weight of each group of tags."""

    alignment: float = 0.0
    contrast: float = 0.1
    implicit: float = 2.0
    tags: tuple[float, ...] = (1.5, 1.0, 1.2, 0.5)


class Objective:
    def __init__(self, texts: Sequence[Tokenised], weights: Weights) -> None:
        self._weights = weights
        counts: dict[str, Floats] = {}
        for text in texts:
            source = text.example.source
            counts[source] = counts.get(source, 0) + normalised(text.sentiments.astype(float))
        self._log_priors = {s: np.log(normalised(c) + _LEAST_PRIOR) for s, c in counts.items()}

    def __call__(
        self, batch: Sequence[Tokenised], vectors: Tensor, logits: Tensor, tag_logits: Tensor
    ) -> Tensor:
        weights, examples = self._weights, [text.example for text in batch]

        def tensor(values: object) -> Tensor:
            return torch.as_tensor(np.array(values), device=logits.device)

        # With its source's prior added here, the network's own logits assume equal priors.
        logits = logits + tensor([self._log_priors[example.source] for example in examples])
        allowed = tensor([text.sentiments for text in batch])
        emphasis = tensor([weights.implicit if e.implicit else 1.0 for e in examples])
        loss = _partial_label_loss(logits, allowed, emphasis)
        allowed_tags = tensor(np.concatenate([text.tags for text in batch]))
        for weight, group in zip(weights.tags, tags.GROUPS, strict=True):
            loss = loss + weight * _partial_label_loss(tag_logits[:, group], allowed_tags[:, group])

        is_labelled = allowed.sum(dim=1) == 1
        vectors, labels = vectors[is_labelled], allowed[is_labelled].long().argmax(dim=1)
        if weights.contrast and len(labels) > 1:
            loss = loss + weights.contrast * losses.contrastive_loss(vectors, labels, _TEMPERATURE)
        is_own = tensor([e.source in (*FULLY_MARKED, "starter") for e in examples])[is_labelled]
        if weights.alignment and min(int(is_own.sum()), int((~is_own).sum())) > 1:
            loss = loss + weights.alignment * _alignment(vectors, labels, is_own)
        return loss


def _partial_label_loss(logits: Tensor, allowed: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Cross-entropy of the allowed classes taken together, over the rows that rule one out."""
    each = logits.logsumexp(dim=1) - logits.masked_fill(~allowed, -1e4).logsumexp(dim=1)
    counted = weights * ~allowed.all(dim=1)
    return (each * counted).sum() / counted.sum().clamp(min=1)


def _alignment(vectors: Tensor, labels: Tensor, is_own: Tensor) -> Tensor:
    """There is no target, so written texts are aligned with real ones, at the real ones' prior."""
    real, own = (labels[rows].bincount(minlength=3) for rows in (~is_own, is_own))
    weights = (real / own.clamp(min=1))[labels[is_own]]
    median = losses.median_squared_distance(vectors)
    return losses.alignment_loss(vectors[is_own][None], weights[None], vectors[~is_own], median)
