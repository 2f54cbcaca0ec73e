import gzip
import json

import numpy as np
import pytest
from asm_reviews import SUBJECTS, reviews

from crosstone.bench.asm import static_run, tables
from crosstone.bench.asm.coherence import topic_tables
from crosstone.bench.asm.figure import draw
from crosstone.bench.asm.protocol import DOMAINS, WITH_UNLABELLED, Budget, Data, plan_of
from crosstone.bench.harness import Bench


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "amazon5").mkdir()
    for seed, name in enumerate([*DOMAINS, *(f"{d}.unlabelled" for d in WITH_UNLABELLED)]):
        rows = zip(*reviews(list(SUBJECTS)[seed % 4], 60, seed=seed), strict=True)
        lines = "\n".join(json.dumps({"text": text, "label": label}) for text, label in rows)
        (tmp_path / "amazon5" / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    return Bench(tmp_path, tmp_path / "out")


def test_labels_are_balanced_nested_and_never_the_targets(bench):
    data = Data(bench, None)
    few, more = data.sources("dvd", 10, 0), data.sources("dvd", 20, 0)
    assert np.bincount(few.labels).tolist() == [20, 20]
    assert set(few.texts) < set(more.texts)
    assert set(more.domains) == set(DOMAINS) - {"dvd"}
    assert few.texts != data.sources("dvd", 10, 1).texts
    assert data.accuracy("dvd", np.full((60, 2), np.nan)) == 0


def test_the_papers_protocol_is_on_offer(bench, monkeypatch):
    monkeypatch.setenv("CROSSTONE_BENCH_FULL", "1")
    plan = plan_of(bench)
    assert plan.static == plan.bert == Budget(10, None, (10, 20, 30, 40, 50), DOMAINS)


def test_a_run_becomes_tables_and_a_figure(bench):
    result = static_run(bench, Budget(1, None, (10,)), 0)
    results = tables.Results([result["accuracies"]])
    assert min(results.of(method, 10)[0] for method in ("ASM", "EM", "BO", "MoE")) >= 85
    made = [*tables.accuracy_tables(results, plan_of(bench)), *topic_tables(result["topics"])]
    assert f"| ASM | {results.of('ASM', 10)[0]:.1f} (71.7) |" in made[0].to_markdown()
    assert "LDA, all topics" in made[-2].to_markdown()
    draw(results, bench.out / "asm.png")
    assert (bench.out / "asm.png").read_bytes().startswith(b"\x89PNG")
