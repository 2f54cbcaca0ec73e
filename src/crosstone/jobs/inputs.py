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
from crosstone.reviews import Overrides, Reading, ReviewSource, author_keys, read_reviews
from crosstone.reviews.cells import without_nesting

_FILE_NAME = re.compile(r"\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx?|ods|gz)$", re.IGNORECASE)


@dataclass(frozen=True)
class TargetFiles:
    """`records` are the files' own columns; `fields` is what was read from them, row for row.

    To the reader's fields it adds record (from 1), file, place and author.
    """

    readings: list[Reading]
    records: pl.DataFrame
    fields: pl.DataFrame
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
    files = [
        read_reviews(given, given.overrides if isinstance(given, ReadAs) else overrides)
        for given in inputs
    ]
    names = distinct_names([file.reading.name for file in files], inputs)
    parts = []
    for name, file in zip(names, files, strict=True):
        author = author_keys(file)
        group = pl.lit(name) if len(files) > 1 else pl.col("group")
        parts.append(
            file.fields.with_columns(file=pl.lit(name), place="group", group=group, author=author)
        )
    fields = pl.concat(parts).with_row_index("record", 1).cast({"record": pl.Int64})
    if fields["text"].null_count() == fields.height:
        raise CrosstoneError(
            f"No record of {', '.join(names)} has any text to score. Check --text."
        )
    records = files[0].records
    if len(files) > 1:
        flat = [without_nesting(file.records) for file in files]
        records = pl.concat(flat, how="diagonal_relaxed")
    readings = [replace(file.reading, name=name) for name, file in zip(names, files, strict=True)]
    return TargetFiles(readings, records, fields, overrides or Overrides())
