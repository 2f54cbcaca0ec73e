"""Runs as the paper's tables: means and standard deviations over seeds, and paired t-tests."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import ttest_rel

from crosstone.arrays import Floats
from crosstone.bench.harness import Table
from crosstone.bench.symasym.frozen import MAIN_METHODS, POSITIVE_PERCENTS, Results

FULL = "symasym"
OVERALL = {"accuracy": "Accuracy", "f1": "Macro-F1"}
BY_EXPRESSION = {"explicit": "Explicit macro-F1", "implicit": "Implicit macro-F1"}


def comparison(
    title: str,
    results: Results,
    methods: Sequence[str],
    metrics: dict[str, str] = OVERALL,
    note: str = "",
) -> Table:
    """Means over the targets, each followed by the p of its difference from SymAsym."""
    lines = []
    for method in methods:
        line = [method]
        for metric in metrics:
            own, full = (_by_seed(results, name, metric) for name in (method, FULL))
            line += [_summary(own), _p_value(own, full)]
        lines.append(line)
    headings = [heading for name in metrics.values() for heading in (name, f"p ({name})")]
    return Table(title, ["Method", *headings], lines, note)


def by_target(title: str, results: Results, methods: Sequence[str]) -> Table:
    columns = [{target: runs} for target, runs in results.items()] + [results]
    lines = [
        [method, *(_summary(_by_seed(column, method, "f1")) for column in columns)]
        for method in methods
    ]
    return Table(title, ["Method", *results, "Mean"], lines)


def lopsided(title: str, results: Results, mix: str) -> Table:
    """Only the targets that have negatives enough were resampled."""
    lines = []
    for percent in POSITIVE_PERCENTS:
        baseline = f"{MAIN_METHODS[0]} {percent} {mix}"
        sampled = {target: runs for target, runs in results.items() if baseline in runs[0]}
        for method in MAIN_METHODS:
            name = f"{method} {percent} {mix}"
            line: list[object] = [f"{percent}%", method]
            line += [_summary(_by_seed(sampled, name, metric)) for metric in OVERALL]
            line.append(_p_value(*(_by_seed(sampled, each, "f1") for each in (name, baseline))))
            gains = (
                [
                    np.mean([run[name][m] - run[baseline][m] for run in runs])
                    for runs in sampled.values()
                ]
                for m in OVERALL
            )
            line.append(None if name == baseline else " / ".join(f"{min(g):+.1f}" for g in gains))
            lines.append(line)
    columns = ["Positive", "Method", *OVERALL.values(), "p", "Least gain"]
    note = (
        f"Means over {', '.join(sampled)}. p compares macro-F1 with pooled. The least gain over "
        "pooled is that of the worst target, in accuracy / macro-F1."
    )
    return Table(title, columns, lines, note)


def _by_seed(results: Results, method: str, metric: str) -> Floats:
    """The mean over the targets that have this metric."""
    scores = [
        [run[method][metric] for run in runs]
        for runs in results.values()
        if metric in runs[0][method]
    ]
    means: Floats = np.mean(scores, axis=0)
    return means


def _summary(scores: Floats) -> str:
    return f"{scores.mean():.1f} ± {scores.std(ddof=1):.1f}"


def _p_value(scores: Floats, others: Floats) -> str:
    """Of a two-tailed t-test paired by seed, which is undefined if no difference varies."""
    if np.ptp(scores - others) < 1e-9:
        return "–"
    p = ttest_rel(scores, others).pvalue
    return "<0.001" if p < 0.001 else f"{p:.3f}"
