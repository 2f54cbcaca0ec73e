import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest
from filelock import FileLock
from polars.testing import assert_frame_equal

import crosstone
from crosstone import CrosstoneError
from crosstone.jobs import predict
from crosstone.jobs.predict import predict_file
from crosstone.methods.fitted import Model
from crosstone.reviews import Overrides

READERS = {".csv": pl.read_csv, ".jsonl": pl.read_ndjson, ".parquet": pl.read_parquet}
COLUMNS = ["sentiment", "confidence", "p_positive", "p_neutral", "p_negative", "language", "note"]


@pytest.fixture
def rooms(tmp_path):
    """Thirty distinct reviews, then the first ten again."""
    reviews = [f"Room {n % 30} was {'lovely' if n % 2 else 'filthy'}." for n in range(40)]
    notes = [f"We came on day {n} of the month." for n in range(40)]
    pl.DataFrame({"review": reviews, "other": notes}).write_csv(tmp_path / "rooms.csv")
    return tmp_path / "rooms.csv"


@pytest.fixture
def watch(monkeypatch):
    """Work in chunks of 8 rows, note each text that the model sees, and press Ctrl-C on cue."""
    monkeypatch.setattr(predict, "_CHUNK_ROWS", 8)
    scores = Model.scores_of_clean

    def watch(interrupt_after=None):
        seen = []

        def watched(model, texts):
            if len(seen) == interrupt_after:
                raise KeyboardInterrupt
            seen.extend(texts)
            return scores(model, texts)

        monkeypatch.setattr(Model, "scores_of_clean", watched)
        return seen

    return watch


