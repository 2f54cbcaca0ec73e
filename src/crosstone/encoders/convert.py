"""Copy a pretrained model, as int8 where CTranslate2 knows its architecture, and try the copy.

Run as `python -m crosstone.encoders.convert SOURCE DESTINATION POOLING [DIFFERENCE]`.
"""

import json
import shutil
import sys
from pathlib import Path

from crosstone.encoders.checkpoint import Checkpoint
from crosstone.encoders.engines import FACTS
from crosstone.encoders.hardware import tune_process
from crosstone.encoders.trial import check
from crosstone.extras import needs_extra

_INT8_ENCODERS = {"bert", "camembert", "distilbert", "roberta", "xlm-roberta"}
_INT8_TEACHERS = {"t5", "mt5", "umt5"}


def convert(source: Path, destination: Path, pooling: str, difference: Path | None = None) -> None:
    checkpoint = Checkpoint(source, difference)
    model_type = checkpoint.config.get("model_type")
    is_int8 = model_type in _INT8_ENCODERS | _INT8_TEACHERS and (
        checkpoint.suits_numpy or not checkpoint.is_classifier
    )
    if checkpoint.suits_numpy:
        from crosstone.encoders.numpy_converter import write_int8

        write_int8(checkpoint, destination)
    else:
        what = "A model other than BERT, RoBERTa or T5, in safetensors with its tokenizer,"
        with needs_extra("train", what):
            from crosstone.encoders import transformers_converter

        (transformers_converter.write_int8 if is_int8 else _copy)(source, destination)
        if (source / "tokenizer.json").exists():
            shutil.copyfile(source / "tokenizer.json", destination / "tokenizer.json")
        else:
            transformers_converter.write_tokenizer(source, destination)

    runtime = "translator" if model_type in _INT8_TEACHERS else "encoder"
    facts = {"runtime": runtime if is_int8 else "torch", "pooling": pooling}
    (destination / FACTS).write_text(json.dumps(facts), encoding="utf-8")


def _copy(source: Path, destination: Path) -> None:
    destination.mkdir()
    for path in filter(Path.is_file, source.glob("[!.]*")):
        shutil.copyfile(path, destination / path.name)


if __name__ == "__main__":
    if Checkpoint(Path(sys.argv[1])).suits_numpy:
        # CTranslate2's specifications import torch if they can, which costs seconds for nothing.
        sys.modules["torch"] = None  # type: ignore[assignment]
    tune_process()
    convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], *map(Path, sys.argv[4:]))
    check(Path(sys.argv[2]))
