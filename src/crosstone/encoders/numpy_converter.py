"""BERT, RoBERTa and T5 as CTranslate2's int8 models, written with NumPy alone.

The files are those that CTranslate2's own converter writes through torch.
"""

import json
from pathlib import Path

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from ctranslate2.specs.common_spec import EmbeddingsSpec, LayerNormSpec, LinearSpec
from tokenizers import Tokenizer

from crosstone.encoders.checkpoint import ACTIVATIONS, Checkpoint
from crosstone.encoders.pooling import CLASSIFIER_FILE, Pooling
from crosstone.encoders.wordpiece import tokenizer_json

_LOADERS = {
    "bert": "BertLoader",
    "camembert": "CamembertLoader",
    "roberta": "RobertaLoader",
    "t5": "T5Loader",
    "xlm-roberta": "XLMRobertaLoader",
}


def write_int8(checkpoint: Checkpoint, destination: Path) -> None:
    model_type = checkpoint.config["model_type"]
    tokens, unknown = _vocabulary(checkpoint)
    spec = (_t5 if model_type == "t5" else _bert)(checkpoint, tokens)
    spec.config.unk_token = unknown
    spec.config.add_attribute("loader", _LOADERS[model_type])
    spec.validate()
    spec.optimize()  # The weights are int8 already, so this only stores equal ones once.
    destination.mkdir()
    spec.save(str(destination))
    (destination / "tokenizer.json").write_bytes(tokenizer_json(checkpoint.folder).encode())
    if checkpoint.is_classifier:
        _classifier(checkpoint).save_dense(destination, CLASSIFIER_FILE)


def _classifier(checkpoint: Checkpoint) -> Pooling:
    """CTranslate2 has no layer for the classes, so NumPy runs it and the pooler before it."""
    layers = {"0.Tanh": "pooler.dense", "1.Identity": "classifier"}
    dense = {
        key: np.column_stack([checkpoint[f"{name}.weight"], checkpoint[f"{name}.bias"]])
        for key, name in layers.items()
    }
    return Pooling("first", dense)


def _vocabulary(checkpoint: Checkpoint) -> tuple[list[str], str]:
    """A name for each row of the embeddings, and the token for unknown text."""
    text = tokenizer_json(checkpoint.folder)
    ids = Tokenizer.from_str(text).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    tokens += [f"<extra_id_{i}>" for i in range(checkpoint.config["vocab_size"] - len(tokens))]
    return tokens, json.loads(text)["model"].get("unk_token") or "<unk>"


