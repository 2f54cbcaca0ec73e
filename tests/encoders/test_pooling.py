import numpy as np
import pytest
from tiny_models import TEXTS, WIDTH, WORDS, add_modules, write_bert, write_tokenizer

from crosstone import CrosstoneError
from crosstone.arrays import unit_length
from crosstone.encoders import hub, originals
from crosstone.encoders.frozen import FrozenEncoder


def test_equal_weights_with_another_pooling_or_tokenizer_are_other_models(bert, tmp_path):
    mean = FrozenEncoder(str(bert))
    opening, closing = mean.network.frame()
    framed = [opening + ids + closing for ids in mean.network.token_ids(TEXTS)]
    first = unit_length(np.stack([mean.network.hidden_states([ids])[0, 0] for ids in framed]))
    for name, config in {
        "6": {"pooling_mode": "cls"},
        "5": {"pooling_mode_cls_token": True},
    }.items():
        folder = add_modules(write_bert(tmp_path / name / "tiny"), Pooling=config)
        np.testing.assert_allclose(FrozenEncoder(str(folder)).encode(TEXTS), first, atol=1e-6)

    before = mean.encode(TEXTS)
    assert not np.allclose(before, first, atol=0.01)
    write_tokenizer(bert, WORDS[::-1])
    assert not np.allclose(before, FrozenEncoder(str(bert)).encode(TEXTS), atol=0.01)


def test_every_mode_and_dense_layers_agree_with_sentence_transformers(bert, tmp_path):
    library = pytest.importorskip("sentence_transformers")
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    modes = Pooling.POOLING_MODES
    modules = [Transformer(str(bert)), Pooling(WIDTH, modes), Dense(WIDTH * len(modes), 8)]
    model = library.SentenceTransformer(modules=modules, device="cpu")
    model.save(str(tmp_path / "saved"))
    expected = model.encode(TEXTS, normalize_embeddings=True)
    found = FrozenEncoder(str(tmp_path / "saved")).encode(TEXTS)
    assert (found * expected).sum(axis=1).min() > 0.995


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ({"Pooling": {"pooling_mode": "median"}}, "mode median"),
        ({"Pooling": {}, "LSTM": {}}, "LSTM module"),
        ({"Pooling": {}, "Dense": {"use_residual": True}}, "2_Dense is more than"),
        ({"Pooling": {}, "Dense": {}}, "No such file"),
    ],
)
def test_pooling_that_cannot_be_followed_is_refused(bert, modules, message):
    with pytest.raises(CrosstoneError, match=message):
        FrozenEncoder(str(add_modules(bert, **modules)))


def test_a_model_saved_by_version_0_1_keeps_the_pooling_that_it_was_fitted_with(bert, monkeypatch):
    mean = FrozenEncoder(str(bert))
    expected = mean.encode(TEXTS)
    add_modules(bert, Pooling={"pooling_mode": "cls"})
    monkeypatch.setenv("CROSSTONE_MODELS", str(bert.parent))
    saved = hub.ModelRef("tiny", None, originals.weights_checksum(bert))
    np.testing.assert_array_equal(FrozenEncoder(saved).encode(TEXTS), expected)
