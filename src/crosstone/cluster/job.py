"""Files in, Parquet parts out: workers read and score, and this process writes."""

import glob
import logging
import os
import re
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import polars as pl

from crosstone.cluster.session import connected, require_ray
from crosstone.cluster.workers import UNREADABLE, FieldScorer, plan_workers, read_files
from crosstone.errors import CrosstoneError
from crosstone.files import Output, PathLike, add_receipt, has_receipt, readable_name
from crosstone.jobs.predict import ScoredFile
from crosstone.jobs.scorer import STAGE, Scorer, Summary, tally
from crosstone.model.loading import load
from crosstone.progress import progress
from crosstone.reviews import Overrides

if TYPE_CHECKING:
    import pyarrow as pa
    import ray.data

_PART = re.compile(r"part-\d{6}\.parquet")
_PART_ROWS = 500_000
# A block is a worker's unit of work: small enough to share out evenly, and to redo after a crash.
_BLOCKS_PER_WORKER = 50
_BLOCK_BYTES = (20_000, 4_000_000)


def predict_on_ray(
    model: PathLike,
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    address: str | None = None,
    overrides: Overrides | None = None,
    aspects: bool = False,
) -> ScoredFile:
    """Score files, folders or globs into the folder `out`, which appears only when complete.

    Every node must see the model and the inputs at the same paths.

    Parameters
    ----------
    model
        A saved model's folder.
    inputs
        A file, a folder or a glob, or several of them.
    out
        The folder for the Parquet parts. Each row has its `file`, and its `record` there, from 1.
    address
        "auto" or the head's "HOST:PORT", to join a running cluster. Without one, a Ray is started
        on this machine. If this process already uses a Ray, that one is used.
    overrides
        What the reader should not guess, such as the column that holds the text.
    aspects
        Whether to add `mixed`, `aspects` and `themes`. This needs a model that `analyze` wrote.

    Returns
    -------
    ScoredFile
        The folder's path, and the counts of rows, classes and stages.
    """
    require_ray()
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files = _input_files(given, Path(out).expanduser().resolve())
    output = Output(out, "scores", [model, *files], _is_intact)
    output.check()
    fields = Scorer(model, aspects).fields  # This refuses a wrong model before Ray starts.
    from ray.exceptions import RayError

    try:
        with output.drafting(wait=False) as draft, connected(address):
            scored = _scored(files, overrides, fields, str(Path(model).resolve()), aspects)
            batches = scored.iter_batches(batch_size=None, batch_format="pyarrow")
            # A job that is still running when Ray shuts down ends this whole process.
            with closing(cast(Generator["pa.Table"], iter(batches))) as running:
                summary = _write_parts(running, draft)
    except RayError as error:
        raise CrosstoneError(
            f"The job failed on a Ray worker: {str(error).strip().splitlines()[-1]}\nCheck that "
            "every node has crosstone, and sees the model and the inputs at the same paths."
        ) from error
    return ScoredFile(**vars(summary), path=output.path)


def _is_intact(out: Path) -> bool:
    return out.is_dir() and (has_receipt(out) or not any(out.iterdir()))


def _input_files(inputs: Iterable[PathLike], out: Path) -> list[Path]:
    files: dict[Path, None] = {}
    for given in inputs:
        path = Path(given).expanduser()
        if path.is_file():
            found = [path]
        else:
            pattern = Path(glob.escape(str(path)), "**") if path.is_dir() else path
            matches = map(Path, sorted(glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
            found = [match for match in matches if _is_input(match, out)]
        if not found:
            raise CrosstoneError(f"There is no file at {given}. Name a file, a folder or a glob.")
        files |= dict.fromkeys(Path(os.path.abspath(file)) for file in found)  # noqa: PTH100
    if not files:
        raise CrosstoneError("There are no inputs. Name a file, a folder or a glob.")
    return list(files)


def _is_input(path: Path, out: Path) -> bool:
    # Data tools leave markers such as _SUCCESS, and Excel leaves locks such as ~$a.xlsx.
    is_marker = path.name.startswith(("_SUCCESS", "~$"))
    is_earlier_result = _PART.fullmatch(path.name) and path.parent.resolve() == out
    return path.is_file() and not is_marker and not is_earlier_result


def _scored(
    files: list[Path], overrides: Overrides | None, fields: list[str], model: str, aspects: bool
) -> "ray.data.Dataset":
    import ray
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    workers, cores, gpus = plan_workers(partial(load, model))

    root = os.path.commonpath([file.parent for file in files])
    items = [
        {"path": str(file), "file": readable_name(file.relative_to(root).as_posix())}
        for file in files
    ]
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    even_share = sum(file.stat().st_size for file in files) // (workers * _BLOCKS_PER_WORKER)
    dataset.context.target_max_block_size = min(max(even_share, _BLOCK_BYTES[0]), _BLOCK_BYTES[1])
    dataset.context.enable_progress_bars = False
    # Readers reserve no core, because the scorers hold them all.
    return dataset.map_batches(
        read_files,  # type: ignore[arg-type]
        batch_size=None,
        fn_args=(overrides, fields),
        compute=ray.data.TaskPoolStrategy(size=min(workers, len(files))),
        num_cpus=0,
    ).map_batches(
        FieldScorer,
        batch_size=None,
        batch_format="pyarrow",
        fn_constructor_args=(model, aspects),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        num_cpus=cores,
        num_gpus=gpus,
    )


def _write_parts(batches: Iterable["pa.Table"], folder: Path) -> Summary:
    """Ray hands each block over once however often it was retried, so no row repeats."""
    folder.mkdir()
    counts: list[pl.DataFrame] = []
    held: list[pl.DataFrame] = []

    def write() -> None:
        part = pl.concat(held).sort("file", "record")
        # Python opens the file, so any name works and a failure is an OSError.
        with (folder / f"part-{len(counts):06}.parquet").open("wb") as file:
            part.drop(STAGE).write_parquet(file, use_pyarrow=True)
        counts.append(tally(part))
        held.clear()

    with progress("Scoring") as bar:
        for rows in map(pl.DataFrame, batches):
            if problems := rows.filter(record=UNREADABLE)["note"].to_list():
                raise CrosstoneError(problems[0])
            if sum(map(len, held)) >= _PART_ROWS:
                write()
            held.append(rows)
            bar.update(rows.height)
    write()
    add_receipt(folder)
    return Summary.of(counts)
