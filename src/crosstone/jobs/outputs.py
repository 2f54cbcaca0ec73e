"""The files of an analysis."""

from collections.abc import Sequence

from crosstone.files import Outputs, PathLike

_NAMES = (
    *("summary.json", "report.html", "reviews.xlsx", "reviews.csv"),
    *("aspects.csv", "aspects.toml", "to-check.csv", "model"),
)


def plan_outputs(folder: PathLike, inputs: Sequence[object], reused: Sequence[object]) -> Outputs:
    """The outputs of an analysis in `folder`, checked to be writable. No input is replaced."""
    outputs = Outputs(folder, "analysis", _NAMES, [*inputs, *reused])
    outputs.check()
    return outputs
