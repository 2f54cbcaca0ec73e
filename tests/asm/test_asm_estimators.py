import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from asm_reviews import OPINIONS, problem, reviews, write_vectors
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import crosstone
from crosstone import ASM, CrosstoneError
from crosstone.methods.asm import METHODS, readers

LIGHT = ["asm-separate", "asm-mean", "asm-random", "asm", "asm-paper", "bo", "moe"]
PRIVATE = "the room was great said Zephyrine Quillfeather"


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    return write_vectors(tmp_path_factory.mktemp("vectors") / "glove.txt")


@pytest.fixture(scope="module")
def make(vectors):
    def estimator(name, **settings):
        small = {"vectors": vectors, "topic_steps": 30} if name.startswith("asm") else {}
        return METHODS[name](**{"random_state": 0} | small | settings)

    return estimator


@pytest.fixture(scope="module")
def fitted(make):
    arguments, _ = problem()
    arguments["target"] += [PRIVATE + "!" * copy for copy in range(30)]
    arguments["texts"][1] = PRIVATE
    models = {name: make(name).fit(**arguments) for name in LIGHT}
    models["trained"] = make("asm", vectors="trained").fit(**arguments)
    models["default"] = ASM(topic_steps=30).fit(**arguments)
    models["contextual"] = make("asm", vectors="contextual", top=4).fit(**arguments)
    return models


@pytest.mark.parametrize("name", [*LIGHT, "default", "contextual"])
def test_a_few_labels_carry_over_to_the_target(fitted, name):
    assert fitted[name].score(*reviews("hotels", 60, seed=5)) >= 0.9


@pytest.mark.parametrize("name", ["asm", "bo", "moe"])
def test_three_classes(make, name):
    arguments, answers = problem(tuple(OPINIONS), labels_each=24)
    assert make(name).fit(**arguments).score(arguments["target"], answers) >= 0.9


@pytest.mark.parametrize("name", [*LIGHT, "trained", "default", "contextual"])
def test_a_saved_model_scores_alike_and_discloses_nothing(fitted, name, tmp_path):
    fitted[name].save(tmp_path)
    texts = [*reviews("hotels", 6, seed=5)[0], "🙂", "qqqq", ""]
    expected = fitted[name].predict_proba(texts)
    loaded = crosstone.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict_proba(texts), expected)
    np.testing.assert_array_equal([loaded.predict_proba([text])[0] for text in texts], expected)
    np.testing.assert_allclose(expected[:-1].sum(axis=1), 1)
    saved = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
    assert b"zephyrine" not in saved
    assert b"quillfeather" not in saved


@settings(max_examples=20)
@given(st.lists(st.text() | st.sampled_from(reviews("hotels", 9)[0]), min_size=1, max_size=6))
def test_any_text_gets_the_same_result_in_any_batch(fitted, texts):
    for model in (fitted["asm"], fitted["default"], fitted["moe"]):
        alone = [model.predict_proba([text])[0] for text in texts]
        np.testing.assert_array_equal(model.predict_proba(texts), alone)


def test_scoring_imports_no_training_library(fitted, tmp_path):
    folders = [tmp_path / name for name in ("default", "contextual", "bo", "moe")]
    for folder in folders:
        fitted[folder.name].save(folder)
    script = (
        "import sys, crosstone\n"
        "print(*(crosstone.load(folder).predict(['great, superb'])[0] for folder in sys.argv[1:]),"
        "*{'torch', 'sklearn', 'transformers', 'gensim'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *folders], text=True)
    assert printed.split() == ["positive"] * 4


def test_attention_shows_the_words_that_decided(fitted):
    text = "The breakfast was awful and the pool, qqqq"
    words, empty = fitted["asm"].model_.attention([text, ""])
    assert [word.word for word in words] == text.lower().replace(", qqqq", "").split()
    assert sum(word.weight for word in words) == pytest.approx(1)
    strongest = max(words, key=lambda word: word.weight)
    assert (strongest.word, strongest.leaning) == ("awful", "negative")
    assert empty == []
    [tokens] = fitted["contextual"].model_.attention([text])
    assert sum(token.weight for token in tokens) == pytest.approx(1)


def test_ablations_drop_the_weights_and_then_the_topics(fitted):
    texts = reviews("hotels", 10)[0]
    full, mean, at_random = (fitted[name].model_ for name in LIGHT[:3])
    assert np.ptp(full.network_weights(texts), axis=0).min() > 0
    assert np.ptp(mean.network_weights(texts)) == 0
    np.testing.assert_array_equal(full.networks.encoder, mean.networks.encoder)
    assert at_random.topics is None


def test_ample_text_adds_trained_vectors_to_the_default(fitted, monkeypatch):
    assert len(fitted["default"].model_.reader.tables) == 1
    monkeypatch.setattr(readers, "WORDS_TO_TRAIN_ON", 1000)
    arguments, answers = problem()
    model = ASM(topic_steps=30).fit(**arguments)
    assert "breakfast" in model.model_.reader.tables[1].words
    assert model.score(arguments["target"], answers) >= 0.9


def test_unlabelled_source_text_is_learned_from(fitted, make):
    bare = make("asm").fit(**problem(unlabelled=0)[0])
    assert "blender" in fitted["asm"].model_.topics.words
    assert "blender" not in bare.model_.topics.words


def test_too_little_text_for_topics_still_gives_a_model(make):
    model = make("asm").fit(["great bed", "awful bed"], [1, 0], target=["poor view"])
    assert model.predict(["superb", "terrible"]).tolist() == [1, 0]
    assert "at least 40 reviews" in model.model_.about["note"]


@pytest.mark.parametrize("name", ["asm", "bo", "moe"])
def test_pipelines_and_cross_validation(make, name):
    scores = cross_val_score(make_pipeline(make(name)), *reviews("books", 160), cv=2)
    assert scores.min() >= 0.9


@pytest.mark.parametrize("name", METHODS)
def test_every_method_takes_a_seed_and_clones(name):
    assert clone(METHODS[name](random_state=7)).random_state == 7


@pytest.mark.parametrize("name", ["asm", "bo", "moe"])
def test_a_seed_fixes_the_model_and_leaves_global_generators_alone(make, name):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    arguments, before = problem()[0], states()
    settings = {"vectors": "trained"} if name == "asm" else {}
    with torch.no_grad():
        first, second = (make(name, **settings).fit(**arguments) for _ in range(2))
    texts = arguments["target"]
    np.testing.assert_array_equal(first.predict_proba(texts), second.predict_proba(texts))
    assert states() == before


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("asm", {"selection": "best"}, "Choose topics, random"),
        ("asm", {"preset": "best"}, "Choose joint, separate, paper"),
        ("asm", {"groups": 0}, "`groups` must be a whole number of 1 or more"),
        ("asm", {"top": 2.5}, "`top` must be a whole number"),
        ("asm", {"vectors": "trained"}, "needs at least 10 words"),
        ("asm", {"vectors": "no/such/file.vec"}, "There is no file"),
        ("asm", {}, "know no word"),
        ("bo", {}, "at least 10 different reviews"),
    ],
)
def test_mistakes_are_named(make, name, settings, message):
    with pytest.raises(CrosstoneError, match=message):
        make(name, **settings).fit(["sehr gut", "sehr schlecht"], ["positive", "negative"])
