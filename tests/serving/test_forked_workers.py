import multiprocessing

import numpy as np
import polars as pl
import pytest

import crosstone
from crosstone import CrosstoneError, forks

pytestmark = pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="needs fork"
)


def in_forked_worker(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(120)


def test_a_forked_worker_predicts_after_its_parent_has(plain_model, texts, monkeypatch):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "true")
    model = crosstone.load(plain_model).with_every_stage()
    expected = model.predict_proba(texts)
    np.testing.assert_array_equal(in_forked_worker(model.predict_proba, texts), expected)
    np.testing.assert_array_equal(model.predict_proba(texts), expected)


def test_a_forked_worker_is_told_when_polars_would_hang(monkeypatch):
    monkeypatch.setattr(forks, "_PATIENCE_SECONDS", 0.5)
    pl.DataFrame({"number": range(1000)}).group_by("number").len()
    forks.check_polars()
    with pytest.raises(CrosstoneError, match="spawn"):
        in_forked_worker(forks.check_polars)
