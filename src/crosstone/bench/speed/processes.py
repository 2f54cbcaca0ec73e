"""Running the command, or a child task, and watching its time and memory from outside."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from crosstone.errors import CrosstoneError

COMMAND = (sys.executable, "-c", "from crosstone.cli import main; main()")


def run_command(*arguments: object) -> dict[str, Any]:
    """The `seconds` and `peak_mb` of `crosstone ARGUMENTS`, start-up included."""
    return _watched([*COMMAND, *map(str, arguments)])[0]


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


def _watched(command: Sequence[str]) -> tuple[dict[str, Any], str]:
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdout=output, stderr=errors) as process:
            while process.poll() is None:
                peak = max(peak, resident_mb(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
        seconds = time.perf_counter() - start
        stream = errors if process.returncode else output
        stream.seek(0)
        printed = stream.read().decode(errors="replace")
    if process.returncode:
        raise CrosstoneError(f"A measured process failed:\n{printed[-2000:]}")
    return {"seconds": seconds, "peak_mb": peak}, printed
