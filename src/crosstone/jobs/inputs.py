"""The target's files as one table of reviews, with any labels that the user gave for them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.insights.checks import RANDOM, UNSURE
from crosstone.report.privacy import masked
from crosstone.reviews import Labelled, Overrides, Reading, author_keys, read_labelled, read_reviews
from crosstone.reviews.cells import as_text, without_nesting

_OPENING = 40


@dataclass(frozen=True)
class TargetFiles:
    """`records` are the files' own columns; `fields` is what was read from them, row for row.

    To the reader's fields it adds record (from 1), file, place and author.
    """

    readings: list[Reading]
    records: pl.DataFrame
    fields: pl.DataFrame


def several(given: Any) -> list[Any]:
    """One file or frame, or a list of them, as a list. A list of texts is one input."""
    if given is None:
        return []
    if not isinstance(given, list | tuple):
        return [given]
    files = [
        isinstance(item, os.PathLike) or hasattr(item, "columns") or _exists(item) for item in given
    ]
    return list(given) if any(files) or not given else [given]


def _exists(item: object) -> bool:
    return isinstance(item, str) and os.path.isfile(os.path.expanduser(item))  # noqa: PTH111, PTH113


def distinct_names(names: Sequence[str], inputs: Sequence[object]) -> list[str]:
    """Files of one name are told apart by their folders, or failing that by number."""
    longer = [
        f"{Path(given).resolve().parent.name}/{name}"
        if names.count(name) > 1 and isinstance(given, str | os.PathLike)
        else name
        for name, given in zip(names, inputs, strict=True)
    ]
    return [f"{n} ({i + 1})" if longer.count(n) > 1 else n for i, n in enumerate(longer)]


def read_target(inputs: Sequence[object], overrides: Overrides | None) -> TargetFiles:
    """Each file is read by its own columns. Several files become the groups."""
    if not inputs:
        raise CrosstoneError("There are no reviews. Give a file, a frame or a list of texts.")
    files = [read_reviews(given, overrides) for given in inputs]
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
    return TargetFiles(readings, records, fields)


def read_checked(inputs: Sequence[object], fields: pl.DataFrame) -> pl.DataFrame:
    """record (null for a text that the target lacks), text, label, and reason from to-check.csv."""
    schema = {"record": pl.Int64, "text": pl.String, "label": pl.String, "reason": pl.String}
    tables = [_matched(read_labelled(given), fields) for given in inputs]
    checked = pl.concat([pl.DataFrame(schema=schema), *tables], how="vertical_relaxed")  # type: ignore[arg-type]
    # A later answer replaces an earlier one.
    return checked.unique("text", keep="last", maintain_order=True)


def _matched(labelled: Labelled, fields: pl.DataFrame) -> pl.DataFrame:
    def own(name: str) -> pl.Series:
        found = [column for column in labelled.records.columns if column.strip().lower() == name]
        return (
            as_text(labelled.records[found[0]])
            if found
            else pl.Series([None] * len(labelled.texts), dtype=pl.String)
        )

    rows = pl.DataFrame({"text": labelled.texts, "label": labelled.labels}).with_columns(
        claimed=own("record").cast(pl.Float64, strict=False).cast(pl.Int64),
        reason=own("reason").str.to_lowercase(),
    )
    known = fields.select("record", "text").drop_nulls()
    same_text = known.filter(pl.col("text").is_in(rows["text"].implode())).unique(
        "text", keep="first"
    )
    claimed = known.select(claimed="record", original="text")
    rows = rows.join(same_text, "text", how="left", maintain_order="left")
    rows = rows.join(claimed, "claimed", how="left", maintain_order="left")
    # The workbook hides contact details and names, so its texts match only up to the first of them.
    opening = pl.col("text").str.split("[").list.first().str.slice(0, _OPENING)
    alike = pl.lit(masked(rows["original"])).str.starts_with(opening) & pl.col("record").is_null()
    return rows.select(
        record=pl.when(alike).then("claimed").otherwise("record"),
        text=pl.when(alike).then("original").otherwise("text"),
        label="label",
        reason=pl.when(pl.col("reason").is_in([RANDOM, UNSURE])).then("reason"),
    )
