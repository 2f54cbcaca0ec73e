"""The domain-aware topic model as a Dirichlet variational autoencoder."""

from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.distributions import Dirichlet, kl_divergence
from torch.nn import functional

from crosstone.arrays import Ints
from crosstone.methods.asm.pooling import pooled
from crosstone.methods.asm.presets import TopicSettings
from crosstone.methods.asm.topics import LEAST_ALPHA
from crosstone.methods.asm.words import Counts

PRIOR = 0.01
HIDDEN, DROPOUT = 100, 0.25


class Encoded(NamedTuple):
    """A batch of reviews. `alpha` is of the `visible` topics: the shared, then a domain's own."""

    counts: Counts
    visible: Tensor
    alpha: Tensor


class Autoencoder(nn.Module):
    def __init__(self, words: int, domains: int, settings: TopicSettings) -> None:
        super().__init__()
        self.settings = settings
        shared, specific = settings.shared, settings.specific
        topics = shared + domains * specific
        start = nn.Linear(words, HIDDEN)
        self.hidden, self.hidden_bias = nn.Parameter(start.weight.T.contiguous()), start.bias
        # The domain-aware layers are rows and columns of these two, picked by `visible`.
        self.encoder = nn.Linear(HIDDEN, topics)
        self.decoder = nn.Linear(topics, words, bias=False)
        own = shared + torch.arange(domains * specific).view(domains, specific)
        self.visible = torch.cat([torch.arange(shared).expand(domains, -1), own], dim=1)
        self.alpha_norm = nn.BatchNorm1d(shared + specific)
        self.word_norm = nn.BatchNorm1d(words)
        self.alpha_norm.weight.requires_grad = settings.learns_alpha_scale
        # With a learned scale here, the shared topics dissolve into unrelated words.
        self.word_norm.weight.requires_grad = False

    def encode(self, counts: Counts, domains: Ints) -> Encoded:
        visible = self.visible[torch.from_numpy(domains)]
        inputs = counts.log1p() if self.settings.log_counts else counts
        hidden = (pooled(inputs, self.hidden) + self.hidden_bias).relu()
        every = self.encoder(functional.dropout(hidden, DROPOUT, self.training))
        alpha = functional.softplus(self.alpha_norm(every.gather(1, visible)))
        return Encoded(counts, visible, alpha.clamp(min=LEAST_ALPHA))

    def loss(self, batch: Encoded, warmth: float = 1, word_shifts: Tensor | None = None) -> Tensor:
        """The mean reconstruction loss, plus the KL divergence from the prior times `warmth`.

        `word_shifts` is added to the decoder's logits, for what something else explains.
        """
        posterior = Dirichlet(batch.alpha, validate_args=False)
        prior = Dirichlet(torch.full(batch.alpha.shape[1:], PRIOR), validate_args=False)
        sample = torch.zeros(len(batch.alpha), self.decoder.in_features)
        sample = sample.scatter(1, batch.visible, posterior.rsample())
        logits = self.word_norm(self.decoder(sample))
        log_words = (logits if word_shifts is None else logits + word_shifts).log_softmax(dim=1)
        counts = torch.from_numpy(batch.counts.toarray())
        reconstruction = -counts.ravel().dot(log_words.ravel()) / len(sample)
        divergence = kl_divergence(posterior, prior).mean()
        return reconstruction + self.settings.kl_weight * warmth * divergence

    @torch.no_grad()
    def folded(self) -> dict[str, Any]:
        """The arrays of a `TopicModel`, as copies that further training leaves alone."""
        place = torch.empty(self.encoder.out_features, dtype=torch.long)
        place[self.visible] = torch.arange(self.visible.shape[1])
        norm = self.alpha_norm
        mean, variance, word_mean = cast(
            tuple[Tensor, Tensor, Tensor],
            (norm.running_mean, norm.running_var, self.word_norm.running_mean),
        )
        scale = (norm.weight * (variance + norm.eps).rsqrt())[place]
        tensors = {
            "hidden": self.hidden,
            "hidden_bias": self.hidden_bias,
            "encoder": self.encoder.weight * scale[:, None],
            "encoder_bias": (self.encoder.bias - mean[place]) * scale + norm.bias[place],
            "decoder": self.decoder.weight.T - word_mean,
        }
        return {name: tensor.detach().numpy().copy() for name, tensor in tensors.items()}
