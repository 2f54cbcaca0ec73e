"""Scoring a file of any size, in bounded memory, in a way that survives an interruption.

A hidden folder beside the output holds the unfinished table and the scores so far. Scores are
filed under a digest of the model, the options and the texts, so a later run reuses only its own.
"""

import hashlib
import io
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import Output, PathLike, WriteError
from crosstone.jobs.scorer import STAGE, Scorer, Summary, tally
from crosstone.progress import progress
from crosstone.reviews import (
    TABLE_SUFFIXES,
    Overrides,
    csv_bytes,
    estimate_records,
    join_columns,
    stream_reviews,
)
from crosstone.storage import MANIFEST

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_ROWS = 5_000
# Steps grow while they are quick, so an interruption loses seconds of work at any effort.
_FIRST_STEP_ROWS = 128
_STEP_SECONDS = 4
_REMEMBERED_ROWS = 300_000


@dataclass(frozen=True, kw_only=True)
class ScoredFile(Summary):
    """What a run scored, and the `path` that it wrote."""

    path: Path


def predict_file(
    model_folder: PathLike,
    source: "PathLike | pl.DataFrame | pd.DataFrame | list[str]",
    out: PathLike,
    *,
    overrides: Overrides | None = None,
    aspects: bool = False,
) -> ScoredFile:
    """Write every record of `source` with its scores. An interrupted run resumes.

    Parameters
    ----------
    model_folder : str or path-like
        A saved model.
    source : str, path-like, polars or pandas frame, or list of str
        The reviews. A file is streamed, so it may be of any size.
    out : str or path-like
        A .csv, .jsonl or .parquet file. It may replace only an earlier, unchanged result.
    overrides : Overrides, optional
        Which columns to read, where those found automatically are wrong.
    aspects : bool, default False
        Whether to add the columns `mixed`, `aspects` and `themes`.

    Returns
    -------
    ScoredFile
        The counts `rows`, `unscored`, `classes`, `stages` and `resumed`, and the `path` written.
        That is `out`, or a numbered name if somebody changed `out` during the run.

    Raises
    ------
    CrosstoneError
        If the model or the source can't be read, or `out` can't be written.
    """
    out = Path(out).expanduser()
    if out.suffix.lower() not in TABLE_SUFFIXES or out.is_dir():
        raise CrosstoneError(
            f"Can't write {out}: name a file that ends in one of {', '.join(TABLE_SUFFIXES)}."
        )
    output = Output(out, "scores", [source])
    output.check()
    scorer = Scorer(model_folder, opinions=aspects)
    job = Path(model_folder, MANIFEST).read_bytes() + f"{version('crosstone')} {aspects}".encode()
    counts = []
    try:
        with (
            output.drafting(wait=False) as draft,
            _appending(draft, out.suffix.lower()) as append,
            progress("Scoring", total=estimate_records(source)) as bar,
        ):
            steps = _Steps(scorer, job, output.resumable, bar.update)
            for chunk in stream_reviews(source, overrides, _CHUNK_ROWS):
                scored = steps.score(chunk.fields)
                append(join_columns(chunk.records, scored.drop(STAGE)))
                counts.append(tally(scored))
    except WriteError as error:
        raise CrosstoneError(
            f"{error} Once that is fixed, the same command continues where this one stopped."
        ) from error
    return ScoredFile(**vars(Summary.of(counts, steps.resumed)), path=output.path)


class _Steps:
    """Scores chunks a step at a time, saving each step and remembering recent texts' results."""

    def __init__(
        self, scorer: Scorer, job: bytes, saved: Path, advance: Callable[[int], None]
    ) -> None:
        self._scorer, self._job, self._saved, self._advance = scorer, job, saved, advance
        self._step_rows = _FIRST_STEP_ROWS
        self._known: pl.DataFrame | None = None
        self.resumed = 0

    def score(self, fields: pl.DataFrame) -> pl.DataFrame:
        fields = fields.select(self._scorer.fields)
        # Two 64-bit hashes stand for a text. They may change with polars, which only costs a rerun.
        keys = pl.DataFrame({f"key{seed}": fields.hash_rows(seed) for seed in (1, 2)})
        digest = hashlib.sha256(self._job + keys.to_numpy().tobytes()).hexdigest()[:32]
        steps, done = [], 0
        while done < fields.height:
            path = self._saved / f"{digest}-{done}.parquet"
            try:
                step = pl.read_parquet(path.read_bytes())
                self.resumed += step.height
            except (FileNotFoundError, pl.exceptions.PolarsError):  # Not saved, or cut short.
                rows = slice(done, done + self._step_rows)
                step = self._compute(fields[rows], keys[rows])
                step.write_parquet(buffer := io.BytesIO(), compression="lz4", statistics=False)
                path.write_bytes(buffer.getvalue())
            self._remember(step.hstack(keys[done : done + step.height]))
            steps.append(step)
            done += step.height
            self._advance(step.height)
        return pl.concat(steps)

    def _remember(self, results: pl.DataFrame) -> None:
        known = results if self._known is None else pl.concat([self._known, results])
        self._known = known.tail(_REMEMBERED_ROWS)

    def _compute(self, fields: pl.DataFrame, keys: pl.DataFrame) -> pl.DataFrame:
        start = time.perf_counter()
        new = fields.hstack(keys).unique(keys.columns, maintain_order=True)
        results = []
        if self._known is not None:
            # Filtering first keeps a step's cost far below that of a join with all that is known.
            met = self._known.filter(pl.col("key1").is_in(keys["key1"].implode()))
            new = new.join(met, keys.columns, how="anti")
            results.append(met.unique(keys.columns))
        results.append(self._scorer.score_fields(new).hstack(new.select(keys.columns)))
        if fields.height == self._step_rows:
            affordable = int(fields.height * _STEP_SECONDS / (time.perf_counter() - start))
            self._step_rows = max(_FIRST_STEP_ROWS, min(affordable, 8 * fields.height, _CHUNK_ROWS))
        step = keys.join(pl.concat(results), keys.columns, how="left", maintain_order="left")
        return step.drop(keys.columns)


@contextmanager
def _appending(path: Path, suffix: str) -> Iterator[Callable[[pl.DataFrame], None]]:
    """A function that adds rows to a table. Python does the writing, so failures are OSErrors."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("wb"))
        parquet = None

        def append(rows: pl.DataFrame) -> None:
            nonlocal parquet
            if suffix == ".csv":
                file.write(csv_bytes(rows, header=not file.tell()))
            elif suffix == ".jsonl":
                rows.write_ndjson(buffer := io.BytesIO())
                file.write(buffer.getbuffer())
            else:
                from pyarrow.parquet import ParquetWriter

                table = rows.to_arrow()
                parquet = parquet or stack.enter_context(ParquetWriter(file, table.schema))
                parquet.write_table(table)

        yield append
