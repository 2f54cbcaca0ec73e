"""Reading a source of any size in chunks, for its text alone."""

from collections.abc import Iterator

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.opening import naming, open_source
from crosstone.reviews.reading import Overrides, Reviews, ReviewSource


def stream_reviews(
    source: ReviewSource, overrides: Overrides | None = None, chunk_rows: int = 10_000
) -> Iterator[Reviews]:
    """Give the records and texts of `read_reviews`, `chunk_rows` at a time.

    Ratings, dates, groups and labels are not read.

    Parameters
    ----------
    source : path, frame or list
        A file, a pandas or polars frame, or a list of texts or of dicts.
    overrides : Overrides, optional
        Choices that replace the reader's own.
    chunk_rows : int, default 10,000
        The most records in one chunk.

    Yields
    ------
    Reviews
        The next chunk. Its reading counts that chunk alone.

    Raises
    ------
    CrosstoneError
        If the source can't be read, is past a limit, or can be read in two ways.
    """
    if chunk_rows < 1:
        raise CrosstoneError(f"chunk_rows must be at least 1, not {chunk_rows}.")
    with naming(source):
        opened = open_source(source, overrides or Overrides(), streaming=True)
        yield from map(opened.reviews, _chunks(opened.blocks(), chunk_rows))


def _chunks(blocks: Iterator[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    held = pl.DataFrame()
    for block in blocks:
        held = block if held.is_empty() else pl.concat([held, block])
        while held.height >= rows:
            yield held.head(rows)
            held = held.slice(rows)
    if held.height:
        yield held
