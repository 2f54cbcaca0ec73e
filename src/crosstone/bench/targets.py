"""The default recipe on a public set, handed over as bare texts and scored afterwards."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from crosstone.arrays import normalised
from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample
from crosstone.insights.audit import audit
from crosstone.insights.metrics import measure
from crosstone.insights.trust import POLAR, assess
from crosstone.methods.fitted import Scores
from crosstone.model.dataset import Dataset, one_hot
from crosstone.model.recipe import Recipe
from crosstone.model.scorers import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.model.settings import Settings, settings_for
from crosstone.reviews import SENTIMENTS, clean_texts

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
#: The recipe's constants are chosen on these, and on the first three airlines.
DEVELOPMENT = (
    *(f"amazon5/{name}" for name in ("dvd", "electronics", "video")),
    "sentences/yelp",
    *(f"memd/{name}" for name in ("books", "restaurant", "hotel")),
    "oats/food",
    "sentences/imdb",
    "sentences/amazon",
    "hotel_reviews/booking",
    "hotel_reviews/hotels_com",
)
AIRLINES = ("delta", "southwest", "us_airways", "american", "united", "virgin_america")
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
    """`judge` on a sample of a public set, kept with the benchmark's results."""
    return bench.cell(
        f"target {name} {effort} {len(classes)} {rows}",
        lambda: judge(sample(bench, name, classes, rows), settings_for(effort)),
    )


def judge(rows: Sequence[Row], settings: Settings) -> dict[str, float]:
    """What the recipe scores and what it says of itself, in percent except for the last two."""
    texts, labels = clean_texts(column(rows, "text")), column(rows, "label")
    model = Recipe(settings).adapt(Dataset.of([]), Dataset.of(texts), SENTIMENTS)
    scores, nothing = model.scores(texts), pl.lit(None, pl.String)
    frame = scores.frame().with_columns(held_out_label=nothing, held_out_stars=nothing)
    stages = pl.Series(scores.stages.tolist(), dtype=pl.String)
    signs = audit(model, frame.with_columns(text=pl.Series(texts), stage=stages))
    trust = assess(frame, SENTIMENTS, model.prior, signs)
    # An unscored row counts as a guess.
    probabilities = np.nan_to_num(scores.probabilities, nan=1 / len(SENTIMENTS))
    measures = measure(probabilities, SENTIMENTS, labels)
    truth = one_hot(np.array(labels, object), SENTIMENTS)
    offered = normalised(probabilities * truth.any(axis=0))
    low, high = trust["share_intervals"]["positive"]
    fractions = {
        "accuracy": is_right(scores, rows).mean(),
        "macro_f1": measures["macro_f1"],
        "neutral": np.mean(probabilities.argmax(axis=1) == NEUTRAL),
        "teacher": np.mean(scores.stages == "teacher"),
        **vars(signs),
        "true_share": labels.count("positive") / len(labels),
        "share": trust["shares"]["positive"],
        "share_low": low,
        "share_high": high,
        **{key: trust["expected_accuracy"][key] for key in ("polarity", "low", "high")},
    }
    return {key: 100 * float(value) for key, value in fractions.items()} | {
        "calibration_error": measures["calibration_error"],
        "log_loss": float(-np.log((offered * truth).sum(axis=1)).mean()),
    }
