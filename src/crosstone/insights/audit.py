"""Signs that a file is harder than a model's confidence shows."""

from dataclasses import dataclass

import polars as pl

from crosstone.encoders.trained import TrainedEncoder
from crosstone.methods.fitted import Model
from crosstone.model.adapted import AdaptedModel
from crosstone.model.dataset import Dataset
from crosstone.model.routing import ENGLISH_ROUTE

_ROWS, _CHARS = 2_000, 150_000
_ASKED_ROWS, _ASKED_CHARS = 100, 80_000


@dataclass(frozen=True)
class Audit:
    #: The share of the file's tokens that the encoder seldom or never met in training.
    novelty: float = 0.0
    #: The share of reviews on which the encoder and the teacher take opposite sides.
    disagreement: float = 0.0


def audit(model: Model, reviews: pl.DataFrame) -> Audit:
    """From a sample of the English `reviews`, which have `text`, `language` and `stage`."""
    cascade = model.english if isinstance(model, AdaptedModel) else None
    english = reviews.filter(pl.col("language").is_in(ENGLISH_ROUTE), pl.col("stage").is_not_null())
    if not cascade or english.is_empty():
        return Audit()
    english = english.bottom_k(_ROWS, by=pl.col("text").hash())
    scorer, novelty, disagreement = cascade.encoder, 0.0, 0.0
    if isinstance(scorer.encoder, TrainedEncoder):
        sample = Dataset.of(english["text"]).shuffled(0).within(_ROWS, _CHARS)
        novelty = scorer.encoder.novelty(sample.texts.tolist())
    # Where the encoder was too sure to ask, the teacher is taken to agree.
    asked = english.filter(stage="teacher")["text"]
    if cascade.teacher and len(asked):
        texts = Dataset.of(asked).shuffled(0).within(_ASKED_ROWS, _ASKED_CHARS).texts
        disagreement = float(cascade.disagree(texts).mean()) * len(asked) / len(english)
    return Audit(novelty, disagreement)
