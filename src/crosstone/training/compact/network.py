"""The compact tagger in torch, and the file that `encoders/compact.py` runs it from."""

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from crosstone.arrays import Floats, Ints
from crosstone.encoders import tags
from crosstone.encoders.compact import CONTEXT_LAYER, DILATIONS, EPSILON, WEIGHT_UNIT, WIDTH, Row
from crosstone.reviews import SENTIMENTS

#: Tensors are padded to a multiple of this, since every new shape compiles a kernel.
STEP = 256
_HIDDEN, _DROPOUT = 256, 0.1
# Its doubts make it milder than the encoder. With these it finds as many opinions of each kind.
_POLARITY_SCALE, _REQUEST_BIAS = 1.5, 0.8


class Network(nn.Module):
    def __init__(self, token_features: Floats) -> None:
        super().__init__()
        self._features = torch.tensor(token_features, dtype=torch.float32)
        size = token_features.shape[1]
        self.direct = nn.Linear(size, WIDTH)
        self.hidden = nn.Sequential(nn.Linear(size, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, WIDTH))
        self.values, self.gates = (
            nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS) for _ in range(2)
        )
        self.sentence, self.window = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        #: Its last output is the token's weight in the text's sentiment.
        self.tags = nn.Linear(WIDTH, tags.WIDTH + 1)
        self.sentiment = nn.Linear(WIDTH, len(SENTIMENTS))

    def forward(self, row: Row, owners: Ints) -> tuple[Tensor, Tensor]:
        """Each token's logits and each text's. `owners` gives the text of each window."""
        distinct, copies = np.unique(row.ids, return_inverse=True)
        with torch.autocast("cpu"):
            states = self._table(np.pad(distinct, (0, -len(distinct) % STEP))).float()[copies]
        is_token = torch.tensor(row.is_token[:, None], dtype=torch.float32)
        for layer, reach in enumerate(DILATIONS):
            if layer == CONTEXT_LAYER:
                normal = _normalised(states) * is_token
                for linear, groups in ((self.sentence, row.sentences), (self.window, row.windows)):
                    states = states + linear(_means(normal, is_token, groups))[groups]
            normal = (_normalised(states) * is_token).bfloat16()
            beside = torch.cat([normal.roll(reach, 0), normal, normal.roll(-reach, 0)], dim=1)
            with torch.autocast("cpu"):
                states = states + self.values[layer](beside) * self.gates[layer](beside).relu()
        normal = _normalised(states)
        outputs = self.tags(normal)
        attention = outputs[:, -1:].clamp(max=5).exp() * is_token
        pooled = _means(normal, attention, owners[row.windows])
        return outputs[row.is_token, :-1], self.sentiment(pooled)

    def _table(self, ids: Ints) -> Tensor:
        features = functional.dropout(self._features[ids], _DROPOUT, self.training)
        vectors: Tensor = self.direct(features) + self.hidden(features)
        return vectors

    @torch.no_grad()
    def exported(self) -> bytes:
        """The layers that make the table are run now, and only the table is kept."""
        table = self.eval()._table(np.arange(len(self._features))).numpy()
        scale = np.abs(table).max(axis=1, keepdims=True) / 127
        arrays = {
            name: parameter.numpy().T.copy()
            for name, parameter in self.named_parameters()
            if not name.startswith(("direct", "hidden"))
        }
        for part in ("weight", "bias"):
            arrays[f"tags.{part}"][..., tags.POLARITY] *= _POLARITY_SCALE
        arrays["tags.bias"][tags.REQUEST][1] += _REQUEST_BIAS
        halves = {name: np.rint(x / WEIGHT_UNIT) * WEIGHT_UNIT for name, x in arrays.items()}
        halves = {name: x.astype(np.float16) for name, x in halves.items()} | {"table.scale": scale}
        return safetensors.numpy.save(halves | {"table": np.rint(table / scale).astype(np.int8)})


def _normalised(states: Tensor) -> Tensor:
    return functional.rms_norm(states, [WIDTH], eps=EPSILON)


def _means(values: Tensor, weights: Tensor, groups: Ints) -> Tensor:
    """With one imagined row of zeros, so that an empty group has a mean."""
    both = torch.cat([values * weights, weights], dim=1)
    sums = both.new_zeros(groups[-1] + 1, WIDTH + 1).index_add(0, torch.tensor(groups), both)
    return sums[:, :-1] / (sums[:, -1:] + 1)
