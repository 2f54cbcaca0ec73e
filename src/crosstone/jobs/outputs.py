"""The files of an analysis."""

import os
from collections.abc import Sequence
from pathlib import Path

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


def names_in(folder: Path, inputs: Sequence[object]) -> list[str]:
    """Those of the inputs that lie in the folder, as paths from there."""
    paths = (os.path.expanduser(each) for each in inputs if isinstance(each, str | os.PathLike))  # noqa: PTH111
    real = [Path(path).resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110
    root = folder.resolve()
    return [path.relative_to(root).as_posix() for path in real if root in path.parents]
