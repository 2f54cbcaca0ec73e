"""The rows that fine-tune or prompt a transformer: BERT, SetFit and the default recipe."""

import math
from tempfile import TemporaryDirectory

import numpy as np

from crosstone.arrays import Floats
from crosstone.bench.asm.protocol import CLASSES, Plan
from crosstone.encoders.hub import ENCODER, source_folder
from crosstone.methods.asm import METHODS
from crosstone.methods.estimator import Estimator
from crosstone.methods.task import Task
from crosstone.model.adapter import SentimentAdapter

BATCH = 16
_SETFIT_TRAINING_TOKENS, _SETFIT_TOKENS = 128, 256


def adapter(plan: Plan, task: Task, target: list[str], run: int) -> Floats:
    return _probabilities(SentimentAdapter(random_state=run), task, target)


def bert(plan: Plan, task: Task, target: list[str], run: int) -> Floats:
    steps = math.ceil(plan.bert_epochs * len(task.texts) / BATCH)
    settings = {"steps": steps, "batch_size": BATCH}
    model = METHODS["bert"](encoder=plan.bert_model, settings=settings, random_state=run)
    return _probabilities(model, task, target)


def setfit(plan: Plan, task: Task, target: list[str], run: int) -> Floats:
    """On the encoder that crosstone uses, so that the rows differ in method alone."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(str(source_folder(ENCODER)))
    # On a CPU the fused attention trains far more slowly.
    model.model_body[0].auto_model.set_attn_implementation("eager")
    model.model_body.max_seq_length = _SETFIT_TOKENS
    rows = {"text": [f"query: {text}" for text in task.texts], "label": task.labels.tolist()}
    with TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            batch_size=BATCH // 2,
            max_steps=plan.setfit_steps,
            max_length=_SETFIT_TRAINING_TOKENS,
            seed=run,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, arguments, train_dataset=Dataset.from_dict(rows)).train()
    return np.asarray(model.predict_proba([f"query: {text}" for text in target], batch_size=8))


def _probabilities(model: Estimator, task: Task, target: list[str]) -> Floats:
    model.fit(task.texts, np.array(task.classes)[task.labels], task.domains, target)
    columns = [list(model.classes_).index(name) for name in CLASSES]
    return model.predict_proba(target)[:, columns]
