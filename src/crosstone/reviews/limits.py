"""The most that the reader accepts. docs/formats.md states the same figures."""

from dataclasses import dataclass

from crosstone.errors import CrosstoneError

MB = 1_000_000

MAX_REVIEW_CHARS = 100_000
MAX_RAW_CHARS = 10 * MAX_REVIEW_CHARS  # a cell that is too long to be worth cleaning
MAX_RECORD_BYTES = 8 * MB
MAX_COLUMNS = 2_000
MAX_NESTING = 32
MAX_FILE_BYTES = 50_000 * MB
MAX_LOADED_BYTES = 4_000 * MB  # a file that is held in memory, not streamed
MAX_DOCUMENT_BYTES = 500 * MB  # a JSON document or a workbook, which is parsed in one piece
MAX_SHEET_CELLS = 50_000_000
MAX_EXPANSION = 200  # reviews compress 3 to 10 times
FREE_EXPANSION_BYTES = 100 * MB
MAX_SPARSENESS = 20  # a worksheet's cells for each one that is filled
FREE_SHEET_CELLS = 5_000_000
MAX_CELLS_PER_BYTE = 5
FREE_CELLS = 20_000_000
FREE_VALUES = 2_000_000
_RESULT_CELLS = 12  # what the reader adds to each record
_STREAMING_FACTOR = 10
_IF_GENUINE = "If it is genuine, save it uncompressed, as CSV."


@dataclass(frozen=True)
class Allowance:
    """How much a file of `packed` bytes may turn into. Bytes say little of tiny or empty values."""

    packed: int
    streaming: bool = False

    def check_bytes(self, unpacked: int, *, any_ratio: bool = False) -> None:
        """Refuse more bytes than can be read, or than a genuine file of this size unpacks to."""
        if self.streaming:
            check_size(unpacked, MAX_FILE_BYTES, "Split it into several files.")
        else:
            advice = "Use a part of it, and score the whole with `crosstone predict`."
            check_size(unpacked, MAX_LOADED_BYTES, advice)
        if not any_ratio:
            check_expansion(self.packed, unpacked)

    def has_room(self, records: int, columns: int, unpacked: int | None = None) -> bool:
        """Whether a table is not far larger than its file, nor mostly left out of it."""
        free = self._free(FREE_CELLS)
        most = max(free, MAX_CELLS_PER_BYTE * self.packed)
        is_written = unpacked is None or records * columns <= max(free, unpacked)
        return is_written and records * (columns + _RESULT_CELLS) <= most

    def check_cells(self, records: int, columns: int, unpacked: int | None = None) -> None:
        """Refuse a table for which there is no room."""
        if not self.has_room(records, columns, unpacked):
            raise CrosstoneError(
                f"its {records:,} or more records make more cells than the limit for a file of "
                f"its size. Leave out empty rows and columns. {_IF_GENUINE}"
            )

    def check_values(self, values: int, bytes_each: int = 1) -> None:
        """Refuse millions of tiny values that would each have to be parsed and held."""
        if values > max(self._free(FREE_VALUES), self.packed // bytes_each):
            raise CrosstoneError(
                f"it holds more values than the limit for a file of its size. {_IF_GENUINE}"
            )

    def _free(self, amount: int) -> int:
        return amount * _STREAMING_FACTOR if self.streaming else amount


def check_size(size: int, limit: int, advice: str) -> None:
    """Refuse a file that holds more than `limit` bytes."""
    if size > limit:
        raise CrosstoneError(f"it holds more than the limit of {limit // MB:,} MB. {advice}")


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse compressed data that unpacks to far more than any real export does."""
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise CrosstoneError(
            f"it unpacks to more than {MAX_EXPANSION} times its size, which is the limit for "
            f"compressed files. {_IF_GENUINE}"
        )


def check_width(columns: int) -> None:
    """Refuse a table with more columns than the limit."""
    if columns > MAX_COLUMNS:
        raise CrosstoneError(
            f"it has more than the limit of {MAX_COLUMNS:,} columns. "
            "Give one review a row, and only the columns that you need."
        )
