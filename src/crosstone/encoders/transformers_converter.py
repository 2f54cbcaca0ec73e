"""Converting the models that `numpy_converter` can't, through transformers and torch."""

from pathlib import Path
from typing import Any

import torch  # noqa: F401  (Without it, transformers imports and then fails at the first model.)
from ctranslate2.converters import TransformersConverter
from transformers import AutoTokenizer

from crosstone.errors import CrosstoneError


class _Converter(TransformersConverter):  # type: ignore[misc]
    def load_model(self, model_class: Any, folder: str, **options: object) -> object:
        """transformers would fill absent weights with random numbers."""
        model, report = model_class.from_pretrained(folder, output_loading_info=True, **options)
        unused = ("pooler.", "classifier.")
        if absent := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
            raise CrosstoneError(f"its weights lack {absent[0]}.")
        return model


def write_int8(source: Path, destination: Path) -> None:
    _Converter(str(source)).convert(str(destination), quantization="int8")


def write_tokenizer(source: Path, destination: Path) -> None:
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(
        str(destination / "tokenizer.json")
    )
