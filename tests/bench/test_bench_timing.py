"""The parts of the timing benchmarks. The timings themselves are not tests."""

import json
from itertools import islice

import pytest

from crosstone import CrosstoneError
from crosstone.bench import speed
from crosstone.bench.harness import Bench
from crosstone.bench.speed import scoring
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.processes import COMMAND, run_command
from crosstone.bench.speed.servers import started


@pytest.fixture
def corpus(tmp_path, monkeypatch, example_model):
    verdicts = {"positive": "It was wonderful.", "negative": "It was horrible."}
    rows = [
        {"text": f"We had room {n}. {verdict} So says guest {n}.", "label": label}
        for n in range(600)
        for label, verdict in verdicts.items()
    ]
    monkeypatch.setattr(Bench, "load", lambda *_: rows)
    monkeypatch.setattr(scoring, "model", lambda *_: example_model)
    return Corpus(Bench(None, tmp_path, quick=True))


def test_scored_texts_are_distinct_and_were_not_analysed(corpus):
    scored = set(islice(corpus.texts("scored"), 20_000))
    assert len(scored) == 20_000
    analysed = {row["text"] for row in corpus.parts["analysed"]}
    assert len(analysed) == 700
    assert not analysed & {row["text"] for row in corpus.parts["scored"]}


@pytest.mark.parametrize("system", ["vader", "balanced"])
def test_a_system_is_measured_in_its_own_process(corpus, system):
    measured = scoring.in_python(corpus, system, 100)
    assert (measured.rows, measured.accuracy()) == (100, 100)
    assert 0 < measured.working < measured.seconds
    assert min(measured.first_answer, measured.peak_mb) > 0


def test_the_app_is_timed_until_it_has_its_report(corpus, tmp_path):
    options = ["--no-browser", "--effort", "fast", "--folder", tmp_path / "kept"]
    with started([*COMMAND, "app", *options]) as app:
        assert app.analyze(corpus.file("short", 10)) > 0
        assert len(list(tmp_path.glob("kept/*/results/report.html"))) == 1


def test_a_run_compares_like_with_like_and_keeps_its_tables_if_interrupted(corpus, monkeypatch):
    def cell(bench, key, compute):
        """crosstone takes 2 s in Python and 4 s by command; a peer 3 s and 1 s for each row."""
        match key.split()[1:]:
            case ["analyze", "command", _, "200", "fast"]:
                raise KeyboardInterrupt
            case [_, "command", *_]:
                return {"seconds": 4.0, "peak_mb": 500.0}
            case ["label", _, _, rows, system, *_]:
                working = 2.0 if system in scoring.EFFORTS else float(rows)
                labels = [row["label"] for row in corpus.parts["scored"][: int(rows)]]
                cost = {"seconds": working + 3, "first_answer": 3.0, "peak_mb": 500.0}
                return {"working": working, "labels": labels, "stages": {}, **cost}
            case ["first", "runs"]:
                return {"empty": 30.0, "converted": 12.0, "later": 10.0}
            case ["pipeline", *_]:
                return {"batch_size": 4}
        return 2.0

    monkeypatch.setattr(Bench, "cell", cell)
    with pytest.raises(KeyboardInterrupt):
        speed.run(corpus.bench)
    overview, *details = json.loads((corpus.bench.out / "speed-quick.json").read_bytes())
    found = {row["Work"]: (row["Its figure"], row["Comparison"]) for row in overview["rows"]}
    assert found["`analyze` on 50 reviews, in Python"] == ("50.0 s", "25.0× as fast")
    assert found["`analyze` on 2,000 reviews, by command"] == ("2,003.0 s", "500.8× as fast")
    assert found["First run of the example, conversion apart"] == ("10.0 s", "1.2× as long")
    assert (len(details), (corpus.bench.out / "speed-quick.png").exists()) == (3, True)


def test_a_failed_process_is_not_a_measurement(tmp_path):
    with pytest.raises(CrosstoneError, match="not a crosstone model"):
        run_command("predict", tmp_path, tmp_path / "in.csv", "--out", tmp_path / "out.csv")


def test_a_load_sends_each_request_once_and_counts_no_refusal(example_model):
    with started([*COMMAND, "serve", str(example_model), "--port", "0"]) as server:
        assert server.load([["Lovely"]] * 10, clients=4)["requests"] == 10
        with pytest.raises(CrosstoneError, match="422"):
            server.load([["Lovely"] * 1001], clients=1)
