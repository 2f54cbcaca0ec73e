"""Training the topic-attention networks on a handful of labels."""

import math

import numpy as np
import torch
from torch.optim import Adam
from torch.optim.lr_scheduler import LambdaLR

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.groups import Selection
from crosstone.methods.asm.network import TopicAttention
from crosstone.methods.asm.tokens import Tokens
from crosstone.progress import progress

LEARNING_RATE = 0.01
LABELLED_BATCH, UNLABELLED_BATCH = 200, 32
WIDTH = 128
_STEPS_PER_ROOT_LABEL, _LEAST_STEPS, _MOST_STEPS = 5, 30, 400
_SETTLING_SHARE = 2 / 3
_FEW_LABELS = 40
_WORDS_KEPT, _LEAST_SHARE_KEPT, _MOST_SHARE_KEPT = 20, 0.3, 0.9


def train_networks(
    labelled: Tokens, labels: Ints, classes: int, selection: Selection, seed: int
) -> Networks:
    if not labelled.counts.nnz or not selection.tokens.counts.nnz:
        raise CrosstoneError("The word vectors know no word of the reviews. Choose other vectors.")
    generator = np.random.default_rng(seed)
    centre, projection = _conditioning(selection, min(1, math.sqrt(_FEW_LABELS / len(labels))))
    labelled, unlabelled = (
        Tokens(tokens.counts, tokens.vectors @ projection - centre @ projection)
        for tokens in (labelled, selection.tokens)
    )
    groups = len(selection.members)
    domains = int(selection.domains.max()) + 1
    network = TopicAttention(groups, projection.shape[1], classes, domains, generator)
    steps = round(_STEPS_PER_ROOT_LABEL * math.sqrt(len(labels)))
    steps = min(max(steps, _LEAST_STEPS), _MOST_STEPS)
    optimiser = Adam(network.parameters(), LEARNING_RATE, fused=True)
    # At a steady rate the adversaries never settle, and the last step decides the result.
    schedule = LambdaLR(optimiser, lambda step: min(1, (1 - step / steps) / _SETTLING_SHARE))
    for _ in progress("Training", range(steps), unit="steps"):
        rows = np.tile(generator.permutation(len(labels))[:LABELLED_BATCH], (groups, 1))
        others = generator.choice(selection.members, UNLABELLED_BATCH, axis=1)
        with torch.set_grad_enabled(True):
            losses = network.losses(
                _thinned(labelled, rows, generator),
                labels[rows],
                _thinned(unlabelled, others, generator),
                selection.domains[others],
            )
        torch.autograd.backward(list(losses.values()))
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return network.fitted(centre, projection)


def _conditioning(selection: Selection, strength: float) -> tuple[Floats, Floats]:
    """A centre and a linear map that stretch the directions in which a domain's reviews differ.

    Sentiment is among the chief of them, and a few labels can't find it among hundreds. The map
    folds into the encoding layer, so it changes how the network learns and not what it is.
    """
    counts, vectors = selection.tokens.counts, selection.tokens.vectors
    present = counts.sign()
    reviews = unit_length(present @ vectors - present.sum(axis=1)[:, None] * vectors.mean(axis=0))
    for domain in np.unique(selection.domains):
        reviews[selection.domains == domain] -= reviews[selection.domains == domain].mean(axis=0)
    variances, directions = np.linalg.eigh((reviews.T @ reviews).astype(np.float64))
    stretch = (np.maximum(variances, 0) + 1e-9) ** strength
    projection = (directions * stretch / stretch.max())[:, -WIDTH:].astype(np.float32)
    frequencies = counts.sum(axis=0) / counts.sum()
    centre = frequencies @ vectors
    spread = np.sqrt(
        frequencies @ np.square(vectors @ projection - centre @ projection).mean(axis=1)
    )
    return centre, projection / (spread or 1)


def _thinned(tokens: Tokens, rows: Ints, generator: np.random.Generator) -> Tokens:
    """The reviews in `rows` less a random part of their words, so that none is learned by heart."""
    counts = tokens.counts[rows.ravel()]
    lengths = np.diff(counts.indptr)
    kept = np.clip(_WORDS_KEPT / np.maximum(lengths, 1), _LEAST_SHARE_KEPT, _MOST_SHARE_KEPT)
    counts.data *= generator.random(counts.nnz) < np.repeat(kept, lengths)
    counts.eliminate_zeros()
    used = np.flatnonzero(np.bincount(counts.indices))
    return Tokens(counts[:, used], tokens.vectors[used])
