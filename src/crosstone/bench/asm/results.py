"""Running the trials fold by fold, and their figures by run."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from crosstone.bench.asm.protocol import DOMAINS, Data, Fold
from crosstone.bench.asm.trials import Figures, Trial
from crosstone.bench.harness import Bench


class Results:
    """The figures of every fold of the `trials`. Each is saved as soon as it is measured."""

    def __init__(
        self, bench: Bench, data: Callable[[int | None], Data], trials: Sequence[Trial]
    ) -> None:
        self.trials = trials
        self.label_counts = sorted({n for trial in trials for n in trial.budget.label_counts})
        self._runs: dict[tuple[str, int], dict[int, dict[str, Figures]]] = defaultdict(dict)
        # A run's trials come together, since they share a corpus.
        for run in range(max(trial.budget.runs for trial in trials)):
            for trial in trials:
                for target, count in trial.budget.folds(run):
                    fold = Fold(data(trial.budget.reviews), target, count, run)
                    key = f"asm {trial.name} {trial.budget.reviews} run {run} {target}/{count}"
                    by_target = self._runs[trial.name, count].setdefault(run, {})
                    by_target[target] = bench.cell(key, partial(trial.measure, fold))

    def of(
        self, name: str, label_count: int, figure: str = "accuracy", among: Sequence[str] = DOMAINS
    ) -> list[float]:
        """Each run's mean over those of the targets `among` that it has."""
        runs = self._runs[name, label_count].values()
        found = ([run[target][figure] for target in among if target in run] for run in runs)
        return [float(np.mean(figures)) for figures in found if figures]
