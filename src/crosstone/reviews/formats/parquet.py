"""Parquet files, block by block."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.frames import plain_frame
from crosstone.reviews.formats.table import BLOCK_CHARS, BLOCK_ROWS, Table
from crosstone.reviews.limits import Allowance, check_expansion, check_size, check_width


def parquet_table(source: Path | bytes, limit: int, advice: str, allowance: Allowance) -> Table:
    """Read a Parquet file that unpacks to at most `limit` bytes."""
    return Table(_blocks(source, limit, advice, allowance))


def _blocks(
    source: Path | bytes, limit: int, advice: str, allowance: Allowance
) -> Iterator[pl.DataFrame]:
    # polars would load a whole row group, and pandas writes a million rows as one.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            about = pq.read_metadata(file)
            check_width(about.num_columns)
            stated = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            check_expansion(allowance.packed, stated + about.num_rows)
            check_size(stated, limit, advice)
            allowance.check_cells(about.num_rows, about.num_columns)
            listed = (chunk for chunk in _chunks(about) if ".list." in chunk.path_in_schema)
            allowance.check_values(sum(chunk.num_values for chunk in listed))
            parquet = pq.ParquetFile(
                file, read_dictionary=_compact_texts(about), buffer_size=1 << 20, pre_buffer=False
            )
            schema = pa.schema(
                field.with_type(field.type.value_type)
                if pa.types.is_dictionary(field.type)
                else field
                for field in about.schema.to_arrow_schema()
            )
            unpacked = 0
            for batch in parquet.iter_batches(BLOCK_ROWS, use_threads=False):
                size = sum(map(_true_size, batch.columns))
                unpacked += size
                check_size(unpacked, limit, advice)
                if not allowance.streaming:
                    check_expansion(allowance.packed, unpacked)
                rows = max(1, batch.num_rows * BLOCK_CHARS // max(size, 1))
                for start in range(0, batch.num_rows, rows):
                    yield plain_frame(pl.DataFrame(batch.slice(start, rows).cast(schema)))
    except pa.ArrowException as error:
        raise CrosstoneError(f"it is a damaged Parquet file ({error}). Export it again.") from error


def _compact_texts(about: Any) -> list[str]:
    """Text columns that may store one value for many rows. They stay so until their size is known.

    A large column of distinct texts is left out: read that way, all of it would stay in memory.
    """
    names = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
    large = {
        chunk.path_in_schema
        for chunk in _chunks(about)
        if BLOCK_CHARS < chunk.total_uncompressed_size < 50 * chunk.total_compressed_size
    }
    return [name for name in names if name not in large]


def _chunks(about: Any) -> Iterator[Any]:
    groups = map(about.row_group, range(about.num_row_groups))
    return (group.column(i) for group in groups for i in range(about.num_columns))


def _true_size(column: Any) -> int:
    if hasattr(column, "flatten"):
        inner = column.flatten()  # a struct's fields, or a list's items
        return sum(map(_true_size, inner if isinstance(inner, list) else [inner]))
    if not hasattr(column, "dictionary"):
        return int(column.nbytes)
    lengths = pl.Series(column.dictionary).cast(pl.Binary).bin.size().cast(pl.Int64)
    return int(lengths.gather(pl.Series(column.indices).drop_nulls()).sum())
