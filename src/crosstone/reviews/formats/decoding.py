"""A file's bytes, gzipped or not, as text. Every byte is decoded, or the reading stops."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, cast

from crosstone.errors import CrosstoneError
from crosstone.reviews.limits import MAX_RECORD_BYTES, MB, Allowance

_PIECE = 1 << 20
_EVIDENCE = 200_000
# What exports are saved in. Each rarer candidate would win on some short Windows file.
_CANDIDATES = (
    "utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 "
    "cp874 cp850 cp852 cp866 iso8859-2 iso8859-5 iso8859-7 koi8-r mac-roman mac-cyrillic "
    "cp932 euc-jp gb18030 big5 cp949"
)
_UNDECODED = re.compile("[\udc80-\udcff]")
# A short Russian or Chinese word can be valid UTF-8 by chance, but hardly with any of these.
_SURELY_UTF8 = re.compile(
    r"^\ufeff|[ a-z][\xa0-\u017f\u2000-\u27bf]|[\xc0-\u017f][a-z]{2}|[\U0001f000-\U0001faff]"
    r"|(?:([^\0-~])(?!\1)){8}"
)


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, unpacking it if its content is gzip, whatever its name."""
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    return cast("IO[bytes]", gzip.open(path)) if is_gzip else path.open("rb")


def pieces(path: Path, allowance: Allowance) -> Iterator[bytes]:
    """A file's unpacked bytes, within the limits on size and decompression."""
    allowance.check_bytes(allowance.packed)
    with open_bytes(path) as file:
        while piece := file.read(_PIECE):
            allowance.check_bytes(file.tell())
            yield piece


@dataclass(frozen=True)
class TextFile:
    """A text file whose size has been checked."""

    path: Path
    allowance: Allowance
    size: int
    line_ends: int
    encoding: str = "utf-8"
    errors: str = "surrogateescape"  # so that a byte that isn't decoded can be found

    def open(self) -> IO[str]:
        """Open the text with its line ends as they are."""
        return io.TextIOWrapper(open_bytes(self.path), self.encoding, self.errors, newline="")

    def head(self, chars: int) -> str:
        """The start of the text."""
        with self.open() as file:
            return file.read(chars).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """Each line with its end, never holding more of one than a record may have."""
        with self.open() as file:
            while line := file.readline(MAX_RECORD_BYTES):
                if len(line) == MAX_RECORD_BYTES:
                    raise CrosstoneError(
                        f"a line is longer than the limit of {MAX_RECORD_BYTES // MB} MB. "
                        "Give each review a line of its own."
                    )
                yield line.removeprefix("\ufeff")


def text_file(path: Path, allowance: Allowance, encoding: str | None = None) -> TextFile:
    """Read as UTF-8 if that decodes the whole file, and otherwise in one code page.

    A file that mixes the two needs `encoding`, since a few stray bytes can't name their own.
    """
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise CrosstoneError(f"--encoding {encoding} is unknown. Give one like cp1252.") from None
    size = line_ends = 0
    start, is_ascii = b"", True
    for piece in pieces(path, allowance):
        start = start or piece[:_EVIDENCE]
        is_ascii = is_ascii and piece.isascii()
        size += len(piece)
        line_ends += piece.count(b"\n") or piece.count(b"\r")
    file = TextFile(path, allowance, size, line_ends)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or start.count(0) > len(start) // 50 + 2:
        return _checked(file, encoding or _detect(start))
    evidence, has_utf8 = b"", False
    for _, line in () if is_ascii else _accented(file):
        if not _UNDECODED.search(line):
            has_utf8 = has_utf8 or bool(_SURELY_UTF8.search(line))
        elif len(evidence) < _EVIDENCE:
            evidence += line.encode(file.encoding, file.errors)
    if has_utf8 and evidence:
        return _checked(file, "utf-8", strays=encoding)
    if has_utf8 or not (evidence or encoding):
        return file
    return _checked(file, encoding or _detect(evidence))


def _detect(evidence: bytes) -> str:
    import chardet

    found = chardet.detect(evidence, include_encodings=_CANDIDATES.split(), compat_names=False)
    if found["encoding"] is None:
        raise CrosstoneError(
            "it is not CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text. "
            "Export the reviews in one of these formats."
        )
    return found["encoding"]


def _accented(file: TextFile) -> Iterator[tuple[int, str]]:
    """The numbered lines that aren't plain ASCII. A very long one comes in parts."""
    number = 1
    with file.open() as text:
        while line := text.readline(_PIECE):
            if not line.isascii():
                yield number, line
            number += line[-1] in "\r\n"


def _checked(file: TextFile, encoding: str, strays: str | None = None) -> TextFile:
    """The file in this encoding, with its other bytes in `strays`, if that leaves none over."""

    def decode(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        stray = error.object[error.start : error.end]
        return stray.decode(strays, "surrogateescape") if strays else "\udcff", error.end

    codecs.register_error(f"crosstone.{strays}", decode)
    file = replace(file, encoding=encoding, errors=f"crosstone.{strays}")
    for number, line in _accented(file):
        if _UNDECODED.search(line):
            raise CrosstoneError(
                f"line {number:,} is not written in {encoding}. Mend it, or name its encoding, "
                "as in --encoding cp1252."
            )
    return file
