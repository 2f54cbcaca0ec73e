"""Training a small layer and its heads over frozen vectors."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch.optim import Adam

from crosstone.arrays import Ints
from crosstone.methods.symasym.annotation import Annotation, annotate
from crosstone.methods.symasym.calibration import calibrated
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.objective import Linear, Objective
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings

_CHECKPOINT_STEPS = 50
_AVERAGING = 0.03
# The standard deviation of an input. With it fixed, one penalty suits every encoder.
_SPREAD = 0.3


def train(rows: Rows, settings: Settings, seed: int) -> Head:
    heads = checkpoints(rows, annotate(rows, settings, seed), settings, seed)
    return calibrated(heads[settings.steps], rows, settings)


def checkpoints(
    rows: Rows, annotation: Annotation, settings: Settings, seed: int
) -> dict[int, Head]:
    """The uncalibrated head at every checkpoint, by its number of steps."""
    random = np.random.default_rng(seed)
    centre = rows.vectors.mean(axis=0)
    scale = _SPREAD / (float((rows.vectors - centre).std()) or 1.0)
    inputs = torch.from_numpy((np.concatenate([rows.vectors, rows.target]) - centre) * scale)
    layer = Linear(len(centre), settings.width, random, "cpu")
    objective = Objective(rows, annotation, settings, settings.width, random)
    optimiser = Adam([*layer.parameters, *objective.parameters], settings.learning_rate, fused=True)

    def represent(batch: Ints) -> torch.Tensor:
        return layer(inputs[torch.from_numpy(batch)]).tanh()

    # A running mean of the weights steadies the result without fixing the last step in advance.
    kept = [p.detach() for p in (*layer.parameters, *objective.sentiment.parameters)]
    means = [p.clone() for p in kept]
    heads = {}
    # Tensors this small gain nothing from threads, and lose much when the cores are busy.
    with learning_on(threads=1):
        for step in range(1, settings.steps + 1):
            loss = objective.next_loss(represent, step / settings.steps)
            norm = layer.weights.square().sum() + objective.sentiment.weights.square().sum()
            torch.autograd.backward(loss + settings.penalty_weight * norm)
            optimiser.step()
            optimiser.zero_grad()
            for mean, parameter in zip(means, kept, strict=True):
                mean.lerp_(parameter, max(_AVERAGING, 2 / (step + 1)))
            if step % _CHECKPOINT_STEPS == 0 or step == settings.steps:
                weights, bias, *output = (mean.double().numpy() for mean in means)
                first = weights * scale, bias - centre @ weights * scale
                heads[step] = Head((first, (output[0], output[1])), annotation.prior)
    return heads


@contextmanager
def learning_on(threads: int) -> Iterator[None]:
    """Turn gradients on and set torch's thread count, then restore what the caller had."""
    previous = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(previous)
