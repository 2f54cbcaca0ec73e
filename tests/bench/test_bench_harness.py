import gzip
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone import CrosstoneError
from crosstone.bench.harness import Bench, Table, run_benchmark
from crosstone.bench.rows import distinct_sample, without_shared
from crosstone.encoders.cache import active_cache


def rows(*texts):
    return [{"text": text} for text in texts]


def test_load_splits_on_newlines_only(tmp_path):
    (tmp_path / "set").mkdir()
    line = json.dumps({"text": "one\u0085two\u2028three"}, ensure_ascii=False)
    (tmp_path / "set" / "a.jsonl.gz").write_bytes(gzip.compress(f"{line}\n{line}\n".encode()))
    bench = Bench(tmp_path, tmp_path)
    assert bench.load("set/a") == rows("one\u0085two\u2028three") * 2
    with pytest.raises(CrosstoneError, match="Leave out --data"):
        bench.load("set/b")


def test_an_interrupted_run_keeps_its_finished_cells(tmp_path):
    assert Bench(None, tmp_path).cell("a/b", lambda: {"x": np.float32(0.5)}) == {"x": 0.5}
    with pytest.raises(ZeroDivisionError):
        Bench(None, tmp_path).cell("a b", lambda: 1 / 0)
    assert Bench(None, tmp_path).cell("a/b", lambda: 1 / 0) == {"x": 0.5}
    assert Bench(None, tmp_path).cell("a b", lambda: 2) == 2
    assert Bench(None, tmp_path, quick=True).cell("a/b", lambda: 3) == 3


@pytest.mark.parametrize(("name", "caches"), [("board", True), ("speed", False)])
def test_run_writes_tables_and_timings_reuse_nothing(tmp_path, monkeypatch, name, caches):
    def run(bench):
        return [
            Table("T", ["cache", "x", "y"], [[bool(active_cache.get()), 1234.56, None]], "Note.")
        ]

    monkeypatch.setenv("CROSSTONE_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, f"crosstone.bench.{name}", SimpleNamespace(run=run))
    run_benchmark(name, None, tmp_path)
    assert f"| {caches} | 1,234.6 | – |" in (tmp_path / f"{name}.md").read_text("utf-8")
    [table] = json.loads((tmp_path / f"{name}.json").read_bytes())
    assert table["rows"] == [{"cache": caches, "x": 1234.56, "y": None}]


def test_a_run_replaces_only_its_own_tables_and_figure(tmp_path, monkeypatch):
    def run(bench):
        with bench.figure("speed") as path:
            path.write_bytes(b"drawn")
        return [Table("T", ["x"], [[1]])]

    monkeypatch.setitem(sys.modules, "crosstone.bench.speed", SimpleNamespace(run=run))
    for name in ("speed.md", "speed.png"):
        (tmp_path / name).write_text("mine")
    for _ in range(2):
        run_benchmark("speed", None, tmp_path)
    is_mine = {path.name: path.read_text() == "mine" for path in tmp_path.glob("[!.]*")}
    assert is_mine == dict.fromkeys(["speed.md", "speed.png"], True) | dict.fromkeys(
        ["speed-2.md", "speed-2.png", "speed.json"], False
    )


def test_an_unknown_benchmark_lists_the_known(tmp_path):
    with pytest.raises(CrosstoneError, match="symasym, asm"):
        run_benchmark("harness", None, tmp_path)


@given(st.lists(st.text(max_size=3)), st.integers(0, 5))
def test_a_sample_ignores_order_and_repeats(texts, n):
    sample = distinct_sample(rows(*texts), n)
    assert sample == distinct_sample(rows(*reversed(texts), *texts))[:n]
    assert len(sample) == min(n, len(set(texts)))


def test_shared_texts_are_found_despite_tokenisation():
    kept = without_shared(rows("Didn't work!", "Worked", "很好"), rows("did n ' t work .", "很差"))
    assert kept == rows("Worked", "很好")
