import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file
from tiny_models import SPECIAL, TEXTS, WORDS, bert_weights, write_bert, write_json, write_tokenizer

from crosstone import CrosstoneError
from crosstone.encoders.convert import convert
from crosstone.encoders.frozen import FrozenEncoder

SIZE = len(SPECIAL + WORDS)
BERT = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
}
T5 = {"d_model": 16, "d_kv": 8, "d_ff": 24, "num_heads": 2, "num_layers": 2}


def encode(folder):
    return FrozenEncoder(str(folder)).encode(TEXTS)


def save_random(kind, settings, folder):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    model_class = getattr(transformers, kind)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = model_class(model_class.config_class(vocab_size=SIZE, **settings))
        for weight in model.parameters():
            torch.nn.init.normal_(weight)
    model.save_pretrained(folder)
    write_tokenizer(folder)
    tokens = {"pad_token": "[PAD]", "eos_token": "[SEP]", "unk_token": "[UNK]"}
    write_json(folder / "tokenizer_config.json", tokens | {"tokenizer_class": "TokenizersBackend"})
    return folder


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("BertModel", BERT),
        ("XLMRobertaModel", BERT),
        ("T5ForConditionalGeneration", T5),
        ("T5ForConditionalGeneration", T5 | {"feed_forward_proj": "gated-gelu"}),
    ],
)
def test_numpy_writes_the_weights_that_ctranslate2_would(kind, settings, tmp_path):
    source = save_random(kind, settings, tmp_path / "source")
    from crosstone.encoders.transformers_converter import write_int8

    convert(source, tmp_path / "ours", "mean")
    write_int8(source, tmp_path / "theirs")
    assert (tmp_path / "ours/model.bin").read_bytes() == (
        tmp_path / "theirs/model.bin"
    ).read_bytes()


def test_a_checkpoint_is_read_whatever_its_prefix_shards_and_precision(
    bert, tmp_path, without_train_extra
):
    weights = {
        "bert." + name.replace("Norm.weight", "Norm.gamma"): array.astype(np.float16)
        for name, array in bert_weights().items()
        if "pooler" not in name
    }
    folder = write_bert(tmp_path / "other")
    (folder / "model.safetensors").unlink()
    places = {name: f"model-{i % 2}.safetensors" for i, name in enumerate(weights)}
    for shard in set(places.values()):
        save_file({n: weights[n] for n in weights if places[n] == shard}, folder / shard)
    write_json(folder / "model.safetensors.index.json", {"weight_map": places})
    np.testing.assert_allclose(encode(folder), encode(bert), atol=0.02)

    (folder / "model-1.safetensors").unlink()
    with pytest.raises(CrosstoneError, match=r"no model-1\.safetensors"):
        encode(folder)


def test_bfloat16_in_a_pickle_with_a_plain_vocabulary_goes_through_transformers(bert, tmp_path):
    torch = pytest.importorskip("torch")
    (folder := tmp_path / "old").mkdir()
    shutil.copy(bert / "config.json", folder)
    weights = {name: torch.tensor(array).bfloat16() for name, array in bert_weights().items()}
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + WORDS))
    np.testing.assert_allclose(encode(folder), encode(bert), atol=0.03)


def test_another_architecture_says_what_to_install(bert, without_train_extra):
    write_json(bert / "config.json", {"model_type": "electra"})
    with pytest.raises(CrosstoneError, match=r"^Can't prepare the model tiny: A model .*\[train\]"):
        encode(bert)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), r"no tokenizer\.json"),
        (lambda folder: write_tokenizer(folder, []), "tokenizer has 5 tokens"),
        (lambda f: write_bert(f, {n: 0 * a for n, a in bert_weights().items()}), "trial batch"),
        (lambda f: write_bert(f, dict(list(bert_weights().items())[1:])), "lack embeddings"),
    ],
)
def test_a_model_that_would_give_nonsense_is_refused_and_not_cached(bert, cache, spoil, message):
    spoil(bert)
    with pytest.raises(CrosstoneError, match=message):
        encode(bert)
    assert not list(cache.rglob("model.bin"))


def test_a_script_in_the_working_folder_is_not_imported(bert, tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit('mine')")
    monkeypatch.chdir(tmp_path)
    assert encode(bert).shape == (3, 16)
