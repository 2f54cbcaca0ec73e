"""Parquet files, block by block."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import without_nesting
from crosstone.reviews.formats.frames import from_arrow
from crosstone.reviews.formats.table import BLOCK_CHARS, BLOCK_ROWS, unique_names
from crosstone.reviews.limits import Allowance, check_width

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

_REPEATED = re.compile(r"\.(list|key_value)\.")


def parquet_blocks(source: Path | bytes, allowance: Allowance) -> Iterator[pl.DataFrame]:
    """The records, with structs flattened into columns such as `author.name`."""
    # polars would load a whole row group, and pandas writes a million rows as one.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            about = pq.read_metadata(file)
            check_width(about.num_columns)
            stated = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            allowance.check_bytes(stated + about.num_rows)
            allowance.check_cells(about.num_rows, about.num_columns)
            listed = (c for c in _chunks(about) if _REPEATED.search(c.path_in_schema))
            allowance.check_values(sum(chunk.num_values for chunk in listed))
            parquet = pq.ParquetFile(
                file, read_dictionary=_compact_texts(about), buffer_size=1 << 20, pre_buffer=False
            )
            unpacked = 0
            for batch in parquet.iter_batches(BLOCK_ROWS, use_threads=False):
                size = sum(map(_true_size, batch.columns))
                unpacked += size
                allowance.check_bytes(unpacked, any_ratio=allowance.streaming)
                table = pa.table(batch)
                while any(map(pa.types.is_struct, table.schema.types)):
                    table = table.flatten()
                names = unique_names(table.column_names)
                for part in table.to_batches(max(1, len(table) * BLOCK_CHARS // max(size, 1))):
                    yield without_nesting(pl.DataFrame(list(map(from_arrow, names, part.columns))))
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise CrosstoneError(f"it is a damaged Parquet file ({error}). Export it again.") from error


def _compact_texts(about: "pq.FileMetaData") -> list[str]:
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


def _chunks(about: "pq.FileMetaData") -> Iterator["pq.ColumnChunkMetaData"]:
    groups = map(about.row_group, range(about.num_row_groups))
    return (group.column(i) for group in groups for i in range(about.num_columns))


def _true_size(column: "pa.Array") -> int:
    if hasattr(column, "dictionary"):
        lengths = pl.Series(column.dictionary).cast(pl.Binary).bin.size().cast(pl.Int64)
        return int(lengths.gather(pl.Series(column.indices).drop_nulls()).sum())
    if hasattr(column, "values"):  # a list's or a map's items
        return _true_size(column.values)
    if hasattr(column, "flatten"):  # a struct's fields
        return sum(map(_true_size, column.flatten()))
    return int(column.nbytes)
