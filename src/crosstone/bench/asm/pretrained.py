"""The rows that fine-tune or prompt a transformer: a classifier, SetFit and the default recipe."""

import math
from tempfile import TemporaryDirectory

import numpy as np

from crosstone.bench.asm.protocol import CLASSES, Fold
from crosstone.encoders.hub import ENCODER, source_folder
from crosstone.methods.asm import METHODS
from crosstone.model.adapter import SentimentAdapter
from crosstone.reviews import clean_texts

BATCH = 16
_SETFIT_TRAINING_TOKENS, _SETFIT_TOKENS = 128, 256


def adapter(fold: Fold) -> dict[str, float]:
    return {"accuracy": fold.score(SentimentAdapter(random_state=fold.run))}


def fine_tuned(encoder: str, epochs: int, fold: Fold) -> dict[str, float]:
    steps = math.ceil(epochs * len(fold.sources()[0]) / BATCH)
    settings = {"steps": steps, "batch_size": BATCH}
    model = METHODS["bert"](encoder=encoder, settings=settings, random_state=fold.run)
    return {"accuracy": fold.score(model)}


def setfit(steps: int, fold: Fold) -> dict[str, float]:
    """On the encoder that crosstone uses, so that the rows differ in method alone."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(str(source_folder(ENCODER)))
    # On a CPU the fused attention trains far more slowly.
    model.model_body[0].auto_model.set_attn_implementation("eager")
    model.model_body.max_seq_length = _SETFIT_TOKENS
    texts, labels, _ = fold.sources()
    rows = {
        "text": [f"query: {text}" for text in clean_texts(texts)],
        "label": [CLASSES.index(label) for label in labels],
    }
    with TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            batch_size=BATCH // 2,
            max_steps=steps,
            max_length=_SETFIT_TRAINING_TOKENS,
            seed=fold.run,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, arguments, train_dataset=Dataset.from_dict(rows)).train()
    tests = [f"query: {text}" for text in clean_texts(fold.tests)]
    return {"accuracy": fold.accuracy(np.asarray(model.predict_proba(tests, batch_size=8)))}
