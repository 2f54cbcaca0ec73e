"""The encoder and its two heads in torch, reading many windows packed into rows of one shape."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crosstone.encoders import tags
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER
from crosstone.methods.symasym.transformer import hidden_states, load_transformer, quietly_seeded
from crosstone.reviews import SENTIMENTS
from crosstone.training.labelling import Tokenised

_ROW_TOKENS = tags.WINDOW_TOKENS + 2
# The logits of a unit-length vector would otherwise take too long to grow.
SENTIMENT_SCALE = 20.0


class Network(nn.Module):
    """Only the weight matrices of the layers, and their biases and norms, are trained."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        frozen = FrozenEncoder(ENCODER)
        self.tokenizer = frozen.network.tokenizer
        self._frame = frozen.network.frame()
        self.encoder = load_transformer(frozen, ENCODER, seed)
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.pooler = None
        with quietly_seeded(seed):
            self.sentiment = nn.Linear(self.encoder.config.hidden_size, len(SENTIMENTS))
            self.tags = nn.Linear(self.encoder.config.hidden_size, tags.WIDTH)
        self.to(self.encoder.device)

    def forward(self, batch: Sequence[Tokenised]) -> tuple[Tensor, Tensor, Tensor]:
        """Each text's unit-length vector and sentiment logits, and each token's logits."""
        opening, closing = self._frame
        windows = [opening + window + closing for text in batch for window in text.windows]
        states = self._states(windows)
        pooled = functional.normalize(torch.stack([each.mean(dim=0) for each in states]), dim=1)
        owners = np.repeat(np.arange(len(batch)), [len(text.windows) for text in batch])
        weights = (np.arange(len(batch))[:, None] == owners) * [len(each) for each in windows]
        vectors = functional.normalize(torch.tensor(weights).to(pooled) @ pooled, dim=1)
        tokens = torch.cat([each[len(opening) : -len(closing)] for each in states])
        return vectors, self.sentiment(vectors * SENTIMENT_SCALE), self.tags(tokens)

    def _states(self, windows: Sequence[TokenIds]) -> Sequence[Tensor]:
        """A window attends only to itself, so it is read as if alone, with next to no padding."""
        used: list[int] = []
        starts = [0] * len(windows)
        for index in sorted(range(len(windows)), key=lambda i: -len(windows[i])):
            length = len(windows[index])
            row = next((r for r, n in enumerate(used) if n + length <= _ROW_TOKENS), len(used))
            used += [0] * (row == len(used))
            starts[index] = row * _ROW_TOKENS + used[row]
            used[row] += length
        places = np.concatenate(
            [s + np.arange(len(w)) for s, w in zip(starts, windows, strict=True)]
        )
        lengths = [len(window) for window in windows]
        packed = np.zeros((3, len(used) * _ROW_TOKENS), np.int64)
        packed[0, places] = np.concatenate(windows)
        packed[1, places] = places - np.repeat(starts, lengths)
        packed[2, places] = 1 + np.repeat(np.arange(len(windows)), lengths)
        rows = torch.tensor(packed, device=self.encoder.device).view(3, -1, _ROW_TOKENS)
        ids, positions, numbers = rows
        mask = -1e4 * (numbers[:, None, :, None] != numbers[:, None, None, :])
        states = hidden_states(self.encoder, ids, attention_mask=mask, position_ids=positions)
        return torch.split(states.flatten(0, 1)[torch.tensor(places)], lengths)
