"""The transformer baselines: real fine-tuning, on a scale that two cores can afford."""

from functools import partial

from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row, distinct_sample
from crosstone.bench.symasym.frozen import Results
from crosstone.bench.symasym.protocol import (
    DOMAINS,
    HOTELS,
    Scores,
    Split,
    implicit_of,
    labels_of,
    scored,
    seeds,
    texts_of,
)
from crosstone.methods.symasym import SymAsym

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TARGET = DOMAINS[HOTELS][0]
SOURCE_ROWS, TARGET_ROWS = 1500, 1000
METHODS = ("source-only", "pooled", "dann", "symasym")
FROZEN = "symasym, the same model frozen"


def run_all(bench: Bench) -> Results:
    split = Split.holding_out(bench, HOTELS, TARGET)
    target = distinct_sample(split.target, TARGET_ROWS)
    names = sorted({row["domain"] for row in split.sources})
    by_name = ([row for row in split.sources if row["domain"] == name] for name in names)
    sources = [row for rows in by_name for row in distinct_sample(rows, SOURCE_ROWS)]
    runs = []
    for seed in seeds(bench):
        models = {
            method: SymAsym(
                MODEL,
                encoding="fine-tuned",
                variant=method,
                settings=_settings(bench),
                search=False,
                source=names[seed % len(names)] if method == "source-only" else None,
                random_state=seed,
            )
            for method in METHODS
        }
        models[FROZEN] = SymAsym(MODEL, search=False, random_state=seed)
        runs.append(
            {
                name: bench.cell(
                    f"symasym fine-tuned {name} {seed}", partial(_score, model, sources, target)
                )
                for name, model in models.items()
            }
        )
    return {TARGET: runs}


def describe(bench: Bench) -> str:
    settings = ", ".join(f"`{name}` {value}" for name, value in _settings(bench).items())
    return (
        f"`{MODEL}` with {settings} and no search, on up to {SOURCE_ROWS:,} rows of each source "
        f"and {TARGET_ROWS:,} of the target, {TARGET}. Source-only's source alternates by seed."
    )


def _settings(bench: Bench) -> dict[str, float]:
    return {"steps": 10 if bench.quick else 50, "batch_size": 32, "learning_rate": 2e-4}


def _score(model: SymAsym, sources: list[Row], target: list[Row]) -> Scores:
    model.fit(
        texts_of(sources),
        labels_of(sources),
        [row["domain"] for row in sources],
        texts_of(target),
        aspects=[row["aspect"] for row in sources],
        implicit=implicit_of(sources),
    )
    return scored(target, model.predict(texts_of(target)))
