"""Training the compact tagger on the encoder's logits."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crosstone.arrays import Floats, Ints
from crosstone.encoders import tags
from crosstone.encoders.compact import Row
from crosstone.methods.symasym.training import learning_on
from crosstone.methods.symasym.transformer import quietly_seeded
from crosstone.progress import progress
from crosstone.training.compact.lessons import Lessons
from crosstone.training.compact.network import STEP, Network

#: How often each source is read. Most tokens are Amazon's, and few users' files are like those.
_PASSES = {"fdu16": 4, "dmaste": 8, "mams": 8, "joined": 8}
_OTHER_PASSES = 14
_BATCH_TOKENS, _LEARNING_RATE, _DECAY, _WARM_UP = 3_800, 4e-3, 0.05, 100
_TAG_WEIGHTS, _SENTIMENT_WEIGHT = (1.5, 1.0, 1.2, 1.0), 0.2


def distil(
    lessons: Lessons,
    sources: Sequence[str],
    token_features: Floats,
    share: float = 1,
    seed: int = 0,
) -> Network:
    """`sources` names that of each text, and `share` scales the passes over them all."""
    passes = share * np.array([_PASSES.get(source, _OTHER_PASSES) for source in sources])
    batches = list(_batches(lessons, passes, np.random.default_rng(seed)))
    with quietly_seeded(seed), learning_on(threads=1):
        network = Network(token_features)
        optimisers = _optimisers(network)
        for step, texts in enumerate(progress("Distilling", batches, unit="steps")):
            network.zero_grad()
            torch.autograd.backward(_loss(network, lessons, texts))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            pace = min((step + 1) / _WARM_UP, 1, 1.5 * (1 - step / len(batches)))
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = pace * _LEARNING_RATE
                optimiser.step()
    return network


def _batches(lessons: Lessons, passes: Floats, random: np.random.Generator) -> Iterator[Ints]:
    counts = (passes + random.random(len(passes))).astype(int)
    order = random.permutation(np.repeat(np.arange(len(passes)), counts))
    sizes = np.add.reduceat(lessons.windows.lengths, lessons.texts.starts)
    numbers = sizes[order].cumsum() // _BATCH_TOKENS
    yield from np.split(order, np.flatnonzero(np.diff(numbers)) + 1)


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """With Muon on the inner matrices, half the steps reach the same loss."""
    heads = {*network.tags.parameters(), *network.sentiment.parameters()}
    inner = [p for p in network.parameters() if p.ndim == 2 and p not in heads]
    others = [p for p in network.parameters() if p.ndim != 2 or p in heads]
    return [
        torch.optim.Muon(inner, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True),
    ]


def _loss(network: Network, lessons: Lessons, rows: Ints) -> Tensor:
    texts = lessons.texts[rows]
    windows = lessons.windows[texts.positions]
    row = Row.of(lessons.ids, lessons.ends_sentence, windows, STEP)
    tag_logits, text_logits = network(row, texts.owners)
    taught = torch.tensor(lessons.logits[windows.positions], dtype=torch.float32)
    # A long review has more to teach than a sentence, though not in proportion.
    weights = torch.tensor(np.bincount(texts.owners, windows.lengths) ** 0.5)
    each = functional.cross_entropy(
        text_logits, torch.tensor(lessons.sentiments[rows], dtype=torch.float32), reduction="none"
    )
    loss = _SENTIMENT_WEIGHT * (each * weights).sum() / weights.sum()
    for weight, group in zip(_TAG_WEIGHTS, tags.GROUPS, strict=True):
        soft_labels = taught[:, group].softmax(dim=1)
        loss = loss + weight * functional.cross_entropy(tag_logits[:, group], soft_labels)
    return loss
