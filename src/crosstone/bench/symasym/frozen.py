"""Variants, ablations and lopsided targets over fixed vectors, for each target and seed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from crosstone.arrays import Ints
from crosstone.bench.harness import Bench
from crosstone.bench.rows import Row
from crosstone.bench.symasym.protocol import (
    ABLATIONS,
    DOMAINS,
    FULL,
    HOTELS,
    METHODS,
    Results,
    Run,
    Scores,
    Split,
    labels_of,
    scored,
    seeds,
    texts_of,
)
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hardware import worker_count
from crosstone.encoders.weighted_words import WeightedWords
from crosstone.encoders.word_vectors import WordVectors
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.selection import choose_settings
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.training import train
from crosstone.methods.symasym.variants import VARIANTS

MAIN_METHODS = ("pooled", "symasym-published", "pooled-shares", FULL)
WORD_METHODS = ("pooled", FULL)
#: How the sources' classes are mixed, and the percentage of the target that is positive.
SHIFTS = (("balanced", 10), ("balanced", 50), ("balanced", 90), ("unchanged", 10))
_LOPSIDED_ROWS = 500
_LEAST_NEGATIVE_SHARE = 0.1


def on_hotels(bench: Bench) -> Results:
    experiment = partial(trial, methods=METHODS, ablations=True, shifts=True)
    return _run_all(bench, HOTELS, "e5", _frozen_rows, experiment)


def on_memd(bench: Bench) -> Results:
    experiment = partial(trial, methods=MAIN_METHODS, shifts=True)
    return _run_all(bench, "memd", "e5", _frozen_rows, experiment)


def on_word_vectors(bench: Bench) -> Results:
    return _run_all(bench, HOTELS, "words", _word_rows, partial(trial, methods=WORD_METHODS))


def _frozen_rows(split: Split) -> Rows:
    return split.rows(FrozenEncoder().encode)


def _word_rows(split: Split) -> Rows:
    texts = texts_of(split.sources + split.target)
    return split.rows(WeightedWords.fit(WordVectors.load(), texts).encode)


def _run_all(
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


def trial(
    rows: Rows,
    target: list[Row],
    seed: int,
    *,
    methods: Sequence[str],
    ablations: bool = False,
    shifts: bool = False,
) -> Run:
    """The `methods`, each with its own search. `ablations` and `shifts` keep its choices."""
    run, chosen = {}, {}
    for name in methods:
        variant, scores = VARIANTS[name], []
        for sources in _each_source(rows) if variant.one_source else [rows]:
            chosen[name] = choose_settings(sources, Settings(**variant.settings), seed)
            scores.append(_score(sources, target, chosen[name], seed))
        run[name] = {key: float(np.mean([each[key] for each in scores])) for key in scores[0]}
    for name, change in ABLATIONS.items() if ablations else ():
        run[name] = _score(rows, target, replace(chosen[FULL], **change), seed)
    labels = labels_of(target)
    if shifts and np.mean(labels == 0) >= _LEAST_NEGATIVE_SHARE:
        # The search never looks at the target, so its choices hold for samples of the target too.
        for mix, percent in SHIFTS:
            sample = _lopsided_sample(labels, percent, seed)
            sources = _balanced(rows, seed) if mix == "balanced" else rows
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


def _lopsided_sample(labels: Ints, percent: int, seed: int) -> list[int]:
    """Rows of which `percent` are positive. There are equally many for any from 10 to 90."""
    random = np.random.default_rng(seed)
    negative, positive = (random.permutation(np.flatnonzero(labels == c)) for c in (0, 1))
    size = min(_LOPSIDED_ROWS, int(min(len(negative), len(positive)) / 0.9))
    count = size * percent // 100
    return [*positive[:count], *negative[: size - count]]
