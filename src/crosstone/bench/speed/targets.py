"""Measured figures beside the project's targets for them."""

from collections.abc import Mapping

from crosstone.bench.harness import Table


def targets_table(
    at_least: Mapping[str, tuple[float, float]], at_most: Mapping[str, tuple[float, float]]
) -> Table:
    """Each entry is a measured value and its bound."""
    rows = [
        [
            name,
            f"{value:.2f}",
            f"{sign} {bound}",
            "met" if side * (value - bound) > -1e-9 else "missed",
        ]
        for sign, side, targets in (("≥", 1, at_least), ("≤", -1, at_most))
        for name, (value, bound) in targets.items()
    ]
    return Table("Targets", ["Figure", "Measured", "Target", "Result"], rows)
