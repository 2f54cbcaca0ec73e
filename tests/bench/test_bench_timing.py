"""The parts of the timing benchmarks. The timings themselves are not tests."""

from itertools import islice

import pytest

from crosstone import CrosstoneError
from crosstone.bench.harness import Bench
from crosstone.bench.serving.load import started
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.processes import COMMAND, run_command
from crosstone.bench.speed.systems import measure


@pytest.fixture
def corpus(tmp_path, monkeypatch, example_model):
    verdicts = {"positive": "It was wonderful.", "negative": "It was horrible."}
    rows = [
        {"text": f"We had room {n}. {verdict} So says guest {n}.", "label": label}
        for n in range(600)
        for label, verdict in verdicts.items()
    ]
    monkeypatch.setattr(Bench, "load", lambda *_: rows)
    monkeypatch.setattr(Corpus, "model", lambda *_: example_model)
    return Corpus(Bench(None, tmp_path, quick=True), "reviews")


def test_scored_texts_are_distinct_and_were_not_adapted_on(corpus):
    texts = set(islice(corpus.texts(), 20_000))
    assert len(texts) == 20_000
    assert len(corpus.seen) == 200
    assert not {row["text"] for row in corpus.seen} & {row["text"] for row in corpus.unseen}


@pytest.mark.parametrize("system", ["vader", "balanced"])
def test_a_system_is_measured_in_its_own_process(corpus, system):
    measured = measure(corpus, system, 100)
    assert (len(measured.is_right), measured.accuracy(100)) == (100, 100)
    assert min(measured.rate, measured.first_answer, measured.peak_mb) > 0


def test_a_failed_process_is_not_a_measurement(tmp_path):
    with pytest.raises(CrosstoneError, match="not a crosstone model"):
        run_command("predict", tmp_path, tmp_path / "in.csv", "--out", tmp_path / "out.csv")


def test_a_load_sends_each_request_once_and_counts_no_refusal(example_model):
    with started([*COMMAND, "serve", str(example_model), "--port", "0"]) as server:
        assert server.load([["Lovely"]] * 10, clients=4)["requests"] == 10
        with pytest.raises(CrosstoneError, match="422"):
            server.load([["Lovely"] * 1001], clients=1)
