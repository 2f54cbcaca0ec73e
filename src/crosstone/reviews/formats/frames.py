"""Data that is already typed: frames, lists and Arrow's columns."""

import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import text_series, without_nesting
from crosstone.reviews.formats.nested import records_table
from crosstone.reviews.formats.table import Table, unique_names
from crosstone.reviews.limits import check_width

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Arrow's types that polars refuses or can't write as text, at any depth.
_FOREIGN_TYPE = re.compile(r"extension<|map<|list_view<|decimal256|tz=(UTC)?[-+]")


def frame_table(source: Any) -> Table:
    """Read a polars or pandas frame, or a sequence of texts or of dicts. Every row is kept."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        check_width(source.width)
        while structs := [name for name, dtype in source.schema.items() if dtype == pl.Struct]:
            source = source.unnest(structs, separator=".")
        return Table(iter([without_nesting(source)]))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        names = unique_names(map(str, source.columns))
        columns = [_from_pandas(name, source.iloc[:, i]) for i, name in enumerate(names)]
        return Table(iter([pl.DataFrame(columns)]))
    if isinstance(source, Iterable) and not isinstance(source, bytes | dict | io.IOBase):
        items = list(source)
        if items and all(isinstance(item, dict) for item in items):
            return records_table(lambda: items)
        texts = (None if str(item) in ("nan", "<NA>") else item for item in items)
        return Table(iter([text_series("text", texts).to_frame()]))
    raise CrosstoneError(
        f"its type is {type(source).__name__}. Give a path, a frame or a list of texts."
    )


def from_arrow(name: str, column: "pa.Array") -> pl.Series:
    """A column as polars holds it, or as text where polars has no such type."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type) and _FOREIGN_TYPE.search(str(column.type)):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    if not _FOREIGN_TYPE.search(str(column.type)):
        return pl.Series(name, column)
    cells = column.to_pylist()
    if pa.types.is_map(column.type):
        cells = [pairs and {str(key): value for key, value in pairs} for pairs in cells]
    return text_series(name, cells)


def _from_pandas(name: str, column: "pd.Series") -> pl.Series:
    import pyarrow as pa

    if column.dtype.kind in "biufM":
        return from_arrow(name, pa.array(column))
    return text_series(name, column.astype(object).where(column.notna(), None))
