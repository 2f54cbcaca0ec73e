"""The topic-attention networks of all aspect groups as one computation, and their six losses."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crosstone.arrays import Floats, Ints
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.tokens import Tokens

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

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """The sentiment and domain features. Each group reads an equal run of the reviews."""
        counts = tokens.counts
        reviews = np.repeat(np.arange(len(tokens)), np.diff(counts.indptr))
        cells = counts.indices * self.groups + reviews // (len(tokens) // self.groups)
        cells, owners, starts = (torch.tensor(a).long() for a in (cells, reviews, counts.indptr))
        hidden = functional.linear(
            torch.from_numpy(tokens.vectors), self.encoder.flatten(0, 1), self.encoder_bias.ravel()
        )
        hidden = hidden.tanh().view(-1, self.groups, HIDDEN)

        def attend(query: Tensor) -> Tensor:
            scores = (hidden * query).sum(dim=-1).ravel().index_select(0, cells)
            weights = torch.from_numpy(counts.data) * scores.double().exp()
            totals = weights.new_zeros(len(tokens)).index_add(0, owners, weights)
            attention = (weights / totals.index_select(0, owners)).float()
            features = functional.embedding_bag(
                cells, hidden.flatten(0, 1), starts[:-1], mode="sum", per_sample_weights=attention
            )
            return features.view(self.groups, -1, HIDDEN)

        return attend(self.sentiment_query), attend(self.domain_query)

    def losses(
        self, labelled: Tokens, labels: Ints, unlabelled: Tokens, domains: Ints
    ) -> dict[str, Tensor]:
        """Four cross-entropies and two adversarial losses, each cut off from what it may not move.

        `labels` and `domains` have a row for each group.
        """
        on_topic, off_topic = self(labelled)
        sentiment = _task_losses(
            on_topic, off_topic, self.sentiment_decoder, self.sentiment_bias, labels
        )
        off_topic, on_topic = self(unlabelled)
        domain = _task_losses(on_topic, off_topic, self.domain_decoder, self.domain_bias, domains)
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


def _task_losses(
    on_topic: Tensor, off_topic: Tensor, decoder: Tensor, bias: Tensor, answers: Ints
) -> dict[str, Tensor]:
    """One decoder's losses, on the features of its own query and on those of the other."""

    def cross_entropy(features: Tensor) -> Tensor:
        logits = features @ decoder.mT + bias[:, None]
        return functional.cross_entropy(logits.flatten(0, 1), torch.tensor(answers).long().ravel())

    guesses = (off_topic @ decoder.detach().mT + bias.detach()[:, None]).softmax(dim=-1)
    return {
        "matching": cross_entropy(on_topic),
        "crossed": cross_entropy(off_topic.detach()),
        "adversarial": (guesses - 1 / guesses.shape[-1]).square().sum(dim=-1).mean(),
    }
