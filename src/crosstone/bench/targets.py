"""The default recipe on a public set, handed over as bare texts and scored afterwards."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample
from crosstone.insights.trust import POLAR, assess
from crosstone.methods.fitted import Scores
from crosstone.model.adapter import SentimentAdapter
from crosstone.model.metrics import measure
from crosstone.model.voices import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.reviews import SENTIMENTS

#: These confirm the recipe; choose its settings elsewhere.
BOARD = (
    "amazon5/books",
    "amazon5/kitchen",
    "fdu16/mr",
    "apps/android",
    "tweets/united",
    "hotel_reviews/tripadvisor",
    "hotel_reviews/expedia",
    "hotel_sentences/tripadvisor",
    "hotel_sentences/mixed_sites",
    "memd/laptop",
    "memd/clothing",
    "oats/coursera",
)
ROWS, QUICK_ROWS = 400, 40


def sample(bench: Bench, name: str, classes: Sequence[str] = POLAR, rows: int = ROWS) -> list[Row]:
    """Distinct rows of those classes, in their natural shares."""
    labelled = (row for row in bench.load(name) if row["label"] in classes)
    return distinct_sample(labelled, QUICK_ROWS if bench.quick else rows)


def column(rows: Sequence[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]


def is_right(scores: Scores, rows: Sequence[Row]) -> Any:
    """Positive against negative. An unscored row is wrong."""
    lean = scores.probabilities[:, POSITIVE] - scores.probabilities[:, NEGATIVE]
    return np.where(np.array(column(rows, "label")) == "positive", lean > 0, lean <= 0)


def as_bare_file(
    bench: Bench,
    name: str,
    effort: str = "balanced",
    classes: Sequence[str] = POLAR,
    rows: int = ROWS,
) -> dict[str, float]:
    """What the recipe scores and what it says of itself, in percent except for calibration."""

    def compute() -> dict[str, float]:
        chosen = sample(bench, name, classes, rows)
        texts, labels = column(chosen, "text"), column(chosen, "label")
        scores = SentimentAdapter(effort).fit(target=texts).model_.scores(texts)
        nothing = pl.lit(None, pl.String)
        frame = scores.frame().with_columns(held_out_label=nothing, held_out_stars=nothing)
        trust = assess(frame, SENTIMENTS)
        # An unscored row counts as a guess.
        probabilities = np.nan_to_num(scores.probabilities, nan=1 / len(SENTIMENTS))
        measures = measure(probabilities, SENTIMENTS, labels)
        low, high = trust["share_intervals"]["positive"]
        fractions = {
            "accuracy": is_right(scores, chosen).mean(),
            "macro_f1": measures["macro_f1"],
            "neutral": np.mean(probabilities.argmax(axis=1) == NEUTRAL),
            "true_share": labels.count("positive") / len(labels),
            "share": trust["shares"]["positive"],
            "share_low": low,
            "share_high": high,
            **{key: trust["expected_accuracy"][key] for key in ("polarity", "low", "high")},
        }
        percent = {key: 100 * float(value) for key, value in fractions.items()}
        return percent | {"calibration_error": measures["calibration_error"]}

    return bench.cell(f"target {name} {effort} {len(classes)} {rows}", compute)
