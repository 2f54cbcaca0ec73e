"""Training a transformer and the heads together, end to end."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam
from torch.optim.lr_scheduler import LambdaLR

from crosstone.arrays import Floats, Ints
from crosstone.encoders.finetuned import FineTunedEncoder
from crosstone.encoders.hardware import worker_count
from crosstone.errors import CrosstoneError
from crosstone.methods.symasym import losses
from crosstone.methods.symasym.annotation import annotate
from crosstone.methods.symasym.calibration import calibrated
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.objective import Objective
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.selection import some_of_each
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.training import learning_on
from crosstone.methods.symasym.transformer import Transformer
from crosstone.progress import progress

_HEAD_LEARNING_RATE = 1e-3
_CHECKS = 3
_MOST_HELD_OUT = 300
_LEAST_HELD_OUT_OF_A_CLASS = 5
_MOST_TARGET_ROWS = 2000


class Optimiser:
    """Adam for an encoder and its heads. Both rates fall to zero; the encoder's first rises."""

    def __init__(
        self, encoder: Sequence[Tensor], heads: Sequence[Tensor], learning_rate: float, steps: int
    ) -> None:
        self._parameters = [*encoder, *heads]
        groups = [(encoder, learning_rate), (heads, _HEAD_LEARNING_RATE)]
        self._adam = Adam(
            [{"params": list(group), "lr": rate} for group, rate in groups], fused=True
        )

        def done(step: int) -> float:
            return (step + 1) / (steps + 1)

        rates = [lambda n: min(done(n) / 0.1, (1 - done(n)) / 0.9), lambda n: 1 - done(n)]
        self._schedule = LambdaLR(self._adam, rates)

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return self._schedule.last_epoch

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()
        self._adam.zero_grad()
        self._schedule.step()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "schedule": self._schedule.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._schedule.load_state_dict(state["schedule"])


def fine_tune(
    name: str, texts: list[str], target: list[str], rows: Rows, settings: Settings, seed: int
) -> tuple[FineTunedEncoder, Head]:
    """`rows` are the `texts` and the `target` under the model `name` before training.

    Held-out source rows, if enough can be spared, choose the checkpoint and calibrate it.
    """
    held_out = some_of_each(rows, min(0.2, _MOST_HELD_OUT / len(texts)), seed)
    if np.bincount(rows.labels, held_out).min() < _LEAST_HELD_OUT_OF_A_CLASS:
        held_out[:] = False
    learned, judged = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    training = rows.subset(learned, rows.target)
    judged_texts = [texts[row] for row in judged]
    transformer = Transformer(
        name, [*(texts[row] for row in learned), *target, *judged_texts], seed
    )
    validation = rows.subset(judged, rows.target) if len(judged) else None
    with learning_on(worker_count()):
        head = _train(transformer, training, validation, settings, seed)

    encoder = transformer.exported()
    random = np.random.default_rng(seed)
    sample = random.permutation(len(target))[: _MOST_TARGET_ROWS * settings.shift_aware]
    trained = replace(
        validation or training,
        vectors=encoder.encode(judged_texts or texts),
        target=encoder.encode([target[row] for row in sample]),
    )
    return encoder, calibrated(head, trained, settings)


def _train(
    transformer: Transformer, rows: Rows, validation: Rows | None, settings: Settings, seed: int
) -> Head:
    """Leave the best checkpoint in `transformer`. Its `validation` texts come after the target."""
    model, device = transformer.model, transformer.device
    annotation = annotate(rows, settings, seed)
    random = np.random.default_rng(seed)
    objective = Objective(rows, annotation, settings, transformer.width, random, device)
    layers = list(model.parameters())
    optimiser = Optimiser(layers, objective.parameters, settings.learning_rate, settings.steps)
    scale = math.sqrt(transformer.width)

    def represent(batch: Ints) -> torch.Tensor:
        return transformer.represent(batch) * scale

    @torch.no_grad()
    def validation_loss() -> float:
        if validation is None:
            return 0.0
        numbers = len(rows.labels) + len(rows.target) + np.arange(len(validation.labels))
        logits = objective.sentiment(represent(numbers)).cpu()
        weights = validation.weights_for(annotation.prior)
        weights = weights / validation.counts.sum(axis=1)[validation.domains]
        labels = torch.tensor(validation.labels)
        return float(losses.classification_loss(logits, labels, torch.tensor(weights)))

    least_loss, best = math.inf, []
    parameters = [*model.parameters(), *objective.sentiment.parameters]
    checks = {math.ceil(settings.steps * check / _CHECKS) for check in range(1, _CHECKS + 1)}
    for step in progress("Fine-tuning", range(1, settings.steps + 1), unit="steps"):
        optimiser.step(objective.next_loss(represent, step / (settings.steps + 1)))
        if step in checks and (loss := validation_loss()) <= least_loss:
            least_loss, best = loss, [p.detach().to("cpu", copy=True) for p in parameters]
    if not best or not all(value.isfinite().all() for value in best):
        raise CrosstoneError("Fine-tuning diverged. Lower the setting `learning_rate`.")
    for parameter, value in zip(parameters, best, strict=True):
        parameter.detach().copy_(value)
    weights: Floats = best[-2].double().numpy() * scale
    return Head(((weights, best[-1].double().numpy()),), annotation.prior)
