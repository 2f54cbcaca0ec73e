"""What runs on Ray's workers."""

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crosstone.cluster.gpus import usable_gpus
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.jobs.scorer import Scorer
from crosstone.methods.fitted import Model
from crosstone.reviews import Overrides, join_columns, stream_reviews

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

#: Records count from 1. This number marks a row whose note says why its file can't be read.
UNREADABLE = 0


class BatchScorer:
    """For `Dataset.map_batches`: adds scores for the column `text`, loading the model once.

    Parameters
    ----------
    model
        A saved model's folder, which every worker must see at this path.
    text
        The column that holds the reviews.
    opinions
        Whether to add `mixed`, `aspects`, `themes` and `opinions`. This needs a model that
        `analyze` wrote.
    """

    def __init__(self, model: PathLike, text: str = "text", opinions: bool = False) -> None:
        self._scorer, self._text = _worker_scorer(model, opinions), text

    def __call__(
        self, batch: "pa.Table | pd.DataFrame | dict[str, NDArray[np.generic]]"
    ) -> "pa.Table":
        """Score one batch.

        Parameters
        ----------
        batch
            Rows in any of Ray's batch formats.

        Returns
        -------
        pyarrow.Table
            The batch's own columns, followed by those that `predict` writes.
        """
        if isinstance(batch, dict):
            from ray.data.block import BlockAccessor

            batch = BlockAccessor.batch_to_arrow_block(batch)
        rows = pl.DataFrame(batch)
        if self._text not in rows.columns:
            raise CrosstoneError(
                f"There is no column {self._text!r}. Pass one of {rows.columns} as `text`."
            )
        return join_columns(rows, self._scorer(rows[self._text])).to_arrow()


class FieldScorer:
    """Scores the rows that `read_files` gives."""

    def __init__(self, model: PathLike, aspects: bool) -> None:
        self._scorer = _worker_scorer(model, aspects)

    def __call__(self, batch: "pa.Table") -> "pa.Table":
        fields = pl.DataFrame(batch)
        scored = self._scorer.score_fields(fields)
        return fields.select("file", "record").hstack(scored).to_arrow()


def read_files(
    batch: dict[str, NDArray[np.generic]], overrides: Overrides | None, fields: list[str]
) -> Iterator["pa.Table"]:
    """Each record's file, number and `fields`, exactly as `predict` reads them."""
    for path, name in zip(batch["path"], batch["file"], strict=True):
        first = 1
        try:
            for chunk in stream_reviews(str(path), overrides):
                yield _numbered(chunk.fields.select(fields), str(name), first)
                first += chunk.fields.height
        except CrosstoneError as error:
            # Ray would bury an exception's message in the tracebacks of several processes.
            problem = pl.DataFrame([{"note": str(error)}], dict.fromkeys(fields, pl.String))
            yield _numbered(problem, str(name), UNREADABLE)


def _numbered(fields: pl.DataFrame, file: str, first: int) -> "pa.Table":
    numbers = pl.int_range(first, first + fields.height, dtype=pl.Int64)
    return fields.with_columns(file=pl.lit(file), record=numbers).to_arrow()


def plan_workers(load: Callable[[], Model]) -> tuple[int, int, int]:
    """How many workers the cluster has room for, and the cores and the GPUs of each."""
    import ray

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    gpus = usable_gpus(load)
    threads = int(os.environ.get("CROSSTONE_THREADS") or 1)
    threads = max(1, min(threads, max(int(node.get("CPU", 0)) for node in nodes)))
    workers = gpus or max(1, sum(int(node.get("CPU", 0)) // threads for node in nodes))
    return workers, threads, min(gpus, 1)


def _worker_scorer(model: PathLike, opinions: bool) -> Scorer:
    use_assigned_cores()
    return Scorer(model, opinions)


def use_assigned_cores() -> None:
    """A worker uses the cores that Ray gave it, unless CROSSTONE_THREADS says otherwise."""
    import ray

    context = ray.get_runtime_context()
    if ray.is_initialized() and context.get_actor_id():
        cores = context.get_assigned_resources().get("CPU", 1)  # type: ignore[no-untyped-call]
        os.environ.setdefault("CROSSTONE_THREADS", str(max(1, int(cores))))
