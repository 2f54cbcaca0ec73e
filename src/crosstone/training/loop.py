"""One resumable run of training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from crosstone.encoders.hardware import worker_count
from crosstone.files import replacing
from crosstone.methods.symasym.finetuning import Optimiser
from crosstone.methods.symasym.training import learning_on
from crosstone.progress import progress
from crosstone.training.examples import Example
from crosstone.training.labelling import Tokenised, tokenised
from crosstone.training.network import Network
from crosstone.training.objective import Objective, Weights

_PASSES = {
    **{"corpus": 3, "joined": 1, "starter": 2},
    **{"dynasent": 4, "mams": 2, "dmaste": 3, "fdu16": 0.7},
}
# A longer review costs more to read and teaches no more.
_MOST_WINDOWS = 2
_SAVE_EVERY = 200


@dataclass(frozen=True)
class Schedule:
    """`passes` says how often each source is read; `share` scales them all."""

    passes: Mapping[str, float] = field(default_factory=lambda: _PASSES)
    share: float = 1.0
    batch_tokens: int = 1_200
    learning_rate: float = 1.2e-4
    weights: Weights = field(default_factory=Weights)
    seed: int = 0


def train(examples: Sequence[Example], schedule: Schedule, checkpoint: Path) -> Network:
    """Train, or go on from the `checkpoint` that an earlier run of this schedule left."""
    network = Network(schedule.seed)
    texts = [tokenised(example, network.tokenizer) for example in examples]
    texts = [text for text in texts if len(text.windows) <= _MOST_WINDOWS and len(text.tags)]
    batches, objective = list(_batches(texts, schedule)), Objective(texts, schedule.weights)
    layers = [p for p in network.encoder.parameters() if p.requires_grad]
    heads = [*network.sentiment.parameters(), *network.tags.parameters()]
    optimiser = Optimiser(layers, heads, schedule.learning_rate, len(batches))
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=network.encoder.device)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
    with learning_on(worker_count()):
        for batch in progress("Training", batches[optimiser.steps :], unit="steps"):
            optimiser.step(objective(batch, *network(batch)))
            if optimiser.steps % _SAVE_EVERY == 0 or optimiser.steps == len(batches):
                with replacing(checkpoint) as draft:
                    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                    torch.save(state, draft)
    return network


def _batches(texts: Sequence[Tokenised], schedule: Schedule) -> Iterator[list[Tokenised]]:
    """All sources mixed throughout, so that none is forgotten, and a text's passes spread out."""
    random = np.random.default_rng(schedule.seed)
    passes = np.array([schedule.passes[text.example.source] * schedule.share for text in texts])
    times = (np.arange(np.ceil(passes.max())) + random.random((len(texts), 1))) / passes[:, None]
    rows, turns = np.nonzero(times < 1)
    batch: list[Tokenised] = []
    for row in rows[np.argsort(times[rows, turns] + random.normal(0, 0.02, len(rows)))]:
        batch.append(texts[row])
        if sum(len(text.tags) + 2 * len(text.windows) for text in batch) >= schedule.batch_tokens:
            yield batch
            batch = []
