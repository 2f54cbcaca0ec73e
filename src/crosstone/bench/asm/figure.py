"""The paper's Figure 3: accuracy against labels, for each target and on average."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from crosstone.bench.asm.protocol import DOMAINS, LABEL_COUNTS
from crosstone.bench.asm.tables import COMPARED, Results


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(10, 6.4), layout="constrained")
    panels = {name: [name] for name in DOMAINS} | {"mean": list(DOMAINS)}
    grid = figure.subplots(2, 3, sharex=True, sharey=True)
    for axes, (title, targets) in zip(grid.flat, panels.items(), strict=True):
        for method, marker in zip(COMPARED, "v^<>osDP", strict=True):
            runs = {count: results.of(method, count, targets) for count in LABEL_COUNTS}
            means = {count: np.mean(values) for count, values in runs.items() if values}
            axes.plot(list(means), list(means.values()), marker=marker, ms=4, label=method)
        axes.set(title=title, xticks=LABEL_COUNTS)
        axes.grid(color="#eeeeee")
    figure.supylabel("Accuracy, %")
    grid[1, 1].set_xlabel("Labels per source")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=100)
