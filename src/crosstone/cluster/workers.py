"""What runs on Ray's workers."""

import os
from collections.abc import Iterator
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.jobs.scorer import Scorer
from crosstone.reviews import Overrides, join_columns, stream_reviews

#: Records count from 1. This number marks a row whose note says why its file can't be read.
UNREADABLE = 0


class BatchScorer:
    """For `Dataset.map_batches`: adds scores for the column `text`, loading the model once."""

    def __init__(self, model: PathLike, text: str = "text", opinions: bool = False) -> None:
        self._scorer, self._text = _worker_scorer(model, opinions), text

    def __call__(self, batch: Any) -> Any:
        """Takes a batch in any of Ray's formats, and returns an Arrow table."""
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

    def __call__(self, batch: Any) -> Any:
        fields = pl.DataFrame(batch)
        scored = self._scorer.score_fields(fields)
        return fields.select("file", "record").hstack(scored).to_arrow()


def read_files(batch: Any, overrides: Overrides | None, fields: list[str]) -> Iterator[Any]:
    """Each record's file, number and `fields`, exactly as `predict` reads them."""
    for path, name in zip(batch["path"], batch["file"], strict=True):
        first = 1
        try:
            for chunk in stream_reviews(str(path), overrides):
                yield _numbered(chunk.fields.select(fields), name, first)
                first += chunk.fields.height
        except CrosstoneError as error:
            # Ray would bury an exception's message in the tracebacks of several processes.
            problem = pl.DataFrame([{"note": str(error)}], dict.fromkeys(fields, pl.String))
            yield _numbered(problem, name, UNREADABLE)


def _numbered(fields: pl.DataFrame, file: str, first: int) -> Any:
    numbers = pl.int_range(first, first + fields.height, dtype=pl.Int64)
    return fields.with_columns(file=pl.lit(str(file)), record=numbers).to_arrow()


def _worker_scorer(model: PathLike, opinions: bool) -> Scorer:
    """A worker uses the cores that Ray gave it, unless CROSSTONE_THREADS says otherwise."""
    import ray

    context: Any = ray.get_runtime_context()
    if ray.is_initialized() and context.get_actor_id():
        cores = context.get_assigned_resources().get("CPU", 1)
        os.environ.setdefault("CROSSTONE_THREADS", str(max(1, int(cores))))
    return Scorer(model, opinions)
