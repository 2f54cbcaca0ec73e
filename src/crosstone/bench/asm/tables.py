"""Accuracies over runs, as the paper's tables."""

from collections.abc import Sequence

import numpy as np

from crosstone.bench.asm.networks import CONTEXTUAL, FULL, ONE_TABLE, PLAIN_MEAN, RANDOM_DATA
from crosstone.bench.asm.protocol import DOMAINS, LABEL_COUNTS, Accuracies, Budget, Plan, key
from crosstone.bench.harness import Table

BERT, SETFIT, ADAPTER = "BERT", "SetFit", "SentimentAdapter"
EM = "EM"
COMPARED = (BERT, "BO", "MoE", EM, FULL, CONTEXTUAL, SETFIT, ADAPTER)

# Lai, Ho and Lam 2021, Tables 1 and 2.
_PUBLISHED = {
    BERT: (51.07, 54.69, 56.11, 67.07, 77.08),
    "BO": (61.66, 63.32, 64.38, 66.30, 66.60),
    "MoE": (56.69, 60.68, 63.14, 66.84, 70.01),
    EM: (67.08, 71.63, 74.34, 75.27, 75.33),
    RANDOM_DATA: (70.98, 76.47, 78.03, 79.25, 79.63),
    PLAIN_MEAN: (71.91, 78.18, 79.75, 80.72, 81.08),
    FULL: (71.73, 78.75, 80.49, 81.43, 82.02),
}


class Results:
    def __init__(self, runs: Sequence[Accuracies]) -> None:
        self.runs = runs

    def of(self, method: str, label_count: int, targets: Sequence[str] = DOMAINS) -> list[float]:
        """Each run's mean accuracy over those of the `targets` that it has."""
        name = RANDOM_DATA if method == EM else method
        keys = [key(target, label_count) for target in targets]
        found = ([run[name][k] for k in keys if k in run.get(name, ())] for run in self.runs)
        return [float(np.mean(accuracies)) for accuracies in found if accuracies]


def accuracy_tables(results: Results, plan: Plan) -> list[Table]:
    by_target = [
        [count, method, *(_spread(results.of(method, count, [t])) for t in DOMAINS), _spread(mean)]
        for count in LABEL_COUNTS
        for method in COMPARED
        if (mean := results.of(method, count))
    ]
    first_run = Results(results.runs[:1])
    return [
        _by_count("Mean accuracy (Table 1)", results, COMPARED, _what_ran(plan)),
        Table("Accuracy by target (Table 1)", ["Labels", "Method", *DOMAINS, "Mean"], by_target),
        _by_count("Ablations (Table 2)", results, (RANDOM_DATA, PLAIN_MEAN, FULL)),
        _by_count("Word vectors, in the first run", first_run, (*ONE_TABLE, FULL), cite=False),
    ]


def _by_count(
    title: str, results: Results, methods: Sequence[str], note: str = "", cite: bool = True
) -> Table:
    rows = []
    for method in methods:
        row = [_spread(results.of(method, count)) for count in LABEL_COUNTS]
        if cite and method in _PUBLISHED:
            published = zip(row, _PUBLISHED[method], strict=True)
            row = [f"{ours or '–'} ({theirs:.1f})" for ours, theirs in published]
        rows.append([method, *row])
    return Table(title, ["Labels per source", *map(str, LABEL_COUNTS)], rows, note)


def _spread(accuracies: Sequence[float]) -> str | None:
    if len(accuracies) < 2:
        return f"{accuracies[0]:.1f}" if accuracies else None
    return f"{np.mean(accuracies):.1f} ± {np.std(accuracies, ddof=1):.1f}"


def _what_ran(plan: Plan) -> str:
    def described(budget: Budget) -> str:
        tests = f"{budget.reviews} reviews a target" if budget.reviews else "whole test sets"
        targets = "every target" if budget.targets == DOMAINS else " and ".join(budget.targets)
        return f"{budget.runs} run{'s' * (budget.runs > 1)} on {targets}, {tests}"

    return (
        "± is the standard deviation over runs, and the paper's figure is in brackets. "
        f"ASM, BO, MoE and EM: {described(plan.static)}. "
        f"Contextual vectors: {described(plan.contextual)}. "
        f"BERT ({plan.bert_model}, {plan.bert_epochs} epochs): {described(plan.bert)}. "
        f"SetFit ({plan.setfit_steps} steps): {described(plan.setfit)}. "
        f"SentimentAdapter: {described(plan.adapter)}."
    )
