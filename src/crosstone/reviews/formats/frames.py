"""Data that is already typed: frames, lists and Parquet files."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import text_series, without_nesting
from crosstone.reviews.formats.nested import records_table
from crosstone.reviews.formats.table import BLOCK_ROWS, Table, unique_names
from crosstone.reviews.limits import check_expansion, check_size, check_width


def frame_table(source: Any) -> Table:
    """Read a polars or pandas frame, or a sequence of texts or of dicts. Every row is kept."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        check_width(source.width)
        return Table(iter([_plain(source)]))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        names = unique_names(map(str, source.columns))
        columns = (_from_pandas(name, source.iloc[:, i]) for i, name in enumerate(names))
        return Table(iter([_plain(pl.DataFrame(columns))]))
    if isinstance(source, Iterable) and not isinstance(source, bytes | dict | io.IOBase):
        items = list(source)
        if items and all(isinstance(item, dict) for item in items):
            return records_table(lambda: items)
        texts = (None if str(item) in ("nan", "<NA>") else item for item in items)
        return Table(iter([text_series("text", texts).to_frame()]))
    raise CrosstoneError(
        f"it is a {type(source).__name__}. Give a path, a pandas or polars frame, or a list of texts."
    )


def parquet_table(source: Path | bytes, limit: int, advice: str) -> Table:
    """Read a Parquet file block by block."""
    return Table(_parquet_blocks(source, limit, advice))


def _parquet_blocks(source: Path | bytes, limit: int, advice: str) -> Iterator[pl.DataFrame]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    packed = len(source) if isinstance(source, bytes) else source.stat().st_size
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            about = parquet.metadata
            check_width(about.num_columns)
            stated = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            check_expansion(packed, stated + about.num_rows)
            check_size(stated, limit, advice)
            unpacked = 0
            for batch in parquet.iter_batches(BLOCK_ROWS, use_threads=False):
                # A repeated value is stored once, so the stated size can be far too low.
                unpacked += batch.nbytes
                check_size(unpacked, limit, advice)
                yield _plain(pl.DataFrame(batch))
    except pa.ArrowException as error:
        raise CrosstoneError(f"it is a damaged Parquet file ({error}). Export it again.") from error


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype.kind in "biufM":
        return pl.Series(name, pl.from_pandas(column))
    return text_series(name, column.astype(object).where(column.notna(), None))


def _plain(frame: pl.DataFrame) -> pl.DataFrame:
    while structs := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(structs, separator=".")
    return without_nesting(frame)
