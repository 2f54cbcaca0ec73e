import gzip
import json

import numpy as np
import pytest
from scipy.stats import t

from crosstone.bench.harness import Bench
from crosstone.bench.symasym import frozen, tables
from crosstone.bench.symasym.protocol import ABLATIONS, DOMAINS, HOTELS, Split, scored
from crosstone.methods.symasym.variants import VARIANTS


def record(text, label, expression="explicit"):
    return {"text": text, "label": label, "expression": expression, "aspect": None}


@pytest.fixture
def bench(tmp_path):
    (tmp_path / HOTELS).mkdir()
    for number, name in enumerate(DOMAINS[HOTELS]):
        rows = [record(f"{name} {n}", ["negative", "positive"][n % 2]) for n in range(20)]
        rows += [record("Great" + "!" * number, "positive"), record(name, "neutral")]
        lines = "\n".join(map(json.dumps, rows)).encode()
        (tmp_path / HOTELS / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines))
    return Bench(tmp_path, tmp_path / "out", quick=True)


def test_sources_share_no_text_with_the_target(bench):
    split = Split.holding_out(bench, HOTELS, "airbnb")
    assert (len(split.sources), len(split.target)) == (40, 21)
    assert not any("airbnb" in row["text"] or "Great" in row["text"] for row in split.sources)


def test_a_run_scores_every_method_and_the_lopsided_table_reads_it(bench):
    split = Split.holding_out(bench, HOTELS, "airbnb")
    rows = split.rows(lambda texts: np.array([[text[-1] in "02468"] for text in texts], float))
    run = frozen.trial(rows, split.target, 0, methods=[*VARIANTS], ablations=True, shifts=True)
    assert all(run[name]["f1"] == 100 for name in [*VARIANTS, *ABLATIONS])
    table = tables.lopsided("", {"airbnb": [run, run]})
    assert table.rows[-1] == ["unchanged", "10%", *["100.0 / 100.0"] * 4]


def test_implicit_sentences_are_scored_apart():
    target = [
        record("", label, kind)
        for kind in ("explicit", "implicit")
        for label in ("negative", "positive")
    ]
    scores = scored(target, np.array([0, 1, 1, 1]))
    assert scores == pytest.approx(
        {"accuracy": 75, "f1": 220 / 3, "explicit": 100, "implicit": 100 / 3}
    )


def test_tables_give_the_spread_over_seeds_and_a_paired_test():
    runs = [{"pooled": {"f1": a}, "symasym": {"f1": b}} for a, b in [(70, 71), (80, 82), (90, 93)]]
    table = tables.comparison("", {"a": runs, "b": runs}, ["pooled", "symasym"], {"f1": "F1"})
    p = 2 * t.sf(2 / (0.8 / 6) ** 0.5, df=5)
    assert table.rows == [["pooled", "80.0 ± 10.0", f"{p:.3f}"], ["symasym", "82.0 ± 11.0", "–"]]


def test_a_parts_worth_is_the_mean_paired_gain_with_its_standard_error():
    pairs = [(70, 71), (80, 83)]
    runs = [{"a": {"accuracy": b, "f1": a}, "b": {"accuracy": a, "f1": b}} for a, b in pairs]
    results = {"target": runs, "one that had neither method": [{}, {}]}
    assert tables.gains(results, "a", "b") == ["-2.0 ± 1.0", "+2.0 ± 1.0"]
