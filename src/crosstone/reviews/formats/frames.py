"""Data that is already typed: frames and lists."""

import io
from collections.abc import Iterable
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import text_series, without_nesting
from crosstone.reviews.formats.nested import records_table
from crosstone.reviews.formats.table import Table, unique_names
from crosstone.reviews.limits import check_width


def frame_table(source: Any) -> Table:
    """Read a polars or pandas frame, or a sequence of texts or of dicts. Every row is kept."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        check_width(source.width)
        return Table(iter([plain_frame(source)]))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        names = unique_names(map(str, source.columns))
        columns = [_from_pandas(name, source.iloc[:, i]) for i, name in enumerate(names)]
        return Table(iter([plain_frame(pl.DataFrame(columns))]))
    if isinstance(source, Iterable) and not isinstance(source, bytes | dict | io.IOBase):
        items = list(source)
        if items and all(isinstance(item, dict) for item in items):
            return records_table(lambda: items)
        texts = (None if str(item) in ("nan", "<NA>") else item for item in items)
        return Table(iter([text_series("text", texts).to_frame()]))
    raise CrosstoneError(
        f"its type is {type(source).__name__}. Give a path, a frame or a list of texts."
    )


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype.kind in "biufM":
        return pl.Series(name, pl.from_pandas(column))
    return text_series(name, column.astype(object).where(column.notna(), None))


def plain_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Flatten structs into columns such as `author.name`, and write lists as JSON."""
    while structs := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(structs, separator=".")
    return without_nesting(frame)
