"""Every variant and ablation over fixed vectors, for each target and seed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row
from crosstone.bench.symasym.protocol import DOMAINS, Scores, Split, labels_of, scored, seeds
from crosstone.encoders.hardware import worker_count
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.selection import choose_settings
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.training import train
from crosstone.methods.symasym.variants import VARIANTS

#: The scores of each method in one run.
Run: TypeAlias = dict[str, Scores]
#: For each target, a run for each seed.
Results: TypeAlias = dict[str, list[Run]]

ABLATIONS: dict[str, dict[str, Any]] = {
    "without aspect": {"aspect_weight": 0},
    "without alignment": {"alignment_weight": 0},
    "without contrastive": {"contrastive_weight": 0},
    "without asymmetry": {"implicit_weight": 1, "direction_weight": 0},
}
MAIN_METHODS = ("pooled", "symasym-published", "pooled-shares", "symasym")
POSITIVE_PERCENTS = (10, 50, 90)
SOURCE_MIXES = ("balanced", "unchanged")
_LOPSIDED_ROWS = 500
_LEAST_NEGATIVE_SHARE = 0.1


def run_all(
    bench: Bench,
    data: str,
    name: str,
    rows_of: Callable[[Split], Rows],
    experiment: Callable[[Rows, list[Row], int], Run],
) -> Results:
    """Run `experiment` on every core. `name` tells its saved results from others'."""

    def jobs() -> Iterator[Any]:
        for target in DOMAINS[data]:
            split = Split.holding_out(bench, data, target)
            rows = rows_of(split)
            for seed in seeds(bench):
                key = f"symasym {name} {data} {target} {seed}"
                yield delayed(bench.cell)(key, partial(experiment, rows, split.target, seed))

    # A list, since the vectors are cached only in this thread.
    runs = iter(Parallel(worker_count(), max_nbytes=None)(list(jobs())))
    return {target: [next(runs) for _ in seeds(bench)] for target in DOMAINS[data]}


def main_methods(rows: Rows, target: list[Row], seed: int) -> Run:
    starts = {name: Settings(**VARIANTS[name].settings) for name in MAIN_METHODS}
    return {
        name: _score(rows, target, choose_settings(rows, settings, seed), seed)
        for name, settings in starts.items()
    }


def every_method(rows: Rows, target: list[Row], seed: int) -> Run:
    run, chosen = {}, {}
    for name, variant in VARIANTS.items():
        scores = []
        for sources in _each_source(rows) if variant.one_source else [rows]:
            chosen[name] = choose_settings(sources, Settings(**variant.settings), seed)
            scores.append(_score(sources, target, chosen[name], seed))
        run[name] = {key: float(np.mean([each[key] for each in scores])) for key in scores[0]}
    for name, change in ABLATIONS.items():
        run[name] = _score(rows, target, replace(chosen["symasym"], **change), seed)
    # The search never looks at the target, so its choices hold for samples of the target too.
    for percent, sample in _lopsided_samples(target, seed):
        for mix, sources in zip(SOURCE_MIXES, (_balanced(rows, seed), rows), strict=True):
            lopsided = replace(sources, target=rows.target[sample])
            truth = [target[row] for row in sample]
            for name in MAIN_METHODS:
                run[f"{name} {percent} {mix}"] = _score(lopsided, truth, chosen[name], seed)
    return run


def _score(rows: Rows, target: list[Row], settings: Settings, seed: int) -> Scores:
    return scored(target, train(rows, settings, seed).logits(rows.target).argmax(axis=1))


def _each_source(rows: Rows) -> list[Rows]:
    return [rows.subset(rows.domains == source, rows.target) for source in range(len(rows.counts))]


def _balanced(rows: Rows, seed: int) -> Rows:
    """Each source with as many rows of either class as it has of the rarer."""
    order = np.random.default_rng(seed).permutation(len(rows.labels))
    kept = [
        order[(rows.domains[order] == source) & (rows.labels[order] == label)][: counts.min()]
        for source, counts in enumerate(rows.counts)
        for label in range(rows.n_classes)
    ]
    return rows.subset(np.concatenate(kept), rows.target)


def _lopsided_samples(target: list[Row], seed: int) -> Iterator[tuple[int, list[int]]]:
    """Equally large samples with each share of positives, if there are negatives enough."""
    labels, random = labels_of(target), np.random.default_rng(seed)
    negative, positive = (random.permutation(np.flatnonzero(labels == c)) for c in (0, 1))
    if len(negative) < _LEAST_NEGATIVE_SHARE * len(labels):
        return
    size = min(_LOPSIDED_ROWS, int(min(len(negative), len(positive)) / 0.9))
    for percent in POSITIVE_PERCENTS:
        count = size * percent // 100
        yield percent, [*positive[:count], *negative[: size - count]]
