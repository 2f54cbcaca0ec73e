"""What a workbook would take to load, found without loading it.

A sheet is loaded as a full rectangle with every repeat written out, so one far-off cell or one
much-used text could ask for 500 GB.
"""

import io
import re
import struct
import zipfile
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO

from crosstone.errors import CrosstoneError
from crosstone.reviews.limits import (
    FREE_SHEET_CELLS,
    FREE_VALUES,
    MAX_LOADED_BYTES,
    MAX_SHEET_CELLS,
    MAX_SPARSENESS,
    Allowance,
    check_expansion,
    check_size,
)

_PIECE, _OVERLAP = 1 << 20, 2_000
_ATTRIBUTES = rb"(\s[^<>]{0,1500})?>"
_XLSX_TAG = re.compile(rb"<(?:\w+:)?(row|c|si)/?%b(?:\s*<(?:\w+:)?v>(\d{1,9})<)?" % _ATTRIBUTES)
_XLSX_PLACE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{0,7})(\d{1,10})""")
_ODS_TAG = re.compile(
    rb"<(?:table:(table|table-row|(?:covered-)?table-cell)|text:(s))" + _ATTRIBUTES
)
_ODS_REPEAT = re.compile(rb"""(?:-repeated|text:c)\s*=\s*["'](\d{1,20})""")
# The binary formats state each sheet's first and last row and column in one record.
_XLS_SIZE = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\0\0", re.S)
_XLSB_SIZE = re.compile(rb"\x94\x01\x10(.{16})", re.S)
_BYTES_PER_BINARY_CELL = 10
_SAVE_AS_CSV = "Save the sheet as CSV."


@dataclass
class _Sheet:
    rows: int = 0
    columns: int = 0
    filled: int = 0
    text_bytes: int = 0


def check_workbook(content: bytes, allowance: Allowance) -> None:
    """Refuse a workbook whose sheets would take far more memory than its cells need."""
    sheets = list(_sheets(content, allowance))
    filled = sum(sheet.filled for sheet in sheets)
    spanned = sum(sheet.rows * sheet.columns for sheet in sheets)
    largest = max(sheets, key=lambda sheet: sheet.rows * sheet.columns, default=_Sheet())
    span = f"a sheet spans {largest.rows:,} rows and {largest.columns:,} columns"
    advice = "Delete any stray cell far from the table, or save the table as CSV."
    if largest.rows * largest.columns > MAX_SHEET_CELLS:
        raise CrosstoneError(f"{span}, over the limit of {MAX_SHEET_CELLS:,} cells. {advice}")
    if spanned > max(FREE_SHEET_CELLS, MAX_SPARSENESS * filled):
        raise CrosstoneError(
            f"{span}, and fewer than the limit of 1 in {MAX_SPARSENESS} cells are filled. {advice}"
        )
    allowance.check_values(filled)
    text_bytes = sum(sheet.text_bytes for sheet in sheets)
    # Loading holds several copies of each text.
    check_expansion(allowance.packed, 4 * text_bytes)
    check_size(text_bytes, MAX_LOADED_BYTES, _SAVE_AS_CSV)


def _sheets(content: bytes, allowance: Allowance) -> Iterator[_Sheet]:
    if not content.startswith(b"PK"):
        sizes = [struct.unpack("<IIHH", size) for size in _XLS_SIZE.findall(content)]
        filled = min(len(content) // _BYTES_PER_BINARY_CELL, FREE_VALUES) // max(len(sizes), 1)
        yield from (_Sheet(rows, columns, filled) for _, rows, _, columns in sizes)
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(allowance.packed, unpacked)
        check_size(unpacked, MAX_LOADED_BYTES, _SAVE_AS_CSV)
        shared = array("q")
        for member in sorted(archive.infolist(), key=lambda m: "shared" not in m.filename.lower()):
            with archive.open(member) as file:
                if member.filename == "content.xml":
                    yield from _ods_sheets(file, allowance)
                elif not member.filename.endswith(".bin"):
                    yield _xlsx_sheet(file, member.file_size, shared, allowance)
                elif "sheets/" in member.filename and (size := _XLSB_SIZE.search(file.read(999))):
                    _, row, _, column = struct.unpack("<4I", size[1])
                    filled = min(member.file_size // _BYTES_PER_BINARY_CELL, allowance.packed)
                    yield _Sheet(row + 1, column + 1, filled)


def _xlsx_sheet(file: IO[bytes], size: int, shared: "array[int]", allowance: Allowance) -> _Sheet:
    """`shared` takes the place of each shared text in its part, and then that part's size."""
    sheet, row, column, known = _Sheet(), 0, 0, len(shared)
    for at, tag in _tags(file, _XLSX_TAG, allowance):
        name, attributes, number = tag.groups(b"")
        place = _XLSX_PLACE.search(attributes)
        if name == b"si":
            shared.append(at)
        elif name == b"row":
            row, column = int(place[2]) if place else row + 1, 0
        else:
            column = _column_number(place[1].upper()) if place else column + 1
            # A cell that only carries a style closes at once.
            if not tag[0].endswith(b"/>"):
                sheet.rows = max(sheet.rows, int(place[2]) if place else row)
                sheet.columns = max(sheet.columns, column)
                sheet.filled += 1
            if number and int(number) + 1 < known and re.search(rb"""t=["']s["']""", attributes):
                sheet.text_bytes += shared[int(number) + 1] - shared[int(number)]
    if len(shared) > known:
        shared.append(size)
    return sheet


def _ods_sheets(file: IO[bytes], allowance: Allowance) -> Iterator[_Sheet]:
    sheet = _Sheet()
    row = column = rows = copies = last = 0
    for at, tag in _tags(file, _ODS_TAG, allowance):
        name, _, attributes = tag.groups(b"")
        repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
        sheet.text_bytes += copies * (at - last)
        last = at
        if not name:  # a run of spaces
            sheet.text_bytes += max(copies, 1) * repeat
            continue
        copies = 0
        if name == b"table":
            yield sheet
            sheet, row = _Sheet(), 0
        elif name == b"table-row":
            row, rows, column = row + repeat, repeat, 0
        else:
            column += repeat
            if b"office:value-type" in attributes:
                copies, last = rows * repeat, at + len(tag[0]) * (b"string-value" not in attributes)
                sheet.rows, sheet.columns = row, max(sheet.columns, column)
                sheet.filled += copies
    sheet.text_bytes += copies * (file.tell() - last)
    yield sheet


def _tags(
    file: IO[bytes], pattern: re.Pattern[bytes], allowance: Allowance
) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each match with its place in the file. An XML parser would refuse what the loader accepts."""
    data, offset, count = b"", 0, 0
    while True:
        piece = file.read(_PIECE)
        data += piece
        settled = max(0, len(data) - _OVERLAP) if piece else len(data)
        tags = [tag for tag in pattern.finditer(data) if tag.start() < settled]
        count += len(tags)
        allowance.check_values(count)
        yield from ((offset + tag.start(), tag) for tag in tags)
        if not piece:
            return
        data, offset = data[settled:], offset + settled


@lru_cache(maxsize=4096)
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
