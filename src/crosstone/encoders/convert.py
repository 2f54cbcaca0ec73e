"""Copy a pretrained model into the cache, as int8 where CTranslate2 knows its architecture.

Run as `python -m crosstone.encoders.convert SOURCE DESTINATION`.
"""

import json
import shutil
import sys
from pathlib import Path

from ctranslate2.converters import TransformersConverter
from transformers import AutoConfig, AutoTokenizer

_INT8_ENCODERS = {"bert", "camembert", "distilbert", "roberta", "xlm-roberta"}
_INT8_TEACHERS = {"t5", "mt5", "umt5"}


def convert(source: Path, destination: Path) -> None:
    config = AutoConfig.from_pretrained(source)
    architecture = (config.architectures or [""])[0]
    is_classifier = architecture.endswith("ForSequenceClassification")
    if config.model_type in _INT8_ENCODERS | _INT8_TEACHERS and not is_classifier:
        TransformersConverter(str(source)).convert(str(destination), quantization="int8")
        runtime = "translator" if config.model_type in _INT8_TEACHERS else "encoder"
    else:
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(".*", "onnx"))
        runtime = "torch"

    if (source / "tokenizer.json").exists():
        shutil.copyfile(source / "tokenizer.json", destination / "tokenizer.json")
    else:
        tokenizer = AutoTokenizer.from_pretrained(source)
        tokenizer.backend_tokenizer.save(str(destination / "tokenizer.json"))

    pooling = source / "1_Pooling" / "config.json"
    first_token = pooling.exists() and json.loads(pooling.read_bytes()).get(
        "pooling_mode_cls_token"
    )
    facts = {"runtime": runtime, "pooling": "first" if first_token else "mean"}
    (destination / "crosstone.json").write_text(json.dumps(facts), encoding="utf-8")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
