"""Parquet files, block by block."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.frames import plain_frame
from crosstone.reviews.formats.table import BLOCK_CHARS, BLOCK_ROWS, Table
from crosstone.reviews.limits import check_expansion, check_size, check_width


def parquet_table(source: Path | bytes, limit: int, advice: str) -> Table:
    """Read a Parquet file that unpacks to at most `limit` bytes."""
    return Table(_blocks(source, limit, advice))


def _blocks(source: Path | bytes, limit: int, advice: str) -> Iterator[pl.DataFrame]:
    # polars would load a whole row group, and pandas writes a million rows as one.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            about = pq.read_metadata(file)
            check_width(about.num_columns)
            stated = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            check_expansion(file.seek(0, io.SEEK_END), stated + about.num_rows)
            check_size(stated, limit, advice)
            parquet = pq.ParquetFile(
                file, read_dictionary=_compact_texts(about), buffer_size=1 << 20, pre_buffer=False
            )
            unpacked = 0
            for batch in parquet.iter_batches(BLOCK_ROWS, use_threads=False):
                size = sum(map(_true_size, batch.columns))
                unpacked += size
                check_size(unpacked, limit, advice)
                rows = max(1, batch.num_rows * BLOCK_CHARS // max(size, 1))
                for start in range(0, batch.num_rows, rows):
                    part = pa.record_batch(
                        [_decoded(column) for column in batch.slice(start, rows).columns],
                        names=batch.schema.names,
                    )
                    yield plain_frame(pl.DataFrame(part))
    except pa.ArrowException as error:
        raise CrosstoneError(f"it is a damaged Parquet file ({error}). Export it again.") from error


def _compact_texts(about: Any) -> list[str]:
    """Text columns that may store one value for many rows. They stay so until their size is known.

    A large column of distinct texts is left out: read that way, all of it would stay in memory.
    """
    names = [f.name for f in about.schema.to_arrow_schema() if "string" in str(f.type)[:12]]
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(about.num_columns))
    large = {
        chunk.path_in_schema
        for chunk in chunks
        if BLOCK_CHARS < chunk.total_uncompressed_size < 50 * chunk.total_compressed_size
    }
    return [name for name in names if name not in large]


def _true_size(column: Any) -> int:
    if not hasattr(column, "dictionary"):
        return int(column.nbytes)
    lengths = pl.Series(column.dictionary).cast(pl.String).str.len_bytes().cast(pl.Int64)
    return int(lengths.gather(pl.Series(column.indices).drop_nulls()).sum())


def _decoded(column: Any) -> Any:
    return column.dictionary_decode() if hasattr(column, "dictionary") else column
