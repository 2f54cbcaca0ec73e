"""Accuracy against speed."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

_OURS, _THEIRS = "#0b6e99", "#777777"


def draw(panels: Mapping[str, Mapping[str, tuple[float, float]]], path: Path) -> None:
    """A panel for each title, with a point for each system's rate and accuracy."""
    figure = Figure(figsize=(4.8 * len(panels), 3.6), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, points) in zip(row, panels.items(), strict=True):
        ours = {name: point for name, point in points.items() if name.startswith("crosstone")}
        axes.plot(*zip(*ours.values(), strict=True), color=_OURS, linewidth=1)
        for name, point in points.items():
            colour, rise = (_OURS, 8) if name in ours else (_THEIRS, -15)
            axes.scatter(*point, color=colour)
            shown = name.removeprefix("crosstone ").removeprefix("transformers ")
            axes.annotate(
                shown, point, (0, rise), textcoords="offset points", ha="center", c=colour
            )
        axes.set(title=title, xscale="log", xlabel="Texts a second")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(0.14)
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    row[0].set_ylabel("Accuracy, %")
    row[0].text(0.02, 0.03, "crosstone's efforts in blue", c=_OURS, transform=row[0].transAxes)
    figure.savefig(path, dpi=130)
