"""Equation 15 on balanced batches, for any encoder.

The loss is the paper's over n, the source rows of a batch, so that one set of weights suits any n.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crosstone.arrays import Ints
from crosstone.methods.symasym import losses
from crosstone.methods.symasym.annotation import Annotation
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_LEAST_PER_SOURCE = 4


class Linear:
    """A linear layer that draws its weights from a local generator."""

    def __init__(
        self, inputs: int, outputs: int, random: np.random.Generator, device: str, gain: float = 0.3
    ) -> None:
        values = random.normal(0, gain / math.sqrt(inputs), (inputs, outputs))
        self.weights = torch.tensor(values, dtype=torch.float32, device=device, requires_grad=True)
        self.bias = torch.zeros(outputs, device=device, requires_grad=True)
        self.parameters = [self.weights, self.bias]

    def __call__(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weights)


def balanced_batches(
    rows: Rows, size: int, random: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Equally many rows of every source, as (source, row), and some target rows, without end.

    Sources too many for one batch take turns. Target rows are numbered after the source rows.
    """
    sizes = rows.counts.sum(axis=1, keepdims=True)
    starts = np.cumsum(sizes)[:, None] - sizes
    by_source = np.argsort(rows.domains, kind="stable")
    per_source = max(_LEAST_PER_SOURCE, size // len(sizes))
    count = min(len(sizes), max(1, size // per_source))
    target_size = min(max(2, size // 2), len(rows.target))
    while True:
        turn = random.permutation(len(sizes))[:count]
        sources = by_source[starts[turn] + random.integers(sizes[turn], size=(count, per_source))]
        yield sources, len(by_source) + random.choice(len(rows.target), target_size, replace=False)


class Objective:
    """The heads over the representation z, and the loss that trains them together with it."""

    def __init__(
        self,
        rows: Rows,
        annotation: Annotation,
        settings: Settings,
        width: int,
        random: np.random.Generator,
        device: str = "cpu",
    ) -> None:
        self.settings = settings
        self.sentiment = Linear(width, rows.n_classes, random, device)
        with torch.no_grad():
            self.sentiment.bias += torch.tensor(np.log(annotation.prior + 1e-6)).float().to(device)
        self._aspect_heads = [
            (
                Linear(width, int(codes.max()) + 1, random, device),
                torch.tensor(codes, device=device),
            )
            for codes in (rows.aspects, annotation.clusters)
            if settings.aspect_weight and codes.max() > 0
        ]
        self._critic = [Linear(width, n, random, device, gain=1) for n in (width, 2)]
        self._batches = balanced_batches(rows, settings.batch_size, random)
        self._adapts = len(rows.target) > 1 and settings.adapts
        emphasis = np.where(annotation.implicit, settings.implicit_weight, 1)
        self._labels = torch.tensor(rows.labels, device=device)
        weights = (
            emphasis * annotation.prior_weights,
            annotation.target_weights,
            annotation.target_weights * annotation.alignable,
        )
        self._weights = torch.tensor(np.stack(weights), dtype=torch.float32, device=device)

    @property
    def parameters(self) -> list[Tensor]:
        layers = [self.sentiment, *(head for head, _ in self._aspect_heads), *self._critic]
        return [parameter for layer in layers for parameter in layer.parameters]

    def next_loss(self, represent: Callable[[Ints], Tensor], progress: float) -> Tensor:
        """The loss of a new batch. `represent` gives z for row numbers; `progress` is 0 to 1."""
        settings = self.settings
        by_source, target_rows = next(self._batches)
        rows = by_source.ravel()
        both = represent(np.concatenate([rows, target_rows]) if self._adapts else rows)
        z, z_target = both[: len(rows)], both[len(rows) :]
        batch = torch.as_tensor(rows, device=z.device)
        labels, logits = self._labels[batch], self.sentiment(z)
        class_weights, target_weights, alignment_weights = self._weights[:, batch]

        loss = losses.classification_loss(logits, labels, class_weights)
        for head, aspects in self._aspect_heads:
            loss = loss + settings.aspect_weight * losses.aspect_loss(head(z), aspects[batch])
        if settings.contrastive_weight:
            contrast = losses.contrastive_loss(z, labels, settings.temperature)
            loss = loss + settings.contrastive_weight * contrast
        if self._adapts and settings.alignment_weight:
            distance = losses.alignment_loss(
                z.view(*by_source.shape, -1),
                alignment_weights.view(by_source.shape),
                z_target,
                losses.median_squared_distance(both[::4] if len(both) > 32 else both),
            )
            loss = loss + settings.alignment_weight / len(by_source) * distance
        if self._adapts and settings.direction_weight:
            divergence = losses.direction_loss(logits, target_weights, self.sentiment(z_target))
            loss = loss + settings.direction_weight * divergence
        if self._adapts and settings.adversarial_weight:
            loss = loss + self._domain_loss(both, target_weights, progress)
        return loss

    def _domain_loss(self, both: Tensor, source_weights: Tensor, progress: float) -> Tensor:
        """DANN: a critic tells sources from target, and z learns to defeat it, gently at first."""
        strength = self.settings.adversarial_weight * math.tanh(5 * progress)
        hidden, output = self._critic
        logits = output(functional.relu(hidden(losses.reverse_gradient(both, strength))))
        is_target = torch.arange(len(both), device=both.device) >= len(source_weights)
        weights = is_target / is_target.sum()
        weights[: len(source_weights)] = functional.normalize(source_weights, p=1, dim=0)
        return losses.classification_loss(logits, is_target.long(), weights / weights.mean())
