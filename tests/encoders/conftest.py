import os

import pytest
from tiny_models import write_bert

from crosstone.encoders import runtime


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache of converted models, and no model loaded."""
    monkeypatch.setenv("CROSSTONE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CROSSTONE_DEVICE", raising=False)
    monkeypatch.setattr(runtime, "_shared", {})
    return tmp_path / "cache"


@pytest.fixture
def restart():
    """Forget the loaded models, as a new process would have."""
    return lambda: runtime._shared.clear()


@pytest.fixture
def bert(tmp_path):
    return write_bert(tmp_path / "originals" / "tiny")


@pytest.fixture
def without_train_extra(tmp_path, monkeypatch):
    """Child processes can import neither torch nor transformers."""
    (folder := tmp_path / "absent").mkdir()
    for name in ("torch", "transformers"):
        (folder / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), os.getenv("PYTHONPATH", "")]))
