"""Accuracies as the paper's tables, with every row named for what was run."""

from collections.abc import Sequence

import numpy as np

from crosstone.bench.asm.oracles import CANDIDATES
from crosstone.bench.asm.protocol import DOMAINS
from crosstone.bench.asm.results import Results
from crosstone.bench.asm.trials import LABEL_COUNTS, ORACLE_SELECTION, REVEALED, Budget, asm_name
from crosstone.bench.harness import Table

# Lai, Ho and Lam 2021, Tables 1 and 2.
_PUBLISHED = {
    "BERT-Large": (51.07, 54.69, 56.11, 67.07, 77.08),
    "BO": (61.66, 63.32, 64.38, 66.30, 66.60),
    "MoE": (56.69, 60.68, 63.14, 66.84, 70.01),
    "EM": (67.08, 71.63, 74.34, 75.27, 75.33),
    "ASM, random data, plain mean": (70.98, 76.47, 78.03, 79.25, 79.63),
    "ASM, plain mean": (71.91, 78.18, 79.75, 80.72, 81.08),
    "ASM": (71.73, 78.75, 80.49, 81.43, 82.02),
}


def accuracy_tables(results: Results, presets: Sequence[str]) -> list[Table]:
    return [_means(results), _by_target(results), _ablations(results, presets), _published()]


def _means(results: Results) -> Table:
    rows = [
        [
            trial.name,
            trial.budget.runs,
            _tested_on(trial.budget),
            *(_spread(results.of(trial.name, count)) for count in results.label_counts),
        ]
        for trial in results.trials
        if trial.compared
    ]
    columns = ["Method", "Runs", "Tested on", *(f"{n} labels" for n in results.label_counts)]
    note = "± is the standard deviation over runs. The runs have the seeds 0, 1, 2 and so on."
    return Table("Mean accuracy (Table 1)", columns, rows, note)


def _by_target(results: Results) -> Table:
    rows = [
        [count, trial.name, *(_spread(results.of(trial.name, count, among=[t])) for t in DOMAINS)]
        for count in results.label_counts
        for trial in results.trials
        if trial.compared and count in trial.budget.label_counts
    ]
    return Table("Accuracy by target (Table 1)", ["Labels", "Method", *DOMAINS], rows)


def _ablations(results: Results, presets: Sequence[str]) -> Table:
    budget = next(trial.budget for trial in results.trials if not trial.compared)
    runs, counts = budget.runs, budget.label_counts

    def row(title: str, names: Sequence[str], figure: str = "accuracy") -> list[str | None]:
        cells = (results.of(name, n, figure) for name in names for n in counts)
        return [title, *(_spread(figures[:runs]) for figures in cells)]

    def of_separate(name: str) -> list[str]:
        return [name if preset == "separate" else "" for preset in presets]

    full = [asm_name(preset) for preset in presets]
    rows = [
        row(
            "No topic model: random data, plain mean",
            [asm_name(preset, at_random=True) for preset in presets],
        ),
        row("Data chosen by topic, plain mean", full, "plain mean"),
        row("Data chosen and networks weighted by topic", full),
        row("One network: that of the review's own group", full, "own network"),
        row("One network: any", full, "any network"),
        row("Oracle: the best networks for each group's reviews", full, "oracle weights"),
        row(f"Oracle: the best of {CANDIDATES} random selections", of_separate(ORACLE_SELECTION)),
        row("Oracle: true labels for the selected target reviews", of_separate(REVEALED)),
    ]
    columns = ["", *(f"{preset}, {n}" for preset in presets for n in counts)]
    note = (
        f"A column is a preset and a number of labels, over the first {runs} of the runs. An "
        "oracle reads some of the target's labels, and is scored on the others."
    )
    measured = [row for row in rows if any(row[1:])]
    return Table("Ablations (Table 2) and oracles", columns, measured, note)


def _published() -> Table:
    rows = [[name, *figures] for name, figures in _PUBLISHED.items()]
    return Table("The paper's own figures", ["Labels per source", *map(str, LABEL_COUNTS)], rows)


def _spread(accuracies: Sequence[float]) -> str | None:
    if len(accuracies) < 2:
        return f"{accuracies[0]:.1f}" if accuracies else None
    return f"{np.mean(accuracies):.1f} ± {np.std(accuracies, ddof=1):.1f}"


def _tested_on(budget: Budget) -> str:
    targets = "each target" if budget.targets == DOMAINS else " and ".join(budget.targets)
    return f"{budget.reviews or 'all'} reviews of {targets}"
