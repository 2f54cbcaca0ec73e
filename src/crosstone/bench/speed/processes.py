"""Running the command, or a child task, and watching its time and memory from outside."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import psutil

from crosstone.errors import CrosstoneError

COMMAND = (sys.executable, "-m", "crosstone")
#: The `seconds` and `peak_mb` of a process, start-up included.
Cost: TypeAlias = dict[str, float]


def run_command(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    return _watched([*COMMAND, *map(str, arguments)], environment)[0]


def run_child(task: str, **arguments: object) -> dict[str, Any]:
    script = str(Path(__file__).with_name("child.py"))
    started_at = time.time()
    cost, output = _watched(
        [sys.executable, "-P", script, task, json.dumps(arguments, default=str)]
    )
    result = json.loads(output.splitlines()[-1])
    if "answered_at" in result:
        cost["first_answer"] = result.pop("answered_at") - started_at
    return {**cost, **result}


def resident_mb(pid: int) -> float:
    """The memory of a process and its children."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 1e6


def _peak_mb(process: subprocess.Popen[bytes]) -> float:
    peak = 0.0
    while process.returncode is None:
        peak = max(peak, resident_mb(process.pid))
        time.sleep(0.1)
    return peak


def _watched(
    command: Sequence[str], environment: Mapping[str, str] | None = None
) -> tuple[Cost, str]:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        # Memory is sampled in another thread, since a wait with a timeout can end 50 ms late.
        with (
            ThreadPoolExecutor(1) as sampler,
            subprocess.Popen(command, stdout=output, stderr=errors, env=environment) as process,
        ):
            peak = sampler.submit(_peak_mb, process)
            try:
                process.wait()
            finally:
                process.kill()
                process.wait()
            seconds = time.perf_counter() - start
        stream = errors if process.returncode else output
        stream.seek(0)
        printed = stream.read().decode(errors="replace")
    if process.returncode:
        raise CrosstoneError(f"A measured process failed:\n{printed[-2000:]}")
    return {"seconds": seconds, "peak_mb": peak.result()}, printed