def run_in_child(setup, model, source, out):
    script = (
        "import os, sys\nfrom crosstone.jobs import predict\npredict._CHUNK_ROWS = 8\n"
        f"{setup}\npredict.predict_file(*sys.argv[1:], aspects=True)\n"
        "print(*{'torch', 'transformers', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, model, source, out]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("suffix", READERS)
def test_every_record_keeps_its_row(example_model, export, texts, tmp_path, watch, suffix):
    out = tmp_path / "new" / f"scored{suffix}"
    summary = predict_file(example_model, export, out)
    scored = READERS[suffix](out)
    assert scored.columns == ["id", "review", *COLUMNS]
    assert scored["id"].cast(int).to_list() == list(range(9))
    assert scored["sentiment"][:2].to_list() == ["positive", "negative"]
    assert scored["review"][4] == ("'" if suffix == ".csv" else "") + texts[4]
    expected = crosstone.load(example_model).predict_proba(texts[:5])
    np.testing.assert_allclose(scored["confidence"][:5], expected.max(axis=1), atol=1e-6)
    assert scored["note"][5:7].to_list() == ["no text"] * 2
    assert "100,000" in scored["note"][7]
    assert (summary.rows, summary.unscored, sum(summary.stages.values())) == (9, 3, 6)
    assert summary.classes == Counter(scored["sentiment"].drop_nulls())
    assert [path for path in out.parent.iterdir() if path.stat().st_size] == [out]


def test_aspects_come_on_request(by_command, plain_model, export, tmp_path):
    assert by_command.columns == [*COLUMNS[:5], "mixed", "aspects", *COLUMNS[5:], "themes"]
    assert by_command["mixed"][[0, 3]].to_list() == [False, True]
    with pytest.raises(CrosstoneError, match="no aspects"):
        predict_file(plain_model, export, tmp_path / "out.csv", aspects=True)


def test_a_text_is_scored_once_while_it_is_remembered(
    plain_model, rooms, tmp_path, watch, monkeypatch
):
    seen = watch()
    predict_file(plain_model, rooms, tmp_path / "a.parquet")
    assert len(seen) == len(set(seen)) == 30
    monkeypatch.setattr(predict, "_REMEMBERED_ROWS", 4)
    seen = watch()
    predict_file(plain_model, rooms, tmp_path / "b.parquet")
    assert len(seen) == 40
    assert_frame_equal(*(pl.read_parquet(tmp_path / name) for name in ("a.parquet", "b.parquet")))


@pytest.mark.parametrize("suffix", READERS)
def test_an_interrupted_run_resumes(plain_model, rooms, tmp_path, watch, suffix):
    out, whole = tmp_path / f"out{suffix}", tmp_path / f"whole{suffix}"
    predict_file(plain_model, rooms, whole)
    predict_file(plain_model, ["An earlier review."], out)
    earlier = out.read_bytes()
    watch(interrupt_after=16)
    with pytest.raises(KeyboardInterrupt):
        predict_file(plain_model, rooms, out)
    assert out.read_bytes() == earlier
    seen = watch()
    assert predict_file(plain_model, rooms, out).resumed == 16
    assert len(seen) == 14
    assert_frame_equal(READERS[suffix](out), READERS[suffix](whole))
    assert not list(tmp_path.glob(".*.partial"))


@pytest.mark.parametrize("change", ["model", "input", "column", "aspects", "damage"])
def test_only_the_same_work_is_reused(example_model, plain_model, rooms, tmp_path, watch, change):
    watch(interrupt_after=8)
    with pytest.raises(KeyboardInterrupt):
        predict_file(example_model, rooms, tmp_path / "out.csv")
    if change == "input":
        rooms.write_text(rooms.read_text().replace("lovely", "broken"))
    if change == "damage":
        [saved] = tmp_path.rglob("*.parquet")
        saved.write_bytes(saved.read_bytes()[:-20])
    watch()
    summary = predict_file(
        plain_model if change == "model" else example_model,
        rooms,
        tmp_path / "out.csv",
        overrides=Overrides(text=["other"]) if change == "column" else None,
        aspects=change == "aspects",
    )
    assert (summary.rows, summary.resumed) == (40, 0)


def test_a_killed_run_leaves_no_output_and_resumes_without_torch(example_model, rooms, tmp_path):
    out = tmp_path / "out.csv"
    killed = run_in_child("predict.tally = lambda _: os._exit(9)", example_model, rooms, out)
    assert killed.returncode == 9
    assert not out.exists()
    assert len(list(tmp_path.rglob("*.parquet"))) == 1
    finished = run_in_child("", example_model, rooms, out)
    assert (finished.returncode, finished.stdout.strip()) == (0, "")
    assert pl.read_csv(out).height == 40


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_full_disk_is_named_and_loses_no_scores(example_model, tmp_path, suffix):
    noise = np.random.default_rng(0).bytes(40_000).hex()
    source, out = tmp_path / "in.csv", tmp_path / f"out{suffix}"
    source.write_text(f"id,review\n{noise},The room was lovely.\n")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    assert "CrosstoneError: Can't write" in run_in_child(limit, example_model, source, out).stderr
    assert not out.exists()
    assert predict_file(example_model, source, out, aspects=True).resumed == 1


def test_mistakes_are_refused_and_leave_nothing(plain_model, export, tmp_path):
    source = shutil.copy(export, tmp_path / "in.csv")
    (tmp_path / "folder.csv").mkdir()
    for given, out, message in [
        (source, source, "overwrite the input"),
        (source, tmp_path / "out.xlsx", "ends in one of"),
        (source, tmp_path / "folder.csv", "name a file"),
        (source, source / "out.csv", "Can't write"),
        (tmp_path / "absent.csv", tmp_path / "out.csv", "no such file"),
    ]:
        with pytest.raises(CrosstoneError, match=message):
            predict_file(plain_model, given, out)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder.csv", "in.csv"]
    assert source.read_bytes() == export.read_bytes()


def test_two_runs_cannot_share_an_output(plain_model, export, tmp_path):
    with FileLock(lock := tmp_path / ".out.csv.partial" / "lock"):
        with pytest.raises(CrosstoneError, match="Another run"):
            predict_file(plain_model, export, tmp_path / "out.csv")
        assert lock.exists()
