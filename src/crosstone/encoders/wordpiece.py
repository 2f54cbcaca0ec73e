"""A `tokenizer.json` for a BERT that was published with only its `vocab.txt`."""

import json
from pathlib import Path
from typing import Any

from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer


def has_plain_wordpiece(folder: Path) -> bool:
    """Other tokenizers, such as the Japanese one, keep a `vocab.txt` but split words otherwise."""
    kind = _settings(folder).get("tokenizer_class") or "BertTokenizer"
    is_plain = kind in ("BertTokenizer", "BertTokenizerFast")
    is_extended = (folder / "added_tokens.json").exists()
    return is_plain and not is_extended and (folder / "vocab.txt").exists()


def tokenizer_json(folder: Path) -> str:
    if (folder / "tokenizer.json").exists():
        return (folder / "tokenizer.json").read_bytes().decode()
    settings = _settings(folder)
    built = BertWordPieceTokenizer(
        str(folder / "vocab.txt"),
        lowercase=settings.get("do_lower_case", True),
        strip_accents=settings.get("strip_accents"),
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
    )
    return str(built.to_str())


def _settings(folder: Path) -> dict[str, Any]:
    paths = (folder / name for name in ("config.json", "tokenizer_config.json"))
    return {
        k: v for path in paths if path.exists() for k, v in json.loads(path.read_bytes()).items()
    }
