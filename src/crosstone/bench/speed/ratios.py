"""Figures worked out from several measurements."""

from collections.abc import Mapping

from crosstone.bench.harness import Table


def ratios_table(title: str, figures: Mapping[str, float]) -> Table:
    return Table(title, ["Figure", "Measured"], [[name, f"{x:.2f}"] for name, x in figures.items()])
