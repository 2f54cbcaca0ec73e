"""From a path, a frame or a list to tables of records. A file's content decides its format."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.formats.decoding import open_bytes, pieces, text_file
from crosstone.reviews.formats.delimited import delimited_table
from crosstone.reviews.formats.documents import json_table
from crosstone.reviews.formats.frames import frame_table
from crosstone.reviews.formats.grid import rows_table
from crosstone.reviews.formats.headers import Row
from crosstone.reviews.formats.parquet import parquet_blocks
from crosstone.reviews.formats.printed import with_objects_opened
from crosstone.reviews.formats.table import Table
from crosstone.reviews.formats.workbook import workbook_tables
from crosstone.reviews.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS, Allowance, check_size
from crosstone.reviews.reading import Overrides, ReviewSource

__all__ = ["Table", "as_path", "open_tables"]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b"SQLite format", b"\xfd7zXZ", b"BZh9")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([{\["]|\]\s*$))')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.I)


def as_path(source: object) -> Path | None:
    """The file that a source names, or None for data in memory."""
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def open_tables(source: ReviewSource, overrides: Overrides, *, streaming: bool) -> list[Table]:
    """Open a source. Only a workbook gives more than one table."""
    if not 0 <= (overrides.header_row or 0) <= MAX_SHEET_CELLS:
        raise CrosstoneError(f"--header-row {overrides.header_row} names no row. The first is 1.")
    path = as_path(source)
    if path and not path.is_file():
        raise CrosstoneError(
            f"{path} is not a regular file. Name a saved export."
            if path.exists()
            else f"there is no such file as {path}. Check the name and the folder."
        )
    room = Allowance(path.stat().st_size, streaming) if path else None
    tables = _file_tables(path, overrides, room) if path and room else [frame_table(source)]
    if overrides.header_row is not None:
        tables = [t if t.is_grid else rows_table(_rows(t), overrides.header_row) for t in tables]
    return [replace(table, blocks=with_objects_opened(table.blocks, room)) for table in tables]


def _file_tables(path: Path, overrides: Overrides, allowance: Allowance) -> list[Table]:
    with open_bytes(path) as file, path.open("rb") as raw:
        magic = file.read(16)
        is_packed = raw.read(16) != magic
    if magic.startswith(_WORKBOOK):
        return workbook_tables(_whole(path, allowance), overrides, Allowance(allowance.packed))
    if magic.startswith(b"PAR1"):
        return [Table(parquet_blocks(_whole(path, allowance) if is_packed else path, allowance))]
    text = None if magic.startswith(_FOREIGN) else text_file(path, allowance, overrides.encoding)
    if text is None or _MARKUP.match(head := text.head(1_000)):
        raise CrosstoneError(
            "it is a document, an image or an archive, not a table. "
            "Export the reviews as CSV, Excel, JSON, Parquet or plain text."
        )
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if _JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        table = json_table(text, overrides.header_row)
    else:
        is_plain = suffix in (".txt", ".text", ".md")
        table = delimited_table(text, overrides.header_row, is_plain=is_plain)
    if not (overrides.encoding or text.encoding.startswith("utf")):
        table.notes.append(f"Read as {text.encoding}. If accents look wrong, pass --encoding.")
    return [table]


def _whole(path: Path, allowance: Allowance) -> bytes:
    content = io.BytesIO()
    for piece in pieces(path, allowance):
        content.write(piece)
        check_size(max(allowance.packed, content.tell()), MAX_DOCUMENT_BYTES, "Save it as CSV.")
    return content.getvalue()


def _rows(table: Table) -> Iterator[Row]:
    """A table whose columns have names of their own, with those names as its first row."""
    for number, block in enumerate(table.blocks):
        yield from () if number else [block.columns]
        yield from block.cast(pl.String).fill_null("").iter_rows()
