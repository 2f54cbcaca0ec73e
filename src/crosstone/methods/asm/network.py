"""The topic-attention networks of all aspect groups as one computation, and their six losses."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from crosstone.arrays import Floats, Ints
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.pooling import pooled
from crosstone.methods.asm.tokens import Tokens
from crosstone.methods.asm.words import Counts

HIDDEN = 32


class TopicAttention(nn.Module):
    """The first axis of every parameter is the group. No two groups share a weight."""

    def __init__(
        self, groups: int, width: int, classes: int, domains: int, generator: np.random.Generator
    ) -> None:
        super().__init__()

        def parameter(*shape: int, spread: float = 0) -> nn.Parameter:
            values = generator.normal(0, spread / shape[-1] ** 0.5, (groups, *shape))
            return nn.Parameter(torch.tensor(values, dtype=torch.float32))

        self.groups = groups
        self.encoder = parameter(HIDDEN, width, spread=0.3)
        self.encoder_bias = parameter(HIDDEN)
        self.sentiment_query = parameter(HIDDEN)
        self.domain_query = parameter(HIDDEN)
        self.sentiment_decoder = parameter(classes, HIDDEN, spread=0.1)
        self.sentiment_bias = parameter(classes)
        self.domain_decoder = parameter(domains, HIDDEN, spread=1)
        self.domain_bias = parameter(domains)

    def forward(self, tokens: Tokens) -> Tensor:
        """Sentiment logits by group, review and class. Each group reads an equal run of reviews."""
        counts, hidden = self._encode(tokens)
        readout = torch.cat([self.sentiment_query[:, None], self.sentiment_decoder], dim=1)
        outputs = _by_group(hidden, readout)
        return _attend(counts, outputs[:, :1], outputs[:, 1:], self.sentiment_bias)

    def losses(
        self, labelled: Tokens, labels: Ints, unlabelled: Tokens, domains: Ints
    ) -> dict[str, Tensor]:
        """Four cross-entropies and two adversarial losses, each cut off from what it may not move.

        `labels` and `domains` have a row for each group.
        """
        queries = torch.stack([self.sentiment_query, self.domain_query], dim=1)
        sentiment = self._task_losses(
            labelled, labels, queries, self.sentiment_decoder, self.sentiment_bias
        )
        domain = self._task_losses(
            unlabelled, domains, queries.flip(1), self.domain_decoder, self.domain_bias
        )
        return {
            f"{task} {name}": loss
            for task, losses in (("sentiment", sentiment), ("domain", domain))
            for name, loss in losses.items()
        }

    def fitted(self, centre: Floats, projection: Floats) -> Networks:
        """For raw vectors, given that training saw `(vectors - centre) @ projection`."""
        weights = {name: value.detach().numpy() for name, value in self.named_parameters()}
        encoder = weights["encoder"] @ projection.T
        return Networks(
            encoder,
            weights["encoder_bias"] - encoder @ centre,
            weights["sentiment_query"],
            weights["sentiment_decoder"],
            weights["sentiment_bias"],
        )

    def _encode(self, tokens: Tokens) -> tuple[Counts, list[Tensor]]:
        """Each group's hidden vectors for the words that it reads, and counts of those rows."""
        counts, size = tokens.counts, len(tokens.vectors)
        edges = counts.indptr[:: len(tokens) // self.groups]
        cells = counts.indices + size * np.repeat(np.arange(self.groups), np.diff(edges))
        is_read = np.bincount(cells, minlength=self.groups * size) > 0
        columns = (is_read.cumsum() - 1)[cells]
        hidden = [
            functional.linear(torch.from_numpy(tokens.vectors[words]), encoder, bias).tanh()
            for words, encoder, bias in zip(
                is_read.reshape(self.groups, size), self.encoder, self.encoder_bias, strict=True
            )
        ]
        shape = len(tokens), is_read.sum()
        return sparse.csr_array((counts.data, columns, counts.indptr), shape), hidden

    def _task_losses(
        self, tokens: Tokens, answers: Ints, queries: Tensor, decoder: Tensor, bias: Tensor
    ) -> dict[str, Tensor]:
        """One decoder's losses. Of the two `queries`, its own comes first."""

        def cross_entropy(logits: Tensor) -> Tensor:
            return functional.cross_entropy(logits.mT, torch.tensor(answers).long())

        counts, hidden = self._encode(tokens)
        classes = decoder.shape[1]
        outputs = _by_group(hidden, torch.cat([queries, decoder, decoder.detach()], dim=1))
        own, other, votes, of_fixed_decoder = torch.split(outputs, [1, 1, classes, classes], dim=1)
        of_fixed_words = _by_group([words.detach() for words in hidden], decoder)
        guesses = _attend(counts, other, of_fixed_decoder, bias.detach()).softmax(dim=-1)
        return {
            "matching": cross_entropy(_attend(counts, own, votes, bias)),
            "crossed": cross_entropy(_attend(counts, other.detach(), of_fixed_words, bias)),
            "adversarial": (guesses - 1 / classes).square().sum(dim=-1).mean(),
        }


def _by_group(hidden: list[Tensor], weights: Tensor) -> Tensor:
    return torch.cat([words @ own.T for words, own in zip(hidden, weights, strict=True)])


def _attend(counts: Counts, scores: Tensor, votes: Tensor, bias: Tensor) -> Tensor:
    """Logits by group and review. A decoder is linear, so its few outputs are pooled after it."""
    salience = scores.double().exp()
    sums = pooled(counts, torch.cat([salience, salience * votes], dim=1))
    means = sums[:, 1:] / sums[:, :1].clamp(min=torch.finfo(sums.dtype).tiny)
    return means.float().view(len(bias), -1, bias.shape[1]) + bias[:, None]
