"""One measurement in a process of its own: `child.py TASK ARGUMENTS` prints a JSON result.

It runs as a script, and imports only what the system under test needs.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

from crosstone.bench import peers


def analyze(file: str, warming: str, out: str) -> dict[str, Any]:
    import crosstone

    crosstone.analyze(warming, out=f"{out}/warming")
    start = time.perf_counter()
    crosstone.analyze(file, out=f"{out}/timed")
    return {"working": time.perf_counter() - start}


def tune_pipeline(file: str, rows: int, batch_sizes: list[int]) -> dict[str, Any]:
    """Seconds for each batch size, on neighbours in length, as the batches of a large file are."""
    ordered = sorted(_read(file), key=len)
    run = max(batch_sizes)
    starts = [len(ordered) * (2 * n + 1) * run // (2 * rows) for n in range(rows // run)]
    sample = [text for start in starts for text in ordered[start : start + run]]
    seconds = {}
    for batch_size in batch_sizes:
        label = peers.pipeline(batch_size)
        label(sample[:2])
        seconds[batch_size] = _timed(label, sample)[0]
    return {"batch_size": min(seconds, key=seconds.__getitem__), "seconds_by_size": seconds}


def label(
    file: str, system: str, batch_size: int = 1, model: str = "", warming: str = ""
) -> dict[str, Any]:
    """When the first answer came, and what the file took once `warming` had been labelled."""
    stages: Counter[str] = Counter()
    if model:
        labeller = _crosstone(model, system == "every stage", stages)
    else:
        labeller = peers.vader() if system == "vader" else peers.pipeline(batch_size)
    labeller(_read(file, 1))
    answered_at = time.time()
    if warming:
        labeller(_read(warming))
    stages.clear()
    working, labels = _timed(labeller, _read(file))
    return {"answered_at": answered_at, "working": working, "labels": labels, "stages": stages}


def _crosstone(folder: str, every_stage: bool, stages: Counter[str]) -> peers.Labeller:
    import crosstone

    model: Any = crosstone.load(folder)
    model = model.with_every_stage() if every_stage else model

    def polarities(texts: list[str]) -> list[str]:
        scores = model.scores(texts)
        stages.update(filter(None, scores.stages))
        columns = scores.frame()
        is_positive = columns["p_positive"] > columns["p_negative"]
        return [{True: "positive", False: "negative", None: ""}[answer] for answer in is_positive]

    return polarities


def _timed(labeller: peers.Labeller, texts: list[str]) -> tuple[float, list[str]]:
    start = time.perf_counter()
    labels = labeller(texts)
    return time.perf_counter() - start, labels


def _read(path: str, rows: int | None = None) -> list[str]:
    with open(path, "rb") as lines:  # noqa: PTH123
        return [json.loads(line)["text"] for line in islice(lines, rows)]


if __name__ == "__main__":
    tasks: list[Callable[..., Any]] = [analyze, tune_pipeline, label]
    [task] = [task for task in tasks if task.__name__ == sys.argv[1]]
    print(json.dumps(task(**json.loads(sys.argv[2]))))
