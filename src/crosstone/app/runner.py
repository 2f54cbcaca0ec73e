"""The queue of analyses, which run one at a time, and how far each has come."""

import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from crosstone.app.pace import Pace, Workload
from crosstone.app.worker import Worker
from crosstone.errors import CrosstoneError


@dataclass
class Job:
    """An analysis that is waiting, running or has failed with `error`."""

    workload: Workload
    pace: Pace | None = None  # Once it has started.
    error: str | None = None


class Runner:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._turns = ThreadPoolExecutor(max_workers=1)
        self._worker = Worker()

    def job(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def is_busy(self, key: str) -> bool:
        job = self.job(key)
        return job is not None and job.error is None

    def start(self, key: str, arguments: Mapping[str, Any], workload: Workload) -> None:
        """Queue `analyze(**arguments)`, unless this analysis is already queued."""
        with self._lock:
            if not self.is_busy(key):
                self._jobs[key] = job = Job(workload)
                self._turns.submit(self._run, key, job, arguments)

    def cancel(self, key: str) -> None:
        """Forget the job. If it was running, its work has stopped by the time this returns."""
        with self._lock:
            job = self._jobs.pop(key, None)
            if job and job.pace and not job.error:
                self._worker.kill()
                self._worker = Worker()

    def close(self) -> None:
        with self._lock:
            self._jobs.clear()
            self._worker.kill()
        self._turns.shutdown()

    def _run(self, key: str, job: Job, arguments: Mapping[str, Any]) -> None:
        with self._lock:
            if self.job(key) is not job:
                return
            if not self._worker.is_alive:
                self._worker = Worker()
            worker, job.pace = self._worker, Pace(job.workload)
        try:
            worker.analyze(arguments, job.pace.watch)
        except CrosstoneError as error:
            job.error = str(error)
        else:
            with self._lock:
                if self.job(key) is job:
                    del self._jobs[key]
