"""A quick guess at how many records a file has."""

import gzip
import zlib
from pathlib import Path

import polars as pl

_SAMPLE_BYTES = 4_000_000


def estimate_file_records(path: Path) -> int | None:
    """Scale up the count in the file's start. None for workbooks and JSON documents."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            magic = file.read(4)
            file.seek(0)
            if magic == b"PAR1":
                return int(pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())
            is_gzip = magic.startswith(b"\x1f\x8b")
            head = (gzip.GzipFile(fileobj=file) if is_gzip else file).read(_SAMPLE_BYTES)
            share_read = file.tell() / max(path.stat().st_size, 1)
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError):
        return None
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start or start.startswith((b"PK", b"\xd0\xcf", b"PAR1", b"[", b"{\n", b"{\r")):
        return None
    if start.startswith(b"{"):
        return round(len(start.splitlines()) / share_read)
    unquoted = b"_".join(start.split(b'"')[::2])
    header = 0 if ".txt" in path.name.lower() else 1
    return max(round(sum(map(bool, unquoted.splitlines())) / share_read) - header, 1)
