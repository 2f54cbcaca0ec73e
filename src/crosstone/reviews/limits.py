"""The most that the reader accepts. docs/reading.md states the same figures."""

from crosstone.errors import CrosstoneError

MB = 1_000_000

MAX_REVIEW_CHARS = 100_000
MAX_RECORD_BYTES = 8 * MB
MAX_COLUMNS = 2_000
MAX_NESTING = 32
MAX_FILE_BYTES = 50_000 * MB
MAX_LOADED_BYTES = 4_000 * MB  # a file that is held in memory, not streamed
MAX_DOCUMENT_BYTES = 500 * MB  # a JSON document or a workbook, which is parsed in one piece
MAX_SHEET_CELLS = 50_000_000
MAX_EXPANSION = 200  # reviews compress 3 to 10 times
FREE_EXPANSION_BYTES = 200 * MB


def check_size(size: int, limit: int, advice: str) -> None:
    """Refuse a file that holds more than `limit` bytes."""
    if size > limit:
        raise CrosstoneError(f"it holds more than the limit of {limit // MB:,} MB. {advice}")


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse compressed data that unpacks to far more than any real export does."""
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise CrosstoneError(
            f"it unpacks to more than {MAX_EXPANSION} times its size, which is the limit for "
            "compressed files. If it is genuine, save it uncompressed, as CSV."
        )


def check_width(columns: int) -> None:
    """Refuse a table with more columns than the limit."""
    if columns > MAX_COLUMNS:
        raise CrosstoneError(
            f"it has more than the limit of {MAX_COLUMNS:,} columns. "
            "Give one review a row, and only the columns that you need."
        )
