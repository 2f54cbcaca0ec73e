"""A quick guess at how many records a source has."""

import gzip
import zlib
from collections.abc import Sized

import polars as pl

from crosstone.reviews.formats import as_path
from crosstone.reviews.reading import ReviewSource

_SAMPLE_BYTES = 1_000_000


def estimate_records(source: ReviewSource) -> int | None:
    """Scale up the count in a file's start, for a progress bar. None where that isn't cheap."""
    if not (path := as_path(source)):
        return len(source) if isinstance(source, Sized) else None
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
