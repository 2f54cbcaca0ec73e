"""A file's bytes, gzipped or not, as text."""

import codecs
import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from crosstone.errors import CrosstoneError
from crosstone.reviews.limits import MAX_RECORD_BYTES, MB, check_expansion, check_size

_PIECE = 1 << 20
_EVIDENCE = 100_000


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, unpacking it if its content is gzip, whatever its name."""
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    return cast("IO[bytes]", gzip.open(path)) if is_gzip else path.open("rb")


def pieces(path: Path, limit: int, advice: str) -> Iterator[bytes]:
    """A file's unpacked bytes, within the limits on size and decompression."""
    packed, unpacked = path.stat().st_size, 0
    check_size(packed, limit, advice)
    with open_bytes(path) as file:
        while piece := file.read(_PIECE):
            unpacked += len(piece)
            check_expansion(packed, unpacked)
            check_size(unpacked, limit, advice)
            yield piece


@dataclass(frozen=True)
class TextFile:
    """A text file whose size has been checked and whose encoding is known."""

    path: Path
    encoding: str
    size: int
    line_ends: int

    def open(self) -> IO[str]:
        """Open the text with its line ends as they are."""
        return io.TextIOWrapper(open_bytes(self.path), self.encoding, "replace", newline="")

    def head(self, chars: int) -> str:
        """The start of the text."""
        with self.open() as file:
            return file.read(chars)

    def count(self, *marks: bytes) -> list[int]:
        """How often each of these single bytes occurs."""
        counts = [0] * len(marks)
        with open_bytes(self.path) as file:
            while piece := file.read(_PIECE):
                counts = [n + piece.count(mark) for n, mark in zip(counts, marks, strict=True)]
        return counts

    def lines(self) -> Iterator[str]:
        """Each line with its end, never holding more of one than a record may have."""
        with self.open() as file:
            while line := file.readline(MAX_RECORD_BYTES):
                if len(line) == MAX_RECORD_BYTES:
                    raise CrosstoneError(
                        f"a line is longer than the limit of {MAX_RECORD_BYTES // MB} MB. "
                        "Give each review a line of its own."
                    )
                yield line


def text_file(content: Iterator[bytes], path: Path) -> TextFile:
    """Find the encoding from the whole file, since its first accent may be on the last line."""
    utf8 = codecs.getincrementaldecoder("utf-8")("replace")
    size = line_ends = accents = faults = 0
    start = evidence = b""
    for piece in content:
        start = start or piece[:_EVIDENCE]
        size += len(piece)
        line_ends += piece.count(b"\n") or piece.count(b"\r")
        if piece.isascii() or len(evidence) >= _EVIDENCE:
            continue
        text = utf8.decode(piece)
        broken = text.count("\ufffd") - piece.count("\ufffd".encode())
        accents += len(text) - len(text.encode("ascii", "ignore")) - broken
        if broken > 0:
            faults += broken
            evidence += b"".join(line for line in piece.splitlines(True) if not line.isascii())
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or (
        start.count(0) > len(start) // 50 + 2
    ):
        evidence = start
    elif faults <= accents or start.startswith(codecs.BOM_UTF8):
        return TextFile(path, "utf-8-sig", size, line_ends)
    return TextFile(
        path, _detect(evidence[:_EVIDENCE] if size > _EVIDENCE else start), size, line_ends
    )


def _detect(evidence: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    encoding = chardet.detect(evidence, encoding_era=era, prefer_superset=True)["encoding"]
    if encoding is None:
        raise CrosstoneError(
            "it is not CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text. "
            "Export the reviews in one of these formats."
        )
    return encoding
