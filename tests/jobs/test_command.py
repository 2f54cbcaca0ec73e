import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from crosstone.encoders import hub

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def run(tmp_path):
    def command(*arguments, python=(), **environment):
        return subprocess.run(
            [sys.executable, *python, "-m", "crosstone", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
        )

    return command


@pytest.fixture
def no_hub(tmp_path):
    """An empty hub cache, and a hub address on loopback where nothing answers."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub")}


def test_analyze_works_offline_in_an_ascii_locale(run, no_hub, tmp_path, example_model):
    rows = "Opinión;Sterne\nLovely staff, great café.;5\nFilthy room — never again.;1\n"
    (tmp_path / "two.csv").write_text(rows, encoding="utf-8")
    done = run("analyze", "two.csv", **no_hub, **ASCII_LOCALE)
    assert done.returncode == 0, done.stderr
    assert "expected accuracy" in done.stdout
    scored = pl.read_csv(tmp_path / "two-analysis" / "reviews.csv")
    assert scored["sentiment"].to_list() == ["positive", "negative"]
    summary = json.loads((tmp_path / "two-analysis" / "summary.json").read_bytes())
    assert summary["reading"] == json.loads(run("inspect", "two.csv", "--json").stdout)


def test_predict_matches_analyze_without_the_training_libraries(
    run, example, example_analysis, tmp_path
):
    model = example_analysis.folder / "model"
    done = run("predict", model, example, "--out", "scored.parquet", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in imported
    assert not imported & {"torch", "transformers", "sklearn"}
    expected = example_analysis.reviews.drop("mixed", "aspects", "themes")
    assert pl.read_parquet(tmp_path / "scored.parquet").equals(expected)


def test_help_imports_nothing_slow(run):
    done = run("--help", python=["-X", "importtime"])
    assert "analyze" in done.stdout
    assert not any(name in done.stderr for name in ("torch", "polars", "numpy"))


@pytest.mark.parametrize("method", ["default", "symasym"])
def test_adapt_then_evaluate(run, example, tmp_path, method):
    table = (
        pl.read_csv(example).select("Review", "Rating").drop_nulls().filter(pl.col("Rating") != 3)
    )
    table.head(100).write_csv(tmp_path / "source.csv")
    table.tail(50).write_csv(tmp_path / "labelled.csv")
    table.tail(50).select("Review").write_csv(tmp_path / "target.csv")
    done = run("adapt", "target.csv", "--source", "source.csv", "--method", method, "--out", "m")
    assert done.returncode == 0, done.stderr
    measures = json.loads(run("evaluate", "m", "labelled.csv", "--json").stdout)
    assert measures["rows"] == 50
    assert measures["accuracy"] > 0.85


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze absent.csv", "absent.csv"),
        ("analyze header.csv", "no records"),
        ("analyze numbers.csv", "text"),
        ("analyze fine.csv --source happy.csv", "only one class"),
        ("analyze fine.csv --effort most", "fast, balanced, best"),
        ("analyze fine.csv --scale five", "two numbers"),
        ("analyze fine.csv --out fine.csv", "not a writable folder"),
        ("adapt fine.csv --out m --method symasym", "give a --source"),
        ("predict . fine.csv --out x.csv", "not a crosstone model"),
        ("example fine.csv", "already exists"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(run, tmp_path, arguments, cause):
    for name, content in {
        "header.csv": "review,rating\n",
        "numbers.csv": "id,price\n1,2.5\n2,3.5\n",
        "fine.csv": "text\nA good day out.\n",
        "happy.csv": "text,label\nSo good,positive\nLovely thing,positive\n",
    }.items():
        (tmp_path / name).write_text(content)
    done = run(*arguments.split())
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_an_unreachable_hub_is_named(run, no_hub, example, tmp_path):
    done = run("analyze", example, **no_hub, CROSSTONE_CACHE=str(tmp_path / "cache"))
    assert done.returncode == 1
    assert f"Can't download the model {hub.ENCODER}" in done.stderr
    assert "Traceback" not in done.stderr


def test_two_first_runs_share_a_new_cache_with_models_from_a_folder(run, no_hub, tmp_path):
    (tmp_path / "in.csv").write_text("text\nLovely staff.\n")
    assert run("adapt", "in.csv", "--effort", "fast", "--out", "model").returncode == 0
    shutil.copytree(hub.source_folder(hub.ENCODER), tmp_path / "models" / "e5-small-v2")
    elsewhere = no_hub | {"CROSSTONE_CACHE": str(tmp_path / "cache")}

    def predict(out):
        return run("predict", "model", "in.csv", "--out", out, "--models", "models", **elsewhere)

    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(predict, ["a.csv", "b.csv"]))
    assert [done.returncode for done in both] == [0, 0], both
    assert pl.read_csv(tmp_path / "a.csv")["sentiment"].to_list() == ["positive"]
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
