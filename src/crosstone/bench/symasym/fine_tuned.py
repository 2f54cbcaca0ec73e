"""The main comparison and the ablations, with the encoder trained end to end on the hotels."""

from contextvars import Context
from functools import partial
from typing import cast

import numpy as np
import torch

from crosstone.bench.harness import Bench
from crosstone.bench.rows import distinct_sample
from crosstone.bench.symasym.protocol import (
    ABLATIONS,
    DOMAINS,
    FULL,
    HOTELS,
    METHODS,
    Encode,
    Results,
    Run,
    Scores,
    Split,
    implicit_of,
    labels_of,
    scored,
    texts_of,
)
from crosstone.encoders.cache import caching
from crosstone.methods.symasym import SymAsym, losses
from crosstone.methods.symasym.fitted import SymAsymModel
from crosstone.methods.symasym.variants import VARIANTS

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
#: Changes to the full model's settings. The last shows whether a light weight hides an effect.
CHANGES = {**ABLATIONS, "with strong alignment": {"alignment_weight": 2.0}}
# With two, each source has one turn in the one-source baselines.
SEEDS = (0, 1)
# All of Airbnb, whose negatives are few.
_TARGET_ROWS = 3500
_DISTANCE_ROWS = 400


def schedule(bench: Bench) -> dict[str, float]:
    return {"steps": 5 if bench.quick else 80, "batch_size": 32, "learning_rate": 2e-4}


def run_all(bench: Bench) -> Results:
    # An empty context, since a fine-tuned encoder's vectors would only fill the cache on disk.
    return {
        target: [Context().run(one_run, bench, target, seed) for seed in SEEDS]
        for target in DOMAINS[HOTELS]
    }


@caching()
def one_run(bench: Bench, target: str, seed: int) -> Run:
    whole = Split.holding_out(bench, HOTELS, target)
    split = Split(whole.sources, distinct_sample(whole.target, _TARGET_ROWS))
    names = sorted({row["domain"] for row in split.sources})

    def trial(name: str) -> Scores:
        variant = name if name in METHODS else FULL
        model = SymAsym(
            MODEL,
            encoding="fine-tuned",
            variant=variant,
            settings=schedule(bench) | CHANGES.get(name, {}),
            search=False,
            source=names[seed % len(names)] if VARIANTS[variant].one_source else None,
            random_state=seed,
        )
        return _fit_and_score(model, split)

    return {
        name: bench.cell(f"symasym fine-tuned {target} {seed} {name}", partial(trial, name))
        for name in (*METHODS, *CHANGES)
    }


def describe(bench: Bench) -> str:
    settings = ", ".join(f"`{name}` {value}" for name, value in schedule(bench).items())
    return (
        f"`{MODEL}` with {settings}, no search, seeds {SEEDS}, and up to {_TARGET_ROWS:,} rows "
        "of each target. A one-source baseline's source alternates by seed."
    )


def _fit_and_score(model: SymAsym, split: Split) -> Scores:
    sources, target = split.sources, texts_of(split.target)
    model.fit(
        texts_of(sources),
        labels_of(sources),
        [row["domain"] for row in sources],
        target,
        aspects=[row["aspect"] for row in sources],
        implicit=implicit_of(sources),
    )
    scores = scored(split.target, model.predict(target))
    scores["distance"] = 1000 * _distance(cast(SymAsymModel, model.model_).encoder.encode, split)
    return scores


def _distance(encode: Encode, split: Split) -> float:
    """The squared MMD that is left between the sources, at the target's true prior, and it."""
    sample = Split(*(distinct_sample(rows, _DISTANCE_ROWS) for rows in vars(split).values()))
    rows, truth = sample.rows(encode), labels_of(sample.target)
    weights = torch.tensor(rows.weights_for(np.bincount(truth, minlength=2) / len(truth)))
    z, z_target = torch.tensor(rows.vectors), torch.tensor(rows.target)
    median = losses.median_squared_distance(torch.cat([z, z_target]))
    return float(losses.alignment_loss(z[None], weights[None], z_target, median))
