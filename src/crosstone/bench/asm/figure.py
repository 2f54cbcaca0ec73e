"""The paper's Figure 3: accuracy against labels, for each target and on average."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from crosstone.bench.asm.protocol import DOMAINS
from crosstone.bench.asm.results import Results


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(10, 6.4), layout="constrained")
    panels = {name: [name] for name in DOMAINS} | {"mean": list(DOMAINS)}
    grid = figure.subplots(2, 3, sharex=True, sharey=True)
    methods = [trial.name for trial in results.trials if trial.compared]
    for axes, (title, targets) in zip(grid.flat, panels.items(), strict=True):
        for method, marker in zip(methods, cycle("v^<>osDPX")):
            runs = {n: results.of(method, n, among=targets) for n in results.label_counts}
            means = {count: np.mean(values) for count, values in runs.items() if values}
            axes.plot(list(means), list(means.values()), marker=marker, ms=4, label=method)
        axes.set(title=title, xticks=results.label_counts)
        axes.grid(color="#eeeeee")
    figure.supylabel("Accuracy, %")
    grid[1, 1].set_xlabel("Labels per source")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=100)
