"""Training the experts of MoE and the metrics that mix them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Adam

from crosstone.arrays import Ints
from crosstone.methods.asm.baselines.fitted import MoEModel, Terms
from crosstone.methods.task import Task
from crosstone.progress import progress

HIDDEN, RANK = 64, 16
STEPS, BATCH, LEARNING_RATE = 60, 500, 0.005
MIXTURE_WEIGHT, ENTROPY_WEIGHT = 0.5, 0.01


def fit_moe(task: Task, terms: Terms, seed: int) -> MoEModel:
    generator = np.random.default_rng(seed)
    rows = terms.weigh(terms.count(task.texts))
    names, sources = np.unique(task.domains, return_inverse=True)
    classes = len(task.classes)

    def parameter(*shape: int, spread: float = 0) -> Tensor:
        values = generator.normal(0, spread, shape)
        return torch.tensor(values, dtype=torch.float32, requires_grad=True)

    weights = {
        "layer": parameter(len(terms.words), HIDDEN, spread=0.01),
        "bias": parameter(HIDDEN),
        "experts": parameter(len(names), HIDDEN, classes, spread=0.01),
        "expert_bias": parameter(len(names), classes),
        "metrics": parameter(len(names), HIDDEN, RANK, spread=HIDDEN**-0.5),
    }
    # Which source and class each row is of.
    cells = torch.tensor(sources * classes + task.labels)

    def encode(batch: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """The experts' log-probabilities, the rows under each metric, and the class centres."""
        own = rows[batch]
        layer = functional.embedding_bag(
            torch.tensor(own.indices).long(),
            weights["layer"],
            torch.tensor(own.indptr[:-1]).long(),
            mode="sum",
            per_sample_weights=torch.tensor(own.data),
        )
        hidden = (layer + weights["bias"]).relu()
        members = functional.one_hot(cells[batch], len(names) * classes).float().T
        # A source that lacks a class takes the mean of all rows as that class's centre.
        means = functional.normalize(members + 1e-9, p=1) @ hidden
        experts = torch.einsum("nh,shc->nsc", hidden, weights["experts"]) + weights["expert_bias"]
        return (
            experts.log_softmax(dim=-1),
            torch.einsum("nh,shr->nsr", hidden, weights["metrics"]),
            means.view(len(names), classes, HIDDEN) @ weights["metrics"],
        )

    optimiser = Adam(weights.values(), LEARNING_RATE, fused=True)
    for _ in progress("Training", range(STEPS), unit="steps"):
        batch = generator.permutation(len(sources))[:BATCH]
        with torch.set_grad_enabled(True):
            answers = torch.tensor(task.labels[batch]), torch.tensor(sources[batch])
            torch.autograd.backward(_loss(*encode(batch), *answers))
        optimiser.step()
        optimiser.zero_grad()
    weights["centres"] = encode(np.arange(len(sources)))[2]
    model = MoEModel(task.classes, terms, {k: w.detach().numpy() for k, w in weights.items()})
    model.about = {"method": "moe"}
    return model


def _loss(
    experts: Tensor, placed: Tensor, centres: Tensor, labels: Tensor, sources: Tensor
) -> Tensor:
    """Each row is judged by its own source's expert, and by the mixture of all the others."""
    rows = torch.arange(len(labels))
    right = experts[rows, :, labels]
    own = -right[rows, sources].mean()
    if len(centres) == 1:
        return own
    distances = ((placed[:, :, None] - centres).square().sum(dim=-1) + 1e-9).sqrt().sort().values
    confidence = distances[..., 1] - distances[..., 0]
    is_own = functional.one_hot(sources, len(centres)).bool()
    trust = confidence.masked_fill(is_own, -torch.inf).log_softmax(dim=1)
    mixture = -(trust + right).logsumexp(dim=1).mean()
    entropy = -(confidence.softmax(dim=1) * confidence.log_softmax(dim=1)).sum(dim=1).mean()
    return MIXTURE_WEIGHT * mixture + (1 - MIXTURE_WEIGHT) * own + ENTROPY_WEIGHT * entropy
