"""What people use instead: the `transformers` pipeline and VADER.

This module imports nothing slow of its own, so that a peer's start-up time is the peer's.
"""

from collections.abc import Callable
from typing import TypeAlias

Labeller: TypeAlias = Callable[[list[str]], list[str]]

PIPELINE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def pipeline(batch_size: int) -> Labeller:
    """The default sentiment pipeline, fed by length so that it pads little, cut at 512 tokens."""
    import transformers

    classify = transformers.pipeline("text-classification", PIPELINE_MODEL)

    def label(texts: list[str]) -> list[str]:
        ordered = sorted(texts, key=len)
        answers = classify(ordered, batch_size=batch_size, truncation=True, max_length=512)
        by_text = dict(zip(ordered, answers, strict=True))
        return [by_text[text]["label"].lower() for text in texts]

    return label


def vader() -> Labeller:
    """Positive at a compound score of 0 or more. It runs on one core."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    return lambda texts: ["negative" if scores(t)["compound"] < 0 else "positive" for t in texts]