def _bert(checkpoint: Checkpoint, tokens: list[str]) -> specs.TransformerEncoderModelSpec:
    config, is_bert = checkpoint.config, checkpoint.config["model_type"] == "bert"
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation[ACTIVATIONS[checkpoint.activation]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    has_pooler = is_bert and "pooler.dense.weight" in checkpoint
    spec = specs.TransformerEncoderModelSpec(encoder, has_pooler, specs.Activation.Tanh)
    spec.register_vocabulary(tokens)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    if has_pooler:
        _set_matrix(spec.pooler_dense, checkpoint, "pooler.dense")

    encoder.scale_embeddings = False
    _set_matrix(encoder.embeddings[0], checkpoint, "embeddings.word_embeddings")
    _set_matrix(encoder.embeddings[1], checkpoint, "embeddings.token_type_embeddings")
    # RoBERTa counts positions from just after its padding token.
    first = 0 if is_bert else config.get("pad_token_id", 1) + 1
    positions = checkpoint["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[first:]
    _set_norm(encoder.layernorm_embedding, checkpoint, "embeddings.LayerNorm")

    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        inputs = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        _set_matrix(attention.linear[0], checkpoint, *inputs)
        _set_matrix(attention.linear[1], checkpoint, f"{at}.attention.output.dense")
        _set_norm(attention.layer_norm, checkpoint, f"{at}.attention.output.LayerNorm")
        _set_matrix(layer.ffn.linear_0, checkpoint, f"{at}.intermediate.dense")
        _set_matrix(layer.ffn.linear_1, checkpoint, f"{at}.output.dense")
        _set_norm(layer.ffn.layer_norm, checkpoint, f"{at}.output.LayerNorm")
    return spec


def _t5(checkpoint: Checkpoint, tokens: list[str]) -> specs.TransformerSpec:
    config = checkpoint.config
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        pre_norm=True,
        activation=specs.Activation[ACTIVATIONS[checkpoint.activation]],
        ffn_glu=config.get("feed_forward_proj", "").startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    padding = config.get("pad_token_id", 0)
    spec.config.bos_token = tokens[padding]
    spec.config.eos_token = tokens[config.get("eos_token_id", 1)]
    spec.config.decoder_start_token = tokens[config.get("decoder_start_token_id") or padding]

    # Of tied tensors, a checkpoint may hold any one.
    tied = ("shared", "encoder.embed_tokens", "decoder.embed_tokens")
    table = next((name for name in tied if f"{name}.weight" in checkpoint), tied[0])
    _set_matrix(spec.decoder.embeddings, checkpoint, table)
    # These become aliases, which share the original's scales.
    spec.encoder.embeddings[0].weight = spec.decoder.projection.weight = (
        spec.decoder.embeddings.weight
    )
    is_tied = config.get("tie_word_embeddings", True)
    if "lm_head.weight" in checkpoint or not is_tied:
        _set_matrix(spec.decoder.projection, checkpoint, "lm_head")
    if config.get("scale_decoder_outputs", is_tied):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    _set_t5_stack(spec.encoder, checkpoint, "encoder")
    _set_t5_stack(spec.decoder, checkpoint, "decoder")
    return spec


def _set_t5_stack(
    stack: specs.TransformerEncoderSpec | specs.TransformerDecoderSpec,
    checkpoint: Checkpoint,
    side: str,
) -> None:
    stack.scale_embeddings = False
    _set_norm(stack.layer_norm, checkpoint, f"{side}.final_layer_norm")
    bias = checkpoint[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    distance = np.int32(checkpoint.config.get("relative_attention_max_distance", 128))
    for number, layer in enumerate(stack.layer):
        at = f"{side}.block.{number}.layer"
        _set_t5_attention(layer.self_attention, checkpoint, f"{at}.0", "SelfAttention", "qkv o")
        layer.self_attention.relative_attention_bias = bias
        layer.self_attention.relative_attention_max_distance = distance
        if side == "decoder":
            _set_t5_attention(layer.attention, checkpoint, f"{at}.1", "EncDecAttention", "q kv o")

        last = f"{at}.{2 if side == 'decoder' else 1}"
        matrices = {"linear_0": "wi", "linear_1": "wo"}
        if hasattr(layer.ffn, "linear_0_noact"):
            matrices |= {"linear_0": "wi_0", "linear_0_noact": "wi_1"}
        for part, name in matrices.items():
            _set_matrix(getattr(layer.ffn, part), checkpoint, f"{last}.DenseReluDense.{name}")
        _set_norm(layer.ffn.layer_norm, checkpoint, f"{last}.layer_norm")


def _set_t5_attention(
    attention: MultiHeadAttentionSpec, checkpoint: Checkpoint, at: str, kind: str, groups: str
) -> None:
    """Each word of `groups` spells the matrices that CTranslate2 stacks into one."""
    attention.queries_scale = 1.0
    for linear, letters in zip(attention.linear, groups.split(), strict=True):
        _set_matrix(linear, checkpoint, *(f"{at}.{kind}.{letter}" for letter in letters))
    _set_norm(attention.layer_norm, checkpoint, f"{at}.layer_norm")


def _set_matrix(layer: LinearSpec | EmbeddingsSpec, checkpoint: Checkpoint, *names: str) -> None:
    """Stack the named layers. Each row has its own scale, so blocks can be quantized apart."""
    blocks = []
    for rows in (rows for name in names for rows in checkpoint.blocks(f"{name}.weight")):
        block = LinearSpec()
        block.weight = rows
        block.validate()
        block.optimize("int8")
        blocks.append((block.weight.numpy(), block.weight_scale.numpy()))
    layer.weight, layer.weight_scale = map(np.concatenate, zip(*blocks, strict=True))
    if f"{names[0]}.bias" in checkpoint:
        layer.bias = np.concatenate([checkpoint[f"{name}.bias"] for name in names])


def _set_norm(norm: LayerNormSpec, checkpoint: Checkpoint, name: str) -> None:
    norm.gamma = checkpoint[f"{name}.weight"]
    if hasattr(norm, "beta"):
        norm.beta = checkpoint[f"{name}.bias"]
