"""Training the topic-attention networks on a handful of labels."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.groups import Selection
from crosstone.methods.asm.network import TopicAttention
from crosstone.methods.asm.presets import NetworkSettings
from crosstone.methods.asm.tokens import Tokens
from crosstone.progress import progress

LABELLED_BATCH, UNLABELLED_BATCH = 200, 32
WIDTH = 128
_STEPS_PER_ROOT_LABEL, _LEAST_STEPS, _MOST_STEPS = 5, 30, 400
_SETTLING_SHARE = 2 / 3
_FEW_LABELS = 40
_WORDS_KEPT, _LEAST_SHARE_KEPT, _MOST_SHARE_KEPT = 20, 0.3, 0.9


@dataclass(frozen=True)
class Examples:
    """The labelled reviews, which all groups share, and each group's unlabelled ones."""

    texts: list[str]
    labelled: Tokens
    labels: Ints
    classes: int
    selection: Selection


class Trainee:
    """New networks, with their examples as they see them. A `stretch` of None leaves those raw."""

    def __init__(
        self,
        examples: Examples,
        stretch: float | None,
        word_dropout: bool,
        generator: np.random.Generator,
    ) -> None:
        selection = examples.selection
        if not examples.labelled.counts.nnz or not selection.tokens.counts.nnz:
            raise CrosstoneError(
                "The word vectors know no word of the reviews. Choose other vectors."
            )
        self._examples, self._word_dropout, self._generator = examples, word_dropout, generator
        self._centre, self._projection = _conditioning(selection, stretch)
        self._labelled = self.conditioned(examples.labelled)
        self._unlabelled = self.conditioned(selection.tokens)
        self.network = TopicAttention(
            len(selection.members),
            self._projection.shape[1],
            examples.classes,
            int(selection.domains.max()) + 1,
            generator,
        )

    def conditioned(self, tokens: Tokens) -> Tokens:
        offset = self._centre @ self._projection
        return Tokens(tokens.counts, tokens.vectors @ self._projection - offset)

    def batch(self, tokens: Tokens, rows: Ints) -> Tokens:
        """The reviews in `rows`. Word dropout keeps them from being learned by heart."""
        counts = tokens.counts[rows.ravel()]
        if self._word_dropout:
            lengths = np.diff(counts.indptr)
            kept = np.clip(
                _WORDS_KEPT / np.maximum(lengths, 1), _LEAST_SHARE_KEPT, _MOST_SHARE_KEPT
            )
            counts.data *= self._generator.random(counts.nnz) < np.repeat(kept, lengths)
            counts.eliminate_zeros()
        return Tokens(counts, tokens.vectors)

    def loss(self, labelled_batch: int, unlabelled_batch: int) -> Tensor:
        """The sum of the paper's six losses, on random batches of these sizes."""
        labels, selection = self._examples.labels, self._examples.selection
        rows = self._generator.permutation(len(labels))[:labelled_batch]
        rows = np.tile(rows, (self.network.groups, 1))
        others = self._generator.choice(selection.members, unlabelled_batch, axis=1)
        losses = self.network.losses(
            self.batch(self._labelled, rows),
            labels[rows],
            self.batch(self._unlabelled, others),
            selection.domains[others],
        )
        return torch.stack(list(losses.values())).sum()

    def fitted(self) -> Networks:
        return self.network.fitted(self._centre, self._projection)


def train_networks(examples: Examples, settings: NetworkSettings, seed: int) -> Networks:
    labels = len(examples.labels)
    stretch = stretch_for(labels) if settings.stretch else None
    trainee = Trainee(examples, stretch, settings.word_dropout, np.random.default_rng(seed))
    optimiser = Adam(trainee.network.parameters(), settings.learning_rate, fused=True)
    if settings.epochs:
        unlabelled = examples.selection.members.shape[1]
        batches = labels, min(labels, unlabelled)
        steps = settings.epochs * math.ceil(unlabelled / labels)
        schedule = LambdaLR(optimiser, lambda _: 1)
    else:
        batches = LABELLED_BATCH, UNLABELLED_BATCH
        steps = round(_STEPS_PER_ROOT_LABEL * math.sqrt(labels))
        steps = min(max(steps, _LEAST_STEPS), _MOST_STEPS)
        schedule = settling(optimiser, steps)
    with torch.set_grad_enabled(True):
        for _ in progress("Training", range(steps), unit="steps"):
            descend(trainee.loss(*batches), schedule)
    return trainee.fitted()


def stretch_for(labels: int) -> float:
    return min(1, math.sqrt(_FEW_LABELS / labels))


def settling(optimiser: Optimizer, steps: int) -> LambdaLR:
    """At a steady rate the adversaries never settle, and the last step decides the result."""
    return LambdaLR(optimiser, lambda step: min(1, (1 - step / steps) / _SETTLING_SHARE))


def descend(loss: Tensor, schedule: LambdaLR) -> None:
    torch.autograd.backward(loss)
    schedule.optimizer.step()
    schedule.optimizer.zero_grad()
    schedule.step()


def _conditioning(selection: Selection, stretch: float | None) -> tuple[Floats, Floats]:
    """A centre and a linear map, after which the words' vectors have unit variance.

    The map folds into the encoding layer, so it changes how the network learns and not what it is.
    """
    counts, vectors = selection.tokens.counts, selection.tokens.vectors
    projection = np.eye(vectors.shape[1], dtype=np.float32)
    if stretch is not None:
        projection = _stretching(selection, stretch)
    frequencies = counts.sum(axis=0) / counts.sum()
    centre = frequencies @ vectors
    spread = np.sqrt(
        frequencies @ np.square(vectors @ projection - centre @ projection).mean(axis=1)
    )
    return centre, projection / (spread or 1)


def _stretching(selection: Selection, strength: float) -> Floats:
    """A linear map that stretches the directions in which a domain's reviews differ.

    Sentiment is among the chief of them, and a few labels can't find it among hundreds.
    """
    present, vectors = selection.tokens.counts.sign(), selection.tokens.vectors
    reviews = unit_length(present @ vectors - present.sum(axis=1)[:, None] * vectors.mean(axis=0))
    for domain in np.unique(selection.domains):
        reviews[selection.domains == domain] -= reviews[selection.domains == domain].mean(axis=0)
    variances, directions = np.linalg.eigh((reviews.T @ reviews).astype(np.float64))
    stretch = (np.maximum(variances, 0) + 1e-9) ** strength
    projection: Floats = (directions * stretch / stretch.max())[:, -WIDTH:].astype(np.float32)
    return projection
