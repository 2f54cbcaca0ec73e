"""The corpus, its labels, and a few steps of real training."""

import json
import re
from importlib.resources import files

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crosstone.encoders import hub, tags
from crosstone.encoders.checkpoint import Checkpoint
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.trained import WEIGHTS
from crosstone.training import loop
from crosstone.training.examples import Example, Opinion, parse_markup, trades
from crosstone.training.export import write_weights
from crosstone.training.labelling import tokenised
from crosstone.training.network import Network
from crosstone.training.objective import Weights

LINE = "neg\t{+ <Nice> [lid]} but {- it <leaks>}. {! <Please fix> that}."
SCHEDULE = loop.Schedule(
    {"corpus": 2, "fdu16": 2}, batch_tokens=150, weights=Weights(0.1, 0.1, 2), learning_rate=2e-4
)


@pytest.fixture(scope="module")
def tokenizer():
    return FrozenEncoder().network.tokenizer


@pytest.fixture(scope="module")
def examples():
    written = [example for trade in trades() for example in trade if len(example.text) < 50][:24]
    return written[::2] + [Example("fdu16", e.text, e.label) for e in written[1::2]]


def test_the_corpus_is_well_formed():
    marked = r"(?:[^][<>{}\t]|\[[^][<>{}]+\]|<[^][<>{}]+>)+"
    line = re.compile(rf"(?:pos|neg|neu)\t(?:[^][<>{{}}\t]|\{{[-=+!] {marked}\}})+")
    folder = files("crosstone.training") / "corpus"
    paths = [path for path in folder.iterdir() if path.name.endswith(".tsv")]
    lines = [each for path in paths for each in path.read_text(encoding="utf-8").splitlines()]
    assert len(lines) > 6_000
    assert [each for each in lines if not line.fullmatch(each)] == []


def test_the_corpus_has_none_of_the_sentences_that_judge_it(labelled, shared):
    cases = [json.loads((shared / f"faults/{n}.json").read_bytes()) for n in ("texts", "opinions")]
    judging = {*labelled["text"], *(case["text"] for each in cases for case in each)}
    written = {example.text.lower().strip(".!") for trade in trades() for example in trade}
    assert not written & {text.lower().strip(".!") for text in judging}


def test_markup_becomes_tags(tokenizer):
    example = parse_markup(LINE)
    assert (example.text, example.label) == ("Nice lid but it leaks. Please fix that.", "negative")
    allowed = tokenised(example, tokenizer).tags
    role, place, polarity, request = (allowed[:, group] for group in tags.GROUPS)
    assert role.argmax(axis=1).tolist() == [2, 1, 0, 0, 2, 0, 2, 2, 0, 0]
    assert place.argmax(axis=1).tolist() == [1, 2, 0, 1, 2, 0, 1, 2, 2, 0]
    assert polarity[[1, 2, 4, 7]].astype(int).tolist() == [
        [0, 0, 1],
        [1, 1, 1],
        [1, 0, 0],
        [1, 1, 0],
    ]
    assert request[:, 1].nonzero()[0].tolist() == [6, 7, 8]


def test_what_a_public_set_does_not_mark_stays_open(tokenizer):
    example = Example("mams", "rude waiter", None, (Opinion("negative", ((5, 11),), ()),))
    text = tokenised(example, tokenizer)
    assert text.sentiments.all()
    assert text.tags[:, tags.ROLE].astype(int).tolist() == [[1, 0, 1], [0, 1, 0]]
    assert text.tags[:, tags.REQUEST].all()


@given(st.lists(st.sampled_from([False] * 20 + [True]), max_size=600))
def test_windows_cover_a_text_once_and_none_is_too_long(stops):
    windows = tags.sentence_windows(np.array(stops, bool))
    assert [i for start, end in windows for i in range(start, end)] == list(range(len(stops)))
    assert max(end - start for start, end in windows) <= tags.WINDOW_TOKENS


def test_a_packed_text_is_read_as_if_alone(examples):
    network = Network(seed=0)
    texts = [tokenised(example, network.tokenizer) for example in examples]
    with torch.no_grad():
        together, alone = network(texts)[0][5], network(texts[5:6])[0][0]
    assert together @ alone > 0.999


def test_an_interrupted_run_resumes_and_its_export_restores_it(examples, tmp_path, monkeypatch):
    whole = loop.train(examples, SCHEDULE, tmp_path / "whole.pt")

    def interrupted(_, batches, unit):
        yield from batches[:2]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_SAVE_EVERY", 2)
        patch.setattr(loop, "progress", interrupted)
        loop.train(examples, SCHEDULE, tmp_path / "cut.pt")
    resumed = loop.train(examples, SCHEDULE, tmp_path / "cut.pt")
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=2e-5, rtol=0)

    write_weights(whole, examples, tmp_path / "weights")
    source, name = hub.pinned_source(hub.ENCODER), "encoder.layer.3.output.dense.weight"
    trained = whole.encoder.state_dict()[name].cpu().numpy()
    before, after = (Checkpoint(source, *added)[name] for added in ([], [tmp_path / "weights"]))
    assert np.linalg.norm(after - trained) < 0.7 * np.linalg.norm(before - trained)


def test_the_shipped_weights_stay_small():
    assert WEIGHTS.stat().st_size < 12_000_000
