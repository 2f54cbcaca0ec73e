"""Training the topic model and the networks as one model, under one loss."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Adam

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.network_training import (
    UNLABELLED_BATCH,
    Examples,
    Trainee,
    descend,
    settling,
    stretch_for,
)
from crosstone.methods.asm.soft_labels import SoftLabeller
from crosstone.methods.asm.tokens import StaticReader, Tokens
from crosstone.methods.asm.topic_training import TrainedTopics, seeded_training
from crosstone.methods.asm.topics import TopicModel
from crosstone.methods.asm.words import count_words, documents
from crosstone.progress import progress

#: With fewer reviews than this, their soft labels know no more than the labels do.
LEAST_UNLABELLED = 200
ROUNDS, STEPS_PER_ROUND = 4, 30
BATCH, LABELLED_BATCH = 128, 40
NETWORK_RATE, TOPIC_RATE = 0.01, 0.002
MOST_STRETCH = 0.25
#: The share of a batch that is drawn from the target alone.
TARGET_SHARE = 0.4
#: The weight of the paper's six losses, beside that on the soft labels.
PAPER_WEIGHT = 0.2


class TopicHalf(nn.Module):
    """A copy of a trained topic model, which routes reviews to the networks and learns from them.

    Its decoder gets the networks' prediction beside the topics, with a shift of the words' logits
    for each class.
    """

    def __init__(self, topics: TrainedTopics, groups: Ints, domains: Ints, classes: int) -> None:
        super().__init__()
        self._start, self._domains = topics, domains
        self._members = functional.one_hot(torch.from_numpy(groups)).float()
        self._mean_length = float(topics.counts.sum()) / len(domains)
        self.autoencoder = deepcopy(topics.autoencoder)
        self.word_shifts = nn.Parameter(torch.zeros(classes, len(topics.model.words)))

    def forward(self, rows: Ints, logits: Tensor) -> tuple[Tensor, Tensor]:
        """ω by group and review, and the topic model's loss for each word of the `rows`."""
        batch = self.autoencoder.encode(self._start.counts[rows], self._domains[rows])
        omega = functional.normalize(batch.alpha[:, : len(self._members)] @ self._members, p=1).T
        prediction = (omega[..., None] * logits.softmax(dim=-1)).sum(dim=0)
        shifts = (prediction - 1 / len(self.word_shifts)) @ self.word_shifts
        return omega, self.autoencoder.loss(batch, word_shifts=shifts) / self._mean_length

    def fitted(self) -> TopicModel:
        return replace(self._start.model, **self.autoencoder.folded())

    def shared_proportions(self) -> Floats:
        return normalised(self.fitted().alpha(self._start.counts)[:, : len(self._members)])


def train_jointly(
    corpus: Corpus,
    target: Ints,
    reader: StaticReader,
    examples: Examples,
    start: Networks,
    topics: TopicHalf | None,
    seed: int,
) -> Networks:
    """New networks, which learn from soft labels that begin as the guesses of those at `start`.

    The `topics` train along, in place. Without them this is plain self-training.
    """
    generator = np.random.default_rng(seed)
    words = list(corpus.common)
    counts, vectors = corpus.counts(words), reader.lookup(words)
    known = np.flatnonzero(vectors.any(axis=1))
    pool = Tokens(counts[:, known], vectors[known])
    guesses = start.probabilities(pool).mean(axis=1)
    labelled = count_words(documents(examples.texts), words)
    labeller = SoftLabeller(counts, corpus.domains, labelled, examples.labels, guesses)
    chances = np.full(len(pool), (1 - TARGET_SHARE) / len(pool))
    chances[target] += TARGET_SHARE / len(target)

    stretch = min(MOST_STRETCH, stretch_for(len(examples.labels)))
    trainee = Trainee(examples, stretch, word_dropout=True, generator=generator)
    network, conditioned = trainee.network, trainee.conditioned(pool)
    optimiser = Adam(network.parameters(), NETWORK_RATE, fused=True)
    if topics:
        optimiser.add_param_group({"params": [topics.word_shifts]})
        optimiser.add_param_group({"params": topics.autoencoder.parameters(), "lr": TOPIC_RATE})
    schedule = settling(optimiser, ROUNDS * STEPS_PER_ROUND)

    def loss(rows: Ints, soft_labels: Floats) -> Tensor:
        logits = network(trainee.batch(conditioned, np.tile(rows, (network.groups, 1))))
        omega, topic_loss = topics(rows, logits) if topics else (1 / network.groups, 0)
        cross_entropy = -(logits.log_softmax(dim=-1) * torch.from_numpy(soft_labels)).sum(dim=-1)
        total: Tensor = (omega * cross_entropy).sum() / len(rows) + topic_loss
        return total + PAPER_WEIGHT * trainee.loss(LABELLED_BATCH, UNLABELLED_BATCH)

    with seeded_training(generator):
        for number in progress("Training jointly", range(ROUNDS), unit="rounds"):
            if number:
                guesses = trainee.fitted().probabilities(pool).mean(axis=1)
            soft_labels = labeller.refined(guesses, topics.shared_proportions() if topics else None)
            for rows in generator.choice(len(pool), (STEPS_PER_ROUND, BATCH), p=chances):
                descend(loss(rows, soft_labels[rows]), schedule)
    return trainee.fitted()
