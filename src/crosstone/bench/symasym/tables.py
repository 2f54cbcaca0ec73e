"""Runs as the paper's tables: means and standard deviations over seeds, and paired t-tests."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import sem, ttest_rel

from crosstone.arrays import Floats
from crosstone.bench.harness import Table
from crosstone.bench.symasym.frozen import MAIN_METHODS, SHIFTS
from crosstone.bench.symasym.protocol import FULL, Results

OVERALL = {"accuracy": "Accuracy", "f1": "Macro-F1"}
DETAILED = {**OVERALL, "explicit": "Explicit", "implicit": "Implicit"}


def comparison(
    title: str,
    results: Results,
    methods: Sequence[str],
    metrics: dict[str, str] = OVERALL,
    note: str = "",
) -> Table:
    """Means over the targets, then the p of the difference from SymAsym in macro-F1."""
    lines = [
        [
            method,
            *(_summary(_scores(results, method, metric)) for metric in metrics),
            _p_value(*(_scores(results, name, "f1") for name in (method, FULL))),
        ]
        for method in methods
    ]
    return Table(title, ["Method", *metrics.values(), "p"], lines, note)


def by_target(title: str, results: Results, methods: Sequence[str]) -> Table:
    columns = [{target: runs} for target, runs in results.items()]
    lines = [
        [method, *(_summary(_scores(column, method, "f1")) for column in columns)]
        for method in methods
    ]
    return Table(title, ["Method", *results], lines)


def lopsided(title: str, results: Results) -> Table:
    """Only the targets that have negatives enough were resampled."""
    lines = []
    for mix, percent in SHIFTS:
        names = [f"{method} {percent} {mix}" for method in MAIN_METHODS]
        cells = (
            " / ".join(f"{_scores(results, name, metric).mean():.1f}" for metric in OVERALL)
            for name in names
        )
        lines.append([mix, f"{percent}%", *cells])
    sampled = (target for target, runs in results.items() if names[0] in runs[0])
    note = f"Accuracy / macro-F1, as means over {', '.join(sampled)}."
    return Table(title, ["Sources", "Positive", *MAIN_METHODS], lines, note)


def gains(results: Results, baseline: str, method: str) -> list[str]:
    """In accuracy and macro-F1: the mean, and its standard error over targets and seeds."""
    pairs = ((_scores(results, name, metric) for name in (method, baseline)) for metric in OVERALL)
    differences = ((own - other).ravel() for own, other in pairs)
    return [f"{each.mean():+.1f} ± {sem(each):.1f}" for each in differences]


def _scores(results: Results, method: str, metric: str) -> Floats:
    """By target and seed, for the targets that have this method and metric."""
    having = (runs for runs in results.values() if metric in runs[0].get(method, ()))
    return np.array([[run[method][metric] for run in runs] for runs in having])


def _summary(scores: Floats) -> str:
    by_seed = scores.mean(axis=0)
    return f"{by_seed.mean():.1f} ± {by_seed.std(ddof=1):.1f}"


def _p_value(scores: Floats, others: Floats) -> str:
    """Of a two-tailed t-test paired by target and seed, undefined if no difference varies."""
    if np.ptp(scores - others) < 1e-9:
        return "–"
    p = ttest_rel(scores.ravel(), others.ravel()).pvalue
    return "<0.001" if p < 0.001 else f"{p:.3f}"
