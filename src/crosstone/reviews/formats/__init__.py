"""From a path, a frame or a list to tables of records. A file's content decides its format."""

import os
import re
from pathlib import Path

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.decoding import open_bytes, pieces, text_file
from crosstone.reviews.formats.delimited import delimited_table
from crosstone.reviews.formats.frames import frame_table
from crosstone.reviews.formats.nested import json_table
from crosstone.reviews.formats.parquet import parquet_table
from crosstone.reviews.formats.table import Table
from crosstone.reviews.formats.workbook import workbook_tables
from crosstone.reviews.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_LOADED_BYTES, Allowance
from crosstone.reviews.reading import ReviewSource

__all__ = ["Table", "as_path", "open_tables"]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b"SQLite format", b"\xfd7zXZ", b"BZh9")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([{\["]|\]\s*$))')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.I)


def as_path(source: object) -> Path | None:
    """The file that a source names, or None for data in memory."""
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def open_tables(source: ReviewSource, sheet: str | int | None, *, streaming: bool) -> list[Table]:
    """Open a source. Only a workbook gives more than one table."""
    path = as_path(source)
    if path is None:
        return [frame_table(source)]
    if not path.is_file():
        raise CrosstoneError(
            f"{path} is not a regular file. Name a saved export."
            if path.exists()
            else f"there is no such file as {path}. Check the name and the folder."
        )
    limit, advice = (
        (MAX_FILE_BYTES, "Split it into several files.")
        if streaming
        else (MAX_LOADED_BYTES, "Use a part of it, and score the whole with `crosstone predict`.")
    )
    allowance = Allowance(path.stat().st_size, streaming)
    with open_bytes(path) as file, path.open("rb") as raw:
        magic = file.read(16)
        is_packed = raw.read(16) != magic
    if magic.startswith(_WORKBOOK):
        return workbook_tables(_whole(path), sheet, Allowance(allowance.packed))
    if magic.startswith(b"PAR1"):
        return [parquet_table(_whole(path) if is_packed else path, limit, advice, allowance)]
    text = None if magic.startswith(_FOREIGN) else text_file(pieces(path, limit, advice), path)
    if text is None or _MARKUP.match(head := text.head(1_000)):
        raise CrosstoneError(
            "it is a document, an image or an archive, not a table. "
            "Export the reviews as CSV, Excel, JSON, Parquet or plain text."
        )
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if _JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        return [json_table(text, allowance)]
    return [delimited_table(text, allowance, is_plain=suffix in (".txt", ".text", ".md"))]


def _whole(path: Path) -> bytes:
    return b"".join(pieces(path, MAX_DOCUMENT_BYTES, "Save the reviews as CSV."))
