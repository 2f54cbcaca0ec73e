"""The target's files as one table of reviews, with any labels that the user gave for them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import readable_name
from crosstone.files.spool import Spool
from crosstone.parts import Parts
from crosstone.reviews import Overrides, Reading, ReviewSource, author_keys, read_in_parts

_FILE_NAME = re.compile(r"\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx?|ods|gz)$", re.IGNORECASE)
_NULL = pl.lit(None, pl.String)


@dataclass(frozen=True)
class TargetFiles:
    """`records` are the files' own columns; `fields` is what was read from them, row for row.

    To the reader's fields it adds record (from 1), file, place and author, and `given` and
    `held_out_label`, which are null until a person's labels are put in them.
    """

    readings: list[Reading]
    records: Parts
    fields: Parts
    overrides: Overrides


@dataclass(frozen=True)
class ReadAs:
    """A file with choices of its own, in place of those given for all the target's files."""

    path: Path
    overrides: Overrides

    def __fspath__(self) -> str:
        return str(self.path)


def several(given: ReviewSource | Sequence[ReviewSource] | None) -> list[ReviewSource]:
    """One file or frame, or a list of them, as a list. A list of texts is one input."""
    if given is None:
        return []
    if not isinstance(given, list | tuple):
        return [cast("ReviewSource", given)]
    return list(given) if all(map(_is_input, given)) else [given]


def _is_input(item: object) -> bool:
    if isinstance(item, str):
        return bool(_FILE_NAME.search(item)) or os.path.isfile(item)  # noqa: PTH113
    return isinstance(item, os.PathLike) or hasattr(item, "columns")


def distinct_names(names: Sequence[str], inputs: Sequence[ReviewSource]) -> list[str]:
    """Files of one name are told apart by their folders, or failing that by number."""
    longer = [
        f"{readable_name(Path(given).resolve().parent.name)}/{name}"
        if names.count(name) > 1 and isinstance(given, str | os.PathLike)
        else name
        for name, given in zip(names, inputs, strict=True)
    ]
    return [f"{n} ({i + 1})" if longer.count(n) > 1 else n for i, n in enumerate(longer)]


def read_target(inputs: Sequence[ReviewSource], overrides: Overrides | None) -> TargetFiles:
    """Each file is read by its own columns. Several files become the groups."""
    if not inputs:
        raise CrosstoneError("There are no reviews. Give a file, a frame or a list of texts.")
    spool = Spool()
    files = [
        read_in_parts(given, given.overrides if isinstance(given, ReadAs) else overrides, spool)
        for given in inputs
    ]
    names = distinct_names([reading.name for reading, _, _ in files], inputs)
    readings, tables, start = [], [], 1
    for name, (reading, records, fields) in zip(names, files, strict=True):
        placed = fields.select("group").collect()
        placed = placed.with_columns(
            record=pl.int_range(start, start := start + fields.height, dtype=pl.Int64),
            file=pl.lit(name),
            place="group",
            group=pl.lit(name) if len(files) > 1 else pl.col("group"),
            author=author_keys(records[reading.author]) if reading.author else _NULL,
            given=_NULL,
            held_out_label=_NULL,
        )
        tables.append(fields.beside(placed, spool))
        readings.append(replace(reading, name=name))
    fields = Parts.concat(tables)
    if not any(part["text"].count() for part in fields.select("text")):
        raise CrosstoneError(
            f"No record of {', '.join(names)} has any text to score. Check --text."
        )
    records = Parts.concat(records for _, records, _ in files)
    return TargetFiles(readings, records, fields, overrides or Overrides())
