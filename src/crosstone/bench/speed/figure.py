"""Accuracy against speed."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from crosstone.bench.speed.scoring import EFFORTS

_OURS, _THEIRS = "#0b6e99", "#777777"


def draw(points: Mapping[str, tuple[float, float]], path: Path) -> None:
    """A point for each system's rate and accuracy."""
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*(points[effort] for effort in EFFORTS), strict=True), c=_OURS, linewidth=1)
    for name, point in points.items():
        colour, rise = (_OURS, 8) if name in EFFORTS else (_THEIRS, -15)
        axes.scatter(*point, color=colour)
        shown = name.removeprefix("the ")
        axes.annotate(shown, point, (0, rise), textcoords="offset points", ha="center", c=colour)
    axes.set(title="Amazon reviews", xscale="log", xlabel="Texts a second", ylabel="Accuracy, %")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.14)
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.text(0.02, 0.03, "crosstone's efforts in blue", c=_OURS, transform=axes.transAxes)
    figure.savefig(path, dpi=130)
