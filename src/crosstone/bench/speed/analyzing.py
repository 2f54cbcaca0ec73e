"""What `analyze` costs through each interface, and on its first run."""

import os
import shutil
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory

from crosstone.bench.speed.corpus import Corpus, Part
from crosstone.bench.speed.processes import COMMAND, Cost, run_child, run_command
from crosstone.bench.speed.servers import started

_WARMING_ROWS = 20
_CONVERTED = ("models", "names")


def in_python(corpus: Corpus, part: Part, rows: int) -> float:
    """The seconds, in a process that has already analysed a few other reviews."""

    def measure() -> float:
        with TemporaryDirectory(dir=corpus.path("")) as out:
            warming = corpus.file("scored", _WARMING_ROWS)
            result = run_child("analyze", file=corpus.file(part, rows), warming=warming, out=out)
        return float(result["working"])

    return corpus.bench.cell(f"speed analyze python {part} {rows}", measure)


def by_command(corpus: Corpus, part: Part, rows: int, effort: str = "balanced") -> Cost:
    """The command's cost. Of its outputs, only the model is kept."""

    def measure() -> Cost:
        with TemporaryDirectory(dir=corpus.path("")) as out:
            cost = run_command("analyze", corpus.file(part, rows), "--effort", effort, "--out", out)
            shutil.rmtree(kept := _model_path(corpus, part, rows, effort), ignore_errors=True)
            Path(out, "model").rename(kept)
        return cost

    return corpus.bench.cell(f"speed analyze command {part} {rows} {effort}", measure)


def model(corpus: Corpus, effort: str) -> Path:
    """The model that the analysis of the large file yields."""
    by_command(corpus, "analysed", corpus.sizes.analysed, effort)
    return _model_path(corpus, "analysed", corpus.sizes.analysed, effort)


def _model_path(corpus: Corpus, part: Part, rows: int, effort: str) -> Path:
    return corpus.path(f"model-{part}-{rows}-{effort}")


def in_app(corpus: Corpus, part: Part, rows: int) -> float:
    """The seconds from the upload to the finished report, in an app that has just started."""

    def measure() -> float:
        file = corpus.file(part, rows)
        with (
            TemporaryDirectory(dir=corpus.path("")) as folder,
            started([*COMMAND, "app", "--no-browser", "--folder", folder]) as app,
        ):
            return app.analyze(file)

    return corpus.bench.cell(f"speed analyze app {part} {rows}", measure)


def first_runs(corpus: Corpus) -> dict[str, float]:
    """The example's seconds with an `empty` cache, with only `converted` models, and `later`."""

    def measure(work: Path, example: Path) -> dict[str, float]:
        cache = work / "cache"
        environment = os.environ | {"CROSSTONE_CACHE": str(cache)}
        analyze = partial(run_command, "analyze", example, "--out", environment=environment)
        seconds = {"empty": analyze(work / "empty")["seconds"]}
        for folder in cache.iterdir():
            if folder.name not in _CONVERTED:
                shutil.rmtree(folder)
        return seconds | {run: analyze(work / run)["seconds"] for run in ("converted", "later")}

    with (
        TemporaryDirectory(dir=corpus.path("")) as work,
        as_file(files("crosstone") / "example.csv") as example,
    ):
        return corpus.bench.cell("speed first runs", partial(measure, Path(work), example))
