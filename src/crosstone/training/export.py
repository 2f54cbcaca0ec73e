"""A trained network as the small file that ships: its heads, and its difference from the hub's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from crosstone.encoders import hub
from crosstone.encoders.checkpoint import Checkpoint
from crosstone.training.examples import Example
from crosstone.training.network import SENTIMENT_SCALE, Network

_RANK = 64


def write_weights(network: Network, examples: Sequence[Example], path: Path) -> None:
    """A matrix's difference is cut to its largest singular values. A vector's is kept whole."""
    original = Checkpoint(hub.pinned_source(hub.ENCODER))
    arrays = {}
    for name, parameter in network.encoder.named_parameters():
        if not parameter.requires_grad:
            continue
        difference = parameter.detach().cpu().numpy() - original[name]
        if difference.ndim == 1:
            arrays[name] = difference
        else:
            left, values, right = np.linalg.svd(difference, full_matrices=False)
            root = np.sqrt(values[:_RANK])
            arrays[f"{name}.left"] = left[:, :_RANK] * root
            arrays[f"{name}.right"] = right[:_RANK] * root[:, None]
    arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    heads = {"sentiment": (network.sentiment, SENTIMENT_SCALE), "tags": (network.tags, 1.0)}
    for name, (layer, scale) in heads.items():
        arrays[f"heads.{name}.weights"] = layer.weight.detach().cpu().numpy().T * scale
        arrays[f"heads.{name}.bias"] = layer.bias.detach().cpu().numpy()
    encodings = network.tokenizer.encode_batch_fast([example.text for example in examples])
    tokens = np.concatenate([encoding.ids for encoding in encodings])
    counts = np.bincount(tokens, minlength=network.tokenizer.get_vocab_size())
    arrays["token_counts"] = counts.clip(0, 255).astype(np.uint8)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    path.write_bytes(safetensors.numpy.save(contiguous))
