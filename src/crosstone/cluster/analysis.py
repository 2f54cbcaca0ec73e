"""`analyze` on Ray: this process reads, fits and writes, and workers go through the batches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from crosstone.cluster.session import connected, require_ray
from crosstone.cluster.workers import plan_workers, use_assigned_cores
from crosstone.errors import CrosstoneError
from crosstone.reviews import ReviewSource

if TYPE_CHECKING:
    from crosstone.jobs.annotation import Annotated, Annotator, Batch
    from crosstone.jobs.result import Analysis

_RETRIES = 3


def analyze_on_ray(
    reviews: ReviewSource | Sequence[ReviewSource], address: str | None = None, **options: Any
) -> "Analysis":
    """`crosstone.analyze`, with the reviews scored and their opinions found by Ray's workers.

    The results are the same as without Ray. The workers are sent the model and the texts, so
    they need not see any of this machine's files.

    Parameters
    ----------
    reviews
        As for `crosstone.analyze`.
    address
        "auto" or the head's "HOST:PORT", to join a running cluster. Without one, a Ray is started
        on this machine. If this process already uses a Ray, that one is used.
    **options
        The other keywords of `crosstone.analyze`.

    Returns
    -------
    Analysis
        What `crosstone.analyze` returns.
    """
    require_ray()
    from ray.exceptions import RayError

    from crosstone.jobs.analysis import analyze

    try:
        with connected(address):
            return analyze(reviews, mapper=_on_workers, **options)
    except RayError as error:
        raise CrosstoneError(
            f"The job failed on a Ray worker: {str(error).strip().splitlines()[-1]}\nCheck that "
            "every node has this version of crosstone, and can get the pretrained models."
        ) from error


class _Worker:
    def __init__(self, annotator: "Annotator") -> None:
        use_assigned_cores()
        self._annotator = annotator

    def annotate(self, batch: "Batch") -> "Annotated":
        return self._annotator(batch)


def _on_workers(annotator: "Annotator", batches: Iterable["Batch"]) -> Iterator["Annotated"]:
    """A worker starts once there is a batch for it, so a small file doesn't wait for them all."""
    import ray

    most, cores, gpus = plan_workers(lambda: annotator.model)
    remote = ray.remote(
        num_cpus=cores, num_gpus=gpus, max_restarts=_RETRIES, max_task_retries=_RETRIES
    )(_Worker)
    shared = ray.put(annotator)
    workers: list[Any] = []
    pending: deque[Any] = deque()
    with ExitStack() as stack:
        for number, batch in enumerate(batches):
            if number < most:
                workers.append(remote.remote(shared))
                stack.callback(ray.kill, workers[-1])
            pending.append(workers[number % most].annotate.remote(batch))
            # Each worker has its next batch at hand, and the others stay on disk.
            if len(pending) > 2 * most:
                yield ray.get(pending.popleft())
        yield from map(ray.get, pending)
