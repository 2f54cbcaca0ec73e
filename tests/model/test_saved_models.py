import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import crosstone
from crosstone import CrosstoneError
from crosstone.encoders import hub
from crosstone.files import replacing
from crosstone.jobs.scorer import Scorer
from crosstone.model.loading import KINDS

FORMAT_1 = Path(__file__).with_name("format-1")
RECORDED = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def copy(example_model, tmp_path):
    return shutil.copytree(example_model, tmp_path / "copied")


@pytest.mark.parametrize("name", RECORDED["probabilities"])
def test_format_1_keeps_opening(name):
    """These folders are never rewritten: they stand for the models that users have saved."""
    probabilities = crosstone.load(FORMAT_1 / name).predict_proba(RECORDED["texts"])
    # Processors differ in how they round int8 products.
    np.testing.assert_allclose(probabilities, RECORDED["probabilities"][name], atol=0.08)


def test_format_1_keeps_its_aspects():
    scored = Scorer(FORMAT_1 / "analysis", opinions=True)(["The staff were lovely."])
    assert scored["aspects"][0] == "staff: positive"
    assert scored["opinions"][0][0]["target"] == "staff"


def test_format_1_saved_again_keeps_its_answers_names_and_keywords(tmp_path):
    old = json.loads((FORMAT_1 / "analysis" / "model.json").read_bytes())
    old = old["model"]["parts"]["aspects"]
    model = crosstone.load(FORMAT_1 / "analysis")
    result = crosstone.analyze(RECORDED["texts"], model=model, out=tmp_path)
    again = crosstone.load(result.paths["model"])
    texts = RECORDED["texts"]
    np.testing.assert_array_equal(again.predict_proba(texts), model.predict_proba(texts))
    new = again.attachments["aspects"]
    assert new.settings["aspects"] == old["settings"]["aspects"]
    assert new.parts["matcher"].settings == old["parts"]["matcher"]["settings"]


def test_every_kind_has_a_saved_example():
    kinds = {crosstone.load(FORMAT_1 / name).kind for name in RECORDED["probabilities"]}
    assert kinds == set(KINDS)


def test_a_model_is_data_with_no_review_and_no_path(example_model, example_analysis):
    assert {path.name for path in example_model.iterdir()} == {"model.json", "model.safetensors"}
    stored = b"".join(path.read_bytes() for path in example_model.iterdir())
    for text in example_analysis.evidence.reviews["body"].drop_nulls():
        assert len(text) < 25 or text[:25].encode() not in stored
    assert str(Path.home()).encode() not in stored
    assert hub.resolve(hub.TOPIC_ENCODER).revision.encode() in stored
    assert hub.resolve(hub.TEACHER).revision.encode() in stored


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.safetensors", lambda data: data[:-100]),
        ("model.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1])),
        ("model.json", lambda data: data[:200]),
        ("model.json", lambda data: b"[]"),
        ("model.json", lambda data: data.replace(b"negative", b"positive")),
    ],
)
def test_a_damaged_model_is_refused_by_name(copy, name, damage):
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(CrosstoneError, match="copied is damaged"):
        crosstone.load(copy)


def test_a_newer_format_is_refused_by_name(copy):
    manifest = json.loads((copy / "model.json").read_bytes())
    (copy / "model.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(CrosstoneError, match="copied has the newer format 99"):
        crosstone.load(copy)


def test_saving_replaces_only_a_model(copy):
    model = crosstone.load(copy)
    model.save(copy)
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(CrosstoneError, match="something other than a model"):
        model.save(copy)
    assert (copy / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError])
def test_an_interrupted_write_leaves_the_earlier_folder_whole(copy, fault):
    with pytest.raises(fault), replacing(copy) as draft:
        draft.mkdir()
        (draft / "model.json").write_text("half")
        raise fault
    assert crosstone.load(copy).kind == "adapted"
    assert list(copy.parent.iterdir()) == [copy]
