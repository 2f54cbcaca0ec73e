"""What checked rows and stars are worth. No row is scored with a label that the model saw."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from crosstone.bench.harness import Bench, Table
from crosstone.bench.targets import column, is_right, sample
from crosstone.insights.checks import ROWS, rows_to_check
from crosstone.model.adapter import SentimentAdapter
from crosstone.parts import Parts
from crosstone.reviews import SENTIMENTS

_TARGETS = (
    "apps/android",
    "tweets/united",
    "hotel_reviews/expedia",
    "hotel_reviews/booking",
    "memd/laptop",
    "oats/coursera",
)


def run(bench: Bench) -> list[Table]:
    protocols: list[tuple[str, Callable[[Bench, str], Any], str]] = [
        (
            "Errors left after checking 50 rows",
            _checking,
            "A checked row is corrected by the person; errors are counted on the other rows.",
        ),
        (
            "Accuracy after learning from stars",
            _stars,
            "The labels of half the rows stand in for stars, and the other half is scored.",
        ),
    ]
    tables = []
    for title, protocol, note in protocols:
        results = [bench.cell(f"labels {title} {t}", partial(protocol, bench, t)) for t in _TARGETS]
        figures = np.array([list(result.values()) for result in results], float)
        rows = [[name, *line] for name, line in zip(_TARGETS, figures.tolist(), strict=True)]
        rows.append(["Mean", *figures.mean(axis=0).tolist()])
        tables.append(Table(title, ["Target", *results[0]], rows, note))
    return tables


def _checking(bench: Bench, name: str) -> dict[str, int]:
    rows = sample(bench, name)
    texts, labels = column(rows, "text"), np.array(column(rows, "label"), object)
    scores = SentimentAdapter().fit(target=texts).model_.scores(texts)
    frame = scores.frame().with_columns(text=pl.Series(texts), given=None)
    picked = rows_to_check(Parts.of([frame.with_row_index("record")]), SENTIMENTS, seed=0)["record"]
    drawn = np.random.default_rng(0).permutation(len(rows))[:ROWS]
    errors = {"None checked": int((~is_right(scores, rows)).sum())}
    for choice, chosen in (("Random rows", drawn), ("to-check.csv", picked.to_numpy())):
        checked = np.isin(np.arange(len(rows)), chosen)
        known = np.where(checked, labels, None)  # type: ignore[call-overload]
        model = SentimentAdapter(neutral=True).fit(target=texts, target_labels=known).model_
        errors[choice] = int((~is_right(model.scores(texts), rows) & ~checked).sum())
    return errors


def _stars(bench: Bench, name: str) -> dict[str, float]:
    rows = sample(bench, name, rows=800)
    texts, half = column(rows, "text"), len(rows) // 2
    # The scored half is the one that the other benchmarks score.
    true = np.array(column(rows[half:], "label"), object)
    random = np.random.default_rng(0)
    careless = np.where(random.random(len(true)) < 0.3, random.permutation(true), true)
    kinds: dict[str, Any] = {
        "No stars": [None] * len(true),
        "Stars": true,
        "30% of them random": careless,
    }
    accuracy = {}
    for kind, stars in kinds.items():
        model = SentimentAdapter().fit(target=texts, target_stars=[*[None] * half, *stars]).model_
        accuracy[kind] = 100 * float(is_right(model.scores(texts[:half]), rows[:half]).mean())
    return accuracy
