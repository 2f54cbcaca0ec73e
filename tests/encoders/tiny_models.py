"""Pretrained models small enough to make on the spot, with random weights."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

SPECIAL = ["[PAD]", "[SEP]", "[UNK]", "[CLS]", "[MASK]"]
WORDS = [
    *[
        "the",
        "room",
        "staff",
        "was",
        "were",
        "good",
        "bad",
        "awful",
        "lovely",
        "very",
        "not",
        "a",
        "we",
        "it",
        "and",
        ".",
        ",",
    ],
    *"0123456789",
]
TEXTS = ["the room was very good .", "we were not lovely , and it was bad", "a"]
WIDTH = 16


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_tokenizer(folder, words=WORDS):
    ids = {token: i for i, token in enumerate([*SPECIAL, *words])}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 3))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.save(str(folder / "tokenizer.json"))


def bert_weights():
    random = np.random.default_rng(0)
    tables = {"word": len(SPECIAL + WORDS), "position": 140, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    inner = "attention.self.query attention.self.key attention.self.value attention.output.dense"
    linear = [*inner.split(), "intermediate.dense", "output.dense"]
    for name in ["pooler.dense", *(f"encoder.layer.0.{part}" for part in linear)]:
        shapes |= {f"{name}.weight": (WIDTH, WIDTH), f"{name}.bias": WIDTH}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": WIDTH, f"{name}.LayerNorm.bias": WIDTH}
    return {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}


def write_bert(folder, weights=None):
    config = {
        "model_type": "bert",
        "architectures": ["BertModel"],
        "vocab_size": len(SPECIAL + WORDS),
        "max_position_embeddings": 140,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    write_json(folder / "config.json", config)
    write_tokenizer(folder)
    save_file(weights or bert_weights(), folder / "model.safetensors")
    return folder


def add_modules(folder, **modules):
    """Modules after the transformer, as sentence-transformers lists them, with their settings."""
    listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
    for number, (kind, config) in enumerate(modules.items(), 1):
        listed.append({"path": f"{number}_{kind}", "type": f"sentence_transformers.models.{kind}"})
        write_json(folder / f"{number}_{kind}" / "config.json", config)
    write_json(folder / "modules.json", listed)
    return folder
