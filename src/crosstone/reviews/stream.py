"""Reading a source of any size in chunks, for its text alone."""

from collections.abc import Iterator, Sized

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats import as_path
from crosstone.reviews.formats.estimate import estimate_file_records
from crosstone.reviews.opening import naming, open_source, source_name
from crosstone.reviews.reading import Overrides, Reading, Reviews, ReviewSource, all_fields
from crosstone.reviews.texts import text_fields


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
        for records in _chunks(opened.blocks(), chunk_rows):
            fields, with_text = text_fields(records, opened.text)
            reading = Reading(
                name=source_name(source),
                records=records.height,
                with_text=with_text,
                text=opened.text.text,
                title=opened.text.title,
                liked=opened.text.liked,
                disliked=opened.text.disliked,
                notes=opened.notes,
                has_header=opened.table.has_header,
            )
            yield Reviews(reading, records, all_fields(fields))


def estimate_records(source: ReviewSource) -> int | None:
    """Roughly how many records a source has, for a progress bar, or None if that isn't cheap."""
    if path := as_path(source):
        return estimate_file_records(path)
    return len(source) if isinstance(source, Sized) else None


def _chunks(blocks: Iterator[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    held = None
    for block in blocks:
        held = block if held is None or held.is_empty() else pl.concat([held, block])
        while held.height >= rows:
            yield held.head(rows)
            held = held.slice(rows)
    if held is not None and held.height:
        yield held
