"""Sums over the words of reviews, with gradients."""

from typing import Any

import torch
from torch import Tensor

from crosstone.methods.asm.words import Counts


def pooled(counts: Counts, values: Tensor) -> Tensor:
    """`counts @ values`, for `values` with a row for each word."""
    sums: Tensor = _SparseProduct.apply(counts, values)  # type: ignore[no-untyped-call]
    return sums


class _SparseProduct(torch.autograd.Function):
    """torch's sparse products and embedding bags sort their indices in every backward pass."""

    @staticmethod
    def forward(context: Any, counts: Counts, values: Tensor) -> Tensor:
        context.counts = counts
        return torch.from_numpy(counts @ values.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.counts.T @ gradients[0].numpy())
