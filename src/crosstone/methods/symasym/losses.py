"""The five terms of the objective, numbered as in the paper, and DANN's gradient reversal."""

import torch
from torch import Tensor
from torch.nn import functional

#: The RBF kernels' squared bandwidths, as multiples of the median squared distance.
BANDWIDTHS = (0.5, 1.0, 2.0)
UNKNOWN = -1
_TINY = 1e-8


def classification_loss(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Equation 11, Σ w·CE(y, P(y|x)), over the number of rows."""
    return (weights * functional.cross_entropy(logits, labels, reduction="none")).mean()


def aspect_loss(logits: Tensor, aspects: Tensor) -> Tensor:
    """Equation 6: CE(a, P(a|x)), averaged over the rows whose aspect is not UNKNOWN."""
    total = functional.cross_entropy(logits, aspects, ignore_index=UNKNOWN, reduction="sum")
    return total / (aspects != UNKNOWN).sum().clamp(min=1)


def contrastive_loss(z: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Equation 12 with cosine similarity, over the number of rows. One with no positive adds 0."""
    unit = functional.normalize(z, dim=1)
    itself = torch.eye(len(z), dtype=z.dtype, device=z.device)
    log_probability = (unit @ unit.T / temperature - 1e9 * itself).log_softmax(dim=1)
    positives = (labels[:, None] == labels).to(z.dtype) - itself
    return -_mean(log_probability, positives).mean()


def alignment_loss(sources: Tensor, weights: Tensor, target: Tensor, median: Tensor) -> Tensor:
    """Equations 8 and 9: the sum over sources of the squared MMD to the target.

    `sources` is (source, row, width) and `weights` is (source, row); a source without weight is
    left out. No row is paired with itself, which would reward collapse when batches are small.
    """
    pairs = weights[:, :, None] * weights[:, None, :] * _others(sources)
    within_source = _mean(_kernel(sources, sources, median).flatten(1), pairs.flatten(1))
    within_target = _mean(_kernel(target, target, median).flatten(), _others(target).flatten())
    to_target = _kernel(sources.flatten(0, 1), target, median).mean(dim=1)
    between = _mean(to_target.view_as(weights), weights)
    return ((within_source + within_target - 2 * between) * pairs.flatten(1).any(dim=1)).sum()


def direction_loss(source_logits: Tensor, weights: Tensor, target_logits: Tensor) -> Tensor:
    """Equations 13 and 14: KL(mean target prediction ‖ mean source prediction)."""
    source = _mean(source_logits.softmax(dim=1).T, weights) + _TINY
    target = target_logits.softmax(dim=1).mean(dim=0) + _TINY
    return (target * (target / source).log()).sum()


def median_squared_distance(z: Tensor) -> Tensor:
    """Bounded below, since it is 0 when most rows are the same text."""
    return torch.pdist(z.detach()).median().square().clamp(min=1e-3)


def reverse_gradient(z: Tensor, strength: float) -> Tensor:
    """The same values, whose gradient is multiplied by -strength (Ganin et al. 2016)."""
    return z.detach() - strength * (z - z.detach())


def _kernel(a: Tensor, b: Tensor, median: Tensor) -> Tensor:
    squared = a.square().sum(-1)[..., None] + b.square().sum(-1)[..., None, :] - 2 * a @ b.mT
    scales = -median * a.new_tensor(BANDWIDTHS).view(-1, *[1] * squared.ndim)
    return (squared.relu() / scales).exp().mean(dim=0)


def _others(rows: Tensor) -> Tensor:
    return 1 - torch.eye(rows.shape[-2], dtype=rows.dtype, device=rows.device)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean along the last axis, or 0 where nothing has weight."""
    return (values * weights).sum(dim=-1) / weights.sum(dim=-1).clamp(min=_TINY)
