import ast
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from asm_reviews import SUBJECTS, reviews, write_vectors

from crosstone import CrosstoneError
from crosstone.bench import asm
from crosstone.bench.asm import oracles, trials
from crosstone.bench.asm.protocol import DOMAINS, WITH_UNLABELLED, Data, Fold
from crosstone.bench.asm.trials import Budget, Plan, plan_of, trials_of
from crosstone.bench.harness import Bench, run_benchmark
from crosstone.encoders.word_vectors import WordVectors
from crosstone.methods.asm import ASM


@pytest.fixture
def bench(tmp_path, monkeypatch):
    (tmp_path / "amazon5").mkdir()
    for seed, name in enumerate([*DOMAINS, *(f"{d}.unlabelled" for d in WITH_UNLABELLED)]):
        rows = zip(*reviews(list(SUBJECTS)[seed % 4], 60, seed=seed), strict=True)
        lines = "\n".join(json.dumps({"text": text, "label": label}) for text, label in rows)
        (tmp_path / "amazon5" / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    table = WordVectors.load(write_vectors(tmp_path / "glove.txt"))
    monkeypatch.setattr(WordVectors, "load", lambda _: table)
    return Bench(tmp_path, tmp_path / "out")


def test_labels_are_balanced_nested_and_never_the_targets(bench):
    data = Data(bench, None)
    few, labels, _ = Fold(data, "dvd", 10, 0).sources()
    more, _, domains = Fold(data, "dvd", 20, 0).sources()
    assert labels.count("negative") == labels.count("positive") == 20
    assert set(few) < set(more)
    assert set(domains) == set(DOMAINS) - {"dvd"}
    assert few != Fold(data, "dvd", 10, 1).sources()[0]
    assert Fold(data, "dvd", 10, 0).accuracy(np.full((60, 2), np.nan)) == 0


def test_the_papers_protocol_is_on_offer(bench, monkeypatch):
    monkeypatch.setenv("CROSSTONE_BENCH_FULL", "1")
    plan = plan_of(bench)
    assert plan.static == plan.fine_tuned == Budget(10, None, (10, 20, 30, 40, 50), DOMAINS)


def test_rows_are_named_for_what_runs(bench, monkeypatch):
    names = [trial.name for trial in trials_of(bench)]
    assert "all-MiniLM-L6-v2, fine-tuned for 3 epochs" in names
    assert not any(word in name.upper().split() for name in names for word in ("BERT", "EM"))
    monkeypatch.setenv("CROSSTONE_BENCH_FULL", "1")
    assert "bert-large-uncased, fine-tuned for 10 epochs" in [t.name for t in trials_of(bench)]


def test_a_preset_becomes_tables_and_a_figure_and_resumes(bench, monkeypatch):
    one_fold = Budget(label_counts=(10,), targets=("dvd",))
    monkeypatch.setattr(trials, "_QUICK", Plan(one_fold, one_fold))
    tables = run_benchmark("asm", bench.data, bench.out, quick=True, preset="paper")
    [[name, runs, tested_on, accuracy]] = tables[0].rows
    assert (name, runs, tested_on) == ("ASM, preset paper", 1, "all reviews of dvd")
    assert float(accuracy) >= 85
    written = (bench.out / "asm-paper-quick.md").read_text(encoding="utf-8")
    assert "| No topic model: random data, plain mean |" in written
    assert "| ASM, preset paper, shared |" in written
    assert (bench.out / "asm-paper-quick.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.delattr(ASM, "_fit")
    assert run_benchmark("asm", bench.data, bench.out, quick=True, preset="paper") == tables


@pytest.mark.parametrize(
    ("name", "preset", "message"),
    [("asm", "best", "Choose joint, separate, paper"), ("board", "paper", "takes no --preset")],
)
def test_a_wrong_preset_is_named(bench, name, preset, message):
    with pytest.raises(CrosstoneError, match=message):
        run_benchmark(name, bench.data, bench.out, preset=preset)


def test_the_oracle_of_weights_finds_experts_and_gains_nothing_from_luck(bench):
    fold = Fold(Data(bench, None), "dvd", 10, 0)
    random = np.random.default_rng(0)
    groups = np.arange(60) // 20
    # The expert on a group's reviews is the next group's network. The others are always wrong.
    is_expert = (groups[:, None] + 1) % 3 == np.arange(3)
    says = np.where(is_expert, fold.answers[:, None], 1 - fold.answers[:, None])
    found = oracles.weighting(fold, np.eye(2)[says], np.eye(3)[groups])
    assert found == pytest.approx({"own network": 0, "any network": 100 / 3, "oracle weights": 100})
    guessing = (random.dirichlet([1, 1], (60, 3)) for _ in range(30))
    lucky = [oracles.weighting(fold, each, np.eye(3)[groups]) for each in guessing]
    assert np.mean([each["oracle weights"] for each in lucky]) == pytest.approx(50, abs=5)


def test_the_oracles_of_selection_score_the_target(bench, monkeypatch):
    monkeypatch.setattr(oracles, "ASM", lambda **settings: ASM(topic_steps=20, **settings))
    fold = Fold(Data(bench, None), "dvd", 10, 0)
    assert oracles.selection(fold)["accuracy"] >= 90
    assert oracles.revealed(fold)["accuracy"] >= 90


def test_the_benchmark_trains_only_through_estimators():
    files = Path(asm.__file__).parent.glob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert not [name for name in imported if name.endswith(("training", "network", "groups"))]
