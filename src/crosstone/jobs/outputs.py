"""The files of an analysis."""

from collections.abc import Sequence

from crosstone.files import Outputs, PathLike

JOB, STATE = "analysis", "state"
_NAMES = (
    *("summary.json", "report.html", "reviews.xlsx", "reviews.csv"),
    *("aspects.csv", "aspects.toml", "to-check.csv", "model", STATE),
)


def plan_outputs(folder: PathLike, inputs: Sequence[object]) -> Outputs:
    """The outputs of an analysis in `folder`, checked to be writable. No input is replaced."""
    outputs = Outputs(folder, JOB, _NAMES, inputs)
    outputs.check()
    return outputs
