"""Training the domain-aware topic model, a Dirichlet variational autoencoder."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from torch import Tensor, nn
from torch.distributions import Dirichlet, kl_divergence
from torch.nn import functional
from torch.optim import Adam

from crosstone.arrays import Floats, Ints, normalised, unit_length
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.topics import LEAST_ALPHA, TooLittleTextError, TopicModel
from crosstone.methods.asm.words import LEAST_REVIEWS, Counts, count_words
from crosstone.progress import progress

PRIOR, DIVERGENCE_WEIGHT = 0.01, 0.3
HIDDEN, DROPOUT, BATCH = 100, 0.25, 200
LEARNING_RATE = 0.01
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


def train_topics(corpus: Corpus, shared: int, specific: int, steps: int, seed: int) -> TopicModel:
    """`fit_topics` for a corpus that is already read."""
    if shared < 1 or specific < 0 or steps < 1:
        raise CrosstoneError("A topic model needs at least one shared topic and one step.")
    words, names = topic_words(corpus.common), corpus.names
    counts = count_words(corpus.reviews, words)
    telling = np.diff(counts.indptr) > 0
    counts, domains = counts[telling], corpus.domains[telling]
    shared, specific = _affordable(shared, specific, domains, len(names), len(words))
    generator = np.random.default_rng(seed)
    start = _starting_topics(counts, domains, len(names), shared, specific, generator)
    with torch.random.fork_rng(devices=[]), torch.set_grad_enabled(True):
        torch.default_generator.manual_seed(int(generator.integers(2**63)))
        network = _Autoencoder(len(words), len(names), shared, specific)
        network.decoder.weight.data = torch.from_numpy(start.T.copy())
        _optimise(network, counts, domains, steps, generator)
    owners = [None] * shared + [name for name in names for _ in range(specific)]
    return TopicModel(words, owners, **network.folded())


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
    """Word weights from a matrix factorisation, each given to the domain that uses it most.

    From a random start the autoencoder settles on blends of topics, often in the wrong group.
    """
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


class _Autoencoder(nn.Module):
    """A review's latent vector has the shared topics, then those of its own domain."""

    def __init__(self, words: int, domains: int, shared: int, specific: int) -> None:
        super().__init__()
        topics = shared + domains * specific
        self.hidden = nn.Linear(words, HIDDEN)
        # The domain-aware layers are rows and columns of these two, picked by `visible`.
        self.encoder = nn.Linear(HIDDEN, topics)
        self.decoder = nn.Linear(topics, words, bias=False)
        own = shared + torch.arange(domains * specific).view(domains, specific)
        self.visible = torch.cat([torch.arange(shared).expand(domains, -1), own], dim=1)
        self.alpha_norm = nn.BatchNorm1d(shared + specific)
        self.word_norm = nn.BatchNorm1d(words)
        # With a learned scale here, the shared topics dissolve into unrelated words.
        self.word_norm.weight.requires_grad = False

    def forward(self, counts: Tensor, domains: Tensor) -> tuple[Tensor, Tensor]:
        """The mean reconstruction loss and divergence from the prior."""
        visible = self.visible[domains]
        hidden = functional.dropout(self.hidden(counts.log1p()).relu(), DROPOUT)
        every = self.encoder(hidden)
        alpha = functional.softplus(self.alpha_norm(every.gather(1, visible)))
        posterior = Dirichlet(alpha.clamp(min=LEAST_ALPHA), validate_args=False)
        sample = torch.zeros_like(every).scatter(1, visible, posterior.rsample())
        log_words = self.word_norm(self.decoder(sample)).log_softmax(dim=1)
        prior = Dirichlet(torch.full(alpha.shape[1:], PRIOR), validate_args=False)
        return -(counts * log_words).sum() / len(counts), kl_divergence(posterior, prior).mean()

    @torch.no_grad()
    def folded(self) -> dict[str, Floats]:
        """The arrays of a `TopicModel`."""
        place = torch.empty(self.encoder.out_features, dtype=torch.long)
        place[self.visible] = torch.arange(self.visible.shape[1])
        norm: Any = self.alpha_norm
        word_norm: Any = self.word_norm
        scale = (norm.weight * (norm.running_var + norm.eps).rsqrt())[place]
        centred = self.encoder.bias - norm.running_mean[place]
        tensors = {
            "hidden": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias,
            "encoder": self.encoder.weight * scale[:, None],
            "encoder_bias": centred * scale + norm.bias[place],
            "decoder": self.decoder.weight.T - word_norm.running_mean,
        }
        return {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}


def _optimise(
    network: _Autoencoder, counts: Counts, domains: Ints, steps: int, generator: np.random.Generator
) -> None:
    """Warm up, then stop when the loss no longer falls or the steps are spent."""
    optimiser = Adam(network.parameters(), LEARNING_RATE, fused=True)
    batches = -(-len(domains) // BATCH)
    warm_up = min(WARM_UP_EPOCHS * batches, _WARM_UP_SHARE * steps)
    best, stale, total = np.inf, 0, 0.0
    for step in progress("Finding topics", range(steps), unit="steps"):
        if step % batches == 0:
            epoch = np.array_split(generator.permutation(len(domains)), batches)
            if step >= warm_up + batches:
                best, stale = min(best, total), 0 if total < best else stale + 1
            if stale >= PATIENCE:
                return
            total = 0.0
        rows = epoch[step % batches]
        batch = torch.from_numpy(counts[rows].toarray())
        reconstruction, divergence = network(batch, torch.from_numpy(domains[rows]))
        loss = reconstruction + DIVERGENCE_WEIGHT * min(1, step / warm_up) * divergence
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        total += loss.item()
