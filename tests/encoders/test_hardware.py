import ctranslate2
import joblib
import numpy as np
import pytest
from tiny_models import TEXTS

from crosstone import CrosstoneError
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hardware import worker_count


@pytest.fixture
def gpu(request, monkeypatch):
    """A GPU that loads a model, and then runs it or lacks cuBLAS."""
    real = ctranslate2.Encoder

    class WithoutCublas:
        def forward_batch(self, batch):
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    def encoder(folder, device, **options):
        is_broken = device == "cuda" and request.param == "broken"
        return WithoutCublas() if is_broken else real(folder, "cpu", **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Encoder", encoder)


@pytest.mark.parametrize(
    ("gpu", "device"), [("working", "cuda"), ("broken", "cpu")], indirect=["gpu"]
)
def test_the_gpu_is_used_only_if_a_batch_runs_on_it(gpu, device, bert):
    encoder = FrozenEncoder(str(bert))
    assert np.isfinite(encoder.encode(TEXTS)).all()
    assert encoder.network.device == device


@pytest.mark.parametrize("gpu", ["broken"], indirect=True)
def test_a_gpu_that_was_asked_for_and_fails_is_named(gpu, bert, monkeypatch):
    monkeypatch.setenv("CROSSTONE_DEVICE", "cuda")
    with pytest.raises(CrosstoneError, match="CROSSTONE_DEVICE=cuda: Library libcublas"):
        FrozenEncoder(str(bert)).encode(TEXTS)


def test_the_cores_are_those_of_the_quota_unless_set(monkeypatch):
    monkeypatch.delenv("CROSSTONE_THREADS", raising=False)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 37)
    assert worker_count() == 37
    monkeypatch.setenv("CROSSTONE_THREADS", "3")
    assert worker_count() == 3
