"""Training the domain-aware topic model."""

import itertools
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from torch import Tensor
from torch.optim import Adam

from crosstone.arrays import Floats, Ints, normalised, unit_length
from crosstone.methods.asm.autoencoder import Autoencoder
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.presets import TopicSettings
from crosstone.methods.asm.topics import TooLittleTextError, TopicModel
from crosstone.methods.asm.words import LEAST_REVIEWS, Counts
from crosstone.progress import progress

BATCH = 200
WARM_UP_EPOCHS, PATIENCE = 100, 10
MOST_WORDS = 2000
#: Reviews and words that each topic needs. With fewer, the model has fewer topics.
REVIEWS_PER_TOPIC, WORDS_PER_TOPIC = 20, 3
_MAX_DOCUMENT_FREQUENCY = 0.5
_FILLERS = (
    "actually came come did didnt does doesnt doing dont going got im ive just know let like lot "
    "make makes maybe really said say thing things think want way went"
)
_STOP_WORDS = ENGLISH_STOP_WORDS | set(_FILLERS.split())
_WARM_UP_SHARE = 0.75
_STARTING_REVIEWS, _STARTING_ROUNDS, _STARTING_LENGTH = 5000, 30, 8


@dataclass(frozen=True)
class TrainedTopics:
    """A topic model in both its forms, with the word `counts` and `alpha` of its corpus."""

    model: TopicModel
    autoencoder: Autoencoder
    counts: Counts
    alpha: Floats


def train_topics(corpus: Corpus, settings: TopicSettings) -> TrainedTopics:
    words, names = topic_words(corpus.common), corpus.names
    every = corpus.counts(words)
    telling = np.diff(every.indptr) > 0
    counts, domains = every[telling], corpus.domains[telling]
    shared, specific = _affordable(
        settings.shared, settings.specific, domains, len(names), len(words)
    )
    settings = replace(settings, shared=shared, specific=specific)
    generator = np.random.default_rng(corpus.seed)
    start = None
    if settings.nmf_start:
        start = _starting_topics(counts, domains, len(names), shared, specific, generator)
    with seeded_training(generator):
        network = Autoencoder(len(words), len(names), settings)
        if start is not None:
            network.decoder.weight.data = torch.from_numpy(start.T.copy())
        epochs = _optimise(network, counts, domains, generator)
    owners = [None] * shared + [name for name in names for _ in range(specific)]
    model = TopicModel(
        words, owners, **network.folded(), log_counts=settings.log_counts, epochs=epochs
    )
    return TrainedTopics(model, network, every, model.alpha(every))


@contextmanager
def seeded_training(generator: np.random.Generator) -> Iterator[None]:
    """Gradients are on, and torch draws from `generator`. The caller's torch is left as it was."""
    with torch.random.fork_rng(devices=[]), torch.set_grad_enabled(True):
        torch.default_generator.manual_seed(int(generator.integers(2**63)))
        yield


def topic_words(common: Mapping[str, float]) -> list[str]:
    return [
        word
        for word, frequency in common.items()
        if frequency <= _MAX_DOCUMENT_FREQUENCY and word.isalpha() and len(word) > 1
        if word not in _STOP_WORDS
    ][:MOST_WORDS]


def _affordable(
    shared: int, specific: int, domains: Ints, domain_count: int, word_count: int
) -> tuple[int, int]:
    """The numbers of topics, scaled down together until the text supports them."""
    specific = specific if domain_count > 1 else 0
    room = min(len(domains) // REVIEWS_PER_TOPIC, word_count // WORDS_PER_TOPIC)
    if room < 2:
        raise TooLittleTextError(
            f"A topic model needs at least {2 * REVIEWS_PER_TOPIC} reviews, and "
            f"{2 * WORDS_PER_TOPIC} telling words that {LEAST_REVIEWS} different reviews each "
            f"use. There are {len(domains)} reviews with {word_count} such words."
        )
    scale = min(1, room / (shared + specific * domain_count))
    return max(min(shared, 2), int(shared * scale)), int(specific * scale)


def _starting_topics(
    counts: Counts,
    domains: Ints,
    domain_count: int,
    shared: int,
    specific: int,
    generator: np.random.Generator,
) -> Floats:
    """Word weights from a matrix factorisation, each given to the domain that uses it most."""
    rows = generator.permutation(len(domains))[:_STARTING_REVIEWS]
    factors = NMF(
        shared + domain_count * specific,
        init="nndsvda",
        max_iter=_STARTING_ROUNDS,
        random_state=int(generator.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        usage = factors.fit_transform(
            TfidfTransformer(sublinear_tf=True).fit_transform(counts[rows])
        )
    members = np.eye(domain_count)[domains[rows]]
    by_domain = normalised(usage.T @ members / np.maximum(members.sum(axis=0), 1) + 1e-12)
    suitability = np.hstack(
        [np.zeros((len(by_domain), shared)), by_domain.repeat(specific, axis=1)]
    )
    weights = factors.components_[linear_sum_assignment(suitability.T, maximize=True)[1]]
    # The power keeps a few frequent words from making up the whole topic.
    return (_STARTING_LENGTH * unit_length(weights ** (2 / 3))).astype(np.float32)


def _optimise(
    network: Autoencoder, counts: Counts, domains: Ints, generator: np.random.Generator
) -> float:
    """Warm up, then stop when the loss no longer falls or the steps are spent. Gives the epochs."""

    def loss_of(rows: Ints, warmth: float = 1) -> Tensor:
        return network.loss(network.encode(counts[rows], domains[rows]), warmth)

    settings = network.settings
    held_out, training = np.arange(0), np.arange(len(domains))
    if settings.held_out:
        cut = math.ceil(settings.held_out * len(domains))
        held_out, training = np.split(generator.permutation(training), [cut])
    optimiser = Adam(network.parameters(), settings.learning_rate, fused=True)
    batches = math.ceil(len(training) / BATCH)
    warm_up = min(WARM_UP_EPOCHS * batches, _WARM_UP_SHARE * (settings.steps or math.inf))
    best, stale, total = math.inf, 0, 0.0
    steps = range(settings.steps) if settings.steps else itertools.count()
    for step in progress("Finding topics", steps, unit="steps"):
        if step % batches == 0:
            epoch = np.array_split(generator.permutation(training), batches)
            if step >= warm_up + batches:
                if len(held_out):
                    network.eval()
                    total = loss_of(held_out).item()
                    network.train()
                best, stale = min(best, total), 0 if total < best else stale + 1
            if stale >= PATIENCE:
                return float(step / batches)
            total = 0.0
        loss = loss_of(epoch[step % batches], min(1, step / warm_up))
        torch.autograd.backward(loss)
        optimiser.step()
        optimiser.zero_grad()
        total += loss.item()
    return float((step + 1) / batches)
