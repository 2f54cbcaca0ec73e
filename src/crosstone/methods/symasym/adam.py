"""Adam without `torch.optim.Adam`, whose first use imports a compiler and takes a second."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """On torch's fused kernel."""

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self._states = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros(())) for p in parameters
        ]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Apply the gradients and clear them."""
        states = [(p, p.grad, *rest) for p, *rest in self._states if p.grad is not None]
        parameters, gradients, means, squares, steps = map(list, zip(*states, strict=True))
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )
        for parameter in parameters:
            parameter.grad = None
