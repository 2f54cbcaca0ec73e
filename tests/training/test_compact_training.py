"""A few steps of distillation, and the file that results."""

import numpy as np
import pytest
import torch

from crosstone.encoders import compact, tags
from crosstone.training.compact.distillation import distil
from crosstone.training.compact.lessons import Lessons
from crosstone.training.examples import trades


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.setattr(compact, "WEIGHTS", tmp_path / "compact.safetensors")
    compact._weights.cache_clear()
    yield compact.WEIGHTS
    compact._weights.cache_clear()


def test_it_learns_and_numpy_reads_the_export_as_torch_does(installed):
    lessons = Lessons.of(next(trades())[:12])
    features = np.random.default_rng(0).normal(size=(30_522, 16))
    row = compact.Row.of(lessons.ids, lessons.ends_sentence, lessons.windows, 256)
    errors = []
    for share in (0.1, 12):
        network = distil(lessons, ["corpus"] * 12, features, share).eval()
        with torch.no_grad():
            logits = network(row, lessons.texts.owners)[0].numpy()
        errors.append(
            np.abs(tags.probabilities(logits) - tags.probabilities(lessons.logits)).mean()
        )
    assert errors[1] < errors[0]

    installed.write_bytes(network.exported())
    exported, _ = compact.read_windows(lessons.ids, lessons.ends_sentence, lessons.windows)
    # Torch rounds to bfloat16 and the export to int8, each by the processor's own rules.
    differences = np.abs(exported[:, :6] - logits[:, :6])
    assert differences.mean() < 0.02
    assert differences.max() < 0.15
