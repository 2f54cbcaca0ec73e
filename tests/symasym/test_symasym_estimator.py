"""The estimator on real encoders."""

import copy
import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import crosstone
from crosstone import CrosstoneError, SymAsym
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER, source_folder
from crosstone.methods.symasym import METHODS
from crosstone.methods.symasym.transformer import Transformer
from crosstone.methods.symasym.variants import VARIANTS

OPINIONS = {
    "positive": ["wonderful", "excellent", "a delight", "really good", "perfect"],
    "negative": ["awful", "terrible", "a disappointment", "really bad", "useless"],
}
THINGS = {"books": ["plot", "ending", "prose"], "phones": ["screen", "battery"]}


def reviews(things):
    pairs = product(things, OPINIONS)
    return [
        (f"The {thing} was {word}.", label) for thing, label in pairs for word in OPINIONS[label]
    ]


ROWS = [(*row, name) for name, things in THINGS.items() for row in reviews(things)]
ROWS += [(f"Margaret Zwolinski was {word}.", "negative", "books") for word in OPINIONS["negative"]]
TEXTS, LABELS, DOMAINS = map(list, zip(*ROWS, strict=True))
TARGET, TRUTH = map(list, zip(*reviews(["room", "breakfast"]), strict=True))
SHORT = {"steps": 40}
TUNING = {"steps": 6, "batch_size": 8, "learning_rate": 1e-4}


@pytest.fixture(scope="module", autouse=True)
def encode_once():
    with caching():
        yield


@pytest.fixture(scope="module", params=["frozen", "word-vectors", "fine-tuned"])
def fitted(request):
    method = METHODS[f"symasym-{request.param}".removesuffix("-frozen")]
    model = method(settings=TUNING if request.param == "fine-tuned" else None)
    state = torch.get_rng_state()
    model.fit(TEXTS, LABELS, DOMAINS, TARGET)
    assert torch.equal(state, torch.get_rng_state())
    return model


def test_each_encoding_learns_the_target(fitted):
    assert fitted.classes_.tolist() == ["negative", "positive"]
    assert fitted.score(TARGET, TRUTH) >= 0.9


def test_a_result_is_the_same_alone_in_a_batch_and_from_a_copy(fitted):
    batch = fitted.predict_proba([*TARGET, "?!", "Far too long. " * 80])
    assert np.isfinite(batch).all()
    alone = copy.deepcopy(fitted).predict_proba(TARGET[3:4])
    np.testing.assert_allclose(alone, batch[3:4], atol=1e-6)


def test_a_saved_model_scores_without_training_libraries_and_discloses_nothing(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    script = (
        "import crosstone, json, sys; model = crosstone.load(sys.argv[1]);"
        "print(json.dumps(model.predict_proba(sys.argv[2:]).tolist()));"
        "assert not {'torch', 'transformers', 'sklearn', 'gensim'} & set(sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model", *TARGET])
    np.testing.assert_allclose(json.loads(output), fitted.predict_proba(TARGET), atol=1e-6)
    files = sorted((tmp_path / "model").iterdir())
    assert [file.name for file in files] == ["model.json", "model.safetensors"]
    for file, secret in product(files, ["wolinski", str(source_folder(ENCODER).parent)]):
        assert secret.encode() not in file.read_bytes()


@pytest.mark.parametrize("fitted", ["fine-tuned"], indirect=True)
def test_fine_tuning_changes_the_encoder(fitted):
    before, after = FrozenEncoder().encode(TARGET), fitted.model_.encoder.encode(TARGET)
    assert (before * after).sum(axis=1).max() < 0.99


def test_training_sees_what_scoring_does_and_leaves_rare_tokens_alone():
    transformer, frozen = Transformer(ENCODER, [*TEXTS, "Far too long. " * 50], 0), FrozenEncoder()
    z = transformer.represent(np.array([len(TEXTS), 0, len(TEXTS) - 1]))
    expected = frozen.encode(["Far too long. " * 50, TEXTS[0], TEXTS[-1]])
    assert (z.detach().cpu().numpy() * expected).sum(axis=1).min() > 0.995
    z.sum().backward()
    gradient = transformer.model.get_input_embeddings().weight.grad
    (common,), (rare,) = frozen.network.token_ids(["was", "margaret"])
    assert gradient[common].any()
    assert not gradient[rare].any()


def test_a_text_is_represented_alike_whatever_it_is_packed_with():
    transformer = Transformer(ENCODER, TEXTS, 0)
    with torch.no_grad():
        together, alone = (transformer.represent(np.arange(count))[0] for count in (30, 1))
    assert together @ alone > 0.999


def test_an_architecture_without_int8_is_fine_tuned_and_saved_whole(tmp_path, monkeypatch):
    from transformers import AutoTokenizer, ElectraConfig, ElectraModel

    folder = tmp_path / "tiny"
    sizes = {"embedding_size": 16, "hidden_size": 16, "intermediate_size": 16}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        ElectraModel(ElectraConfig(num_hidden_layers=1, **sizes)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source_folder(ENCODER)).save_pretrained(folder)
    monkeypatch.setenv("CROSSTONE_CACHE", str(tmp_path / "cache"))
    settings = {"steps": 150, "learning_rate": 3e-3}
    model = SymAsym(folder, encoding="fine-tuned", variant="pooled", settings=settings)
    model.fit(TEXTS * 3, LABELS * 3, DOMAINS * 3, TARGET).save(tmp_path / "model")
    folder.rename(tmp_path / "gone")
    assert (crosstone.load(tmp_path / "model").predict(TEXTS) == LABELS).mean() > 0.9
    for file in Path(tmp_path / "model").iterdir():
        assert tmp_path.name.encode() not in file.read_bytes()


@pytest.mark.parametrize("name", VARIANTS)
def test_every_method_has_the_same_interface(name):
    model = clone(METHODS[name](random_state=1, settings=SHORT))
    aspects = [text.split()[1] for text in TEXTS]
    model.fit(TEXTS, LABELS, DOMAINS, TARGET, aspects=aspects, implicit=["a " in t for t in TEXTS])
    assert model.score(TARGET, TRUTH) >= 0.9
    assert model.model_.about["method"] == name


def test_a_one_source_baseline_ignores_the_other_sources():
    flipped = [(label == "positive") == (name == "books") for _, label, name in ROWS]
    praise = ["The room was wonderful."]
    for source, expected in ((None, True), ("phones", False)):
        model = METHODS["source-only"](source=source).fit(TEXTS, flipped, DOMAINS)
        assert model.predict(praise).tolist() == [expected]


def test_it_works_in_a_pipeline_and_in_cross_validation():
    pipeline = make_pipeline(FunctionTransformer(), SymAsym(settings=SHORT, random_state=None))
    numbers = [int(label == "positive") for label in LABELS]
    more = {"symasym__domains": DOMAINS, "symasym__target": TARGET}
    assert (
        cross_val_score(pipeline, TEXTS, numbers, cv=2, params=more, scoring="roc_auc").min() > 0.9
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"encoding": "bert"}, "no encoding 'bert'. Choose frozen"),
        ({"variant": "best"}, "no variant 'best'"),
        ({"settings": {"alpha": 2}}, "no setting 'alpha'"),
        ({"variant": "source-only", "source": "cars"}, "Choose books, phones"),
        ({"source": "books"}, "leave out `source`"),
    ],
)
def test_a_wrong_argument_is_explained(arguments, message):
    with pytest.raises(CrosstoneError, match=message):
        SymAsym(**arguments).fit(TEXTS, LABELS, DOMAINS)
