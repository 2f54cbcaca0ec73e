"""With the limits made tiny, a small file takes the path of a large one."""

from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

import crosstone
from crosstone import Correction
from crosstone.encoders.trained import TrainedEncoder
from crosstone.files import spool
from crosstone.jobs import annotation, sample
from crosstone.jobs.inputs import read_target
from crosstone.model.settings import EFFORTS
from crosstone.reviews import read

OUTPUTS = ("reviews.csv", "aspects.csv", "to-check.csv", "summary.json", "report.html")


@pytest.fixture
def in_parts_on_disk(monkeypatch):
    monkeypatch.setattr(spool, "ROOM_BYTES", 0)
    monkeypatch.setattr(read, "BLOCK_ROWS", 90)
    monkeypatch.setattr(annotation, "BATCH_CHARS", 12_000)


def test_parts_on_disk_give_the_same_outputs(example_analysis, example, in_parts_on_disk, tmp_path):
    parted = crosstone.analyze(example, out=tmp_path)
    assert len(parted.evidence.opinions.bounds()) > len(parted.evidence.reviews.bounds()) > 2
    for name in OUTPUTS:
        assert parted.paths[name].read_bytes() == example_analysis.paths[name].read_bytes()
    corrections = (
        Correction("remove", parted.findings.fix_first["theme"][0], kind="complaint"),
        Correction("label", to="neutral", record=200),
    )
    opened = crosstone.open_analysis(tmp_path).correct(*corrections)
    whole = example_analysis.correct(*corrections)
    assert [outcome.problem for outcome in opened.outcomes] == [None, None]
    assert opened.reviews.equals(whole.reviews)
    assert opened.opinions.equals(whole.opinions)
    assert opened.summary == whole.summary


def test_the_report_says_when_the_compact_tagger_read_the_opinions(
    example_analysis, example, monkeypatch, tmp_path
):
    monkeypatch.setitem(EFFORTS, "balanced", replace(EFFORTS["balanced"], opinion_chars=5_000))
    crosstone.analyze(example, out=tmp_path)
    assert "a smaller model" in crosstone.open_analysis(tmp_path).page
    assert "a smaller model" not in example_analysis.page


def test_a_review_beyond_the_sample_is_encoded_once(
    example_analysis, example, in_parts_on_disk, monkeypatch
):
    monkeypatch.setattr(sample, "SAMPLE_CHARS", 12_000)
    network, encoded = TrainedEncoder().network, Counter()
    hidden_states = network.hidden_states

    def counting(batch):
        encoded.update(map(tuple, batch))
        return hidden_states(batch)

    monkeypatch.setattr(network, "hidden_states", counting)
    rows = pl.read_csv(example, infer_schema=False).head(120)
    rows = rows.with_columns(Rating=6 - pl.col("Rating").cast(int))
    analysis = crosstone.analyze(rows, model=example_analysis.model)
    assert len(encoded) > 100
    assert sum(encoded.values()) < 1.05 * len(encoded)  # A copy in a later batch is read again.
    assert analysis.reviews["confidence"].equals(example_analysis.reviews["confidence"].head(120))
    assert "scale is turned round" in analysis.evidence.readings[0].notes[-1]


def test_a_sample_has_a_place_for_a_small_file_and_a_rare_rating(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_CHARS", 100_000)

    def stays(name, ratings):
        texts = [f"Stay {n // 2} at the {name} was a stay." for n in range(len(ratings))]
        return pl.DataFrame({"review": texts, "rating": ratings})

    files = [stays("Grand", [5] * 8_000 + [1] * 40), stays("Inn", [5, 5, 3, 3] * 15)]
    fields = read_target(files, None).fields
    drawn = sample.draw_sample(fields, sample.text_keys(fields))
    assert 1_000 < drawn["text"].n_unique() == drawn.height < 1_500
    assert drawn["record"].is_sorted()
    assert drawn["text"].str.contains("Inn").sum() == 30
    assert drawn.filter(rating=1).height == 20
