"""The reviews that the page carries for its list, within a fixed number of bytes."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.report.privacy import mask_columns

MOST_LISTED = 100_000
MOST_BYTES = 13_000_000
_LONGEST_TEXT = 8_000
_LONGEST_QUOTE = 400
_MOST_OPINIONS = 60
_PLAIN_BYTES = 3_000_000
# What a phone's browser can unpack and search without stalling.
_UNPACKED_BYTES = 80_000_000
_PREPARED = 10_000
_BATCH = 250


@dataclass(frozen=True)
class Listing:
    """One JSON object a line, safe inside a script element; if `packed`, deflated in base 64."""

    data: str
    packed: bool
    size: int


def shown_reviews(records: pl.Series, evidence: Evidence) -> pl.DataFrame:
    """These records in this order, masked, with `title` and `text` in the reviewer's own words."""
    table = evidence.reviews[records - 1].with_columns(pl.col("record").cast(pl.Int64))
    parts = ["body", "Liked: " + pl.col("liked"), "Disliked: " + pl.col("disliked")]
    words = pl.concat_str(parts, separator="\n", ignore_nulls=True)
    tops = {reading.name: float(reading.scale[1]) for reading in evidence.readings if reading.scale}
    top = pl.col("file").replace_strict(tops, default=None, return_dtype=pl.Float64)
    return mask_columns(table.with_columns(text=words, top=top), evidence, "title", "text")


def list_reviews(evidence: Evidence, findings: Findings) -> Listing:
    """As many reviews as fit. They are taken in a shuffled order, so that any part is fair."""
    deflater = zlib.compressobj(level=4)
    plain, packed = bytearray(), bytearray()
    size = unpacked = 0
    for lines in _batches(evidence, findings):
        # A copy goes ahead, so that a batch which doesn't fit leaves the stream as it was.
        ahead = deflater.copy()
        piece = ahead.compress(lines) + ahead.flush(zlib.Z_SYNC_FLUSH)
        if 4 * (len(packed) + len(piece)) / 3 > MOST_BYTES or unpacked > _UNPACKED_BYTES:
            break
        deflater, size, unpacked = ahead, size + lines.count(b"\n"), unpacked + len(lines)
        packed += piece
        if unpacked <= _PLAIN_BYTES:
            plain += lines
    if unpacked <= _PLAIN_BYTES:
        return Listing(plain.decode(), packed=False, size=size)
    return Listing(base64.b64encode(packed + deflater.flush()).decode(), packed=True, size=size)


def _batches(evidence: Evidence, findings: Findings) -> Iterator[bytes]:
    records = findings.tally.reviews["record"]
    order = records.gather(np.random.default_rng(0).permutation(len(records))[:MOST_LISTED])
    for start in range(0, len(order), _PREPARED):
        table = _entries(order.slice(start, _PREPARED), evidence, findings)
        for batch in table.iter_slices(_BATCH):
            # No "<" is left to end the script element or to open a comment in it.
            yield batch.write_ndjson().replace("<", "\\u003c").encode()


def _entries(records: pl.Series, evidence: Evidence, findings: Findings) -> pl.DataFrame:
    """Keys are single letters, which page.js spells out."""
    opinions = findings.tally.opinions.select("record", "aspect", "sentiment", "quote")
    opinions = opinions.filter(pl.col("record").is_in(records.implode()))
    opinions = opinions.drop_nulls("aspect").unique(maintain_order=True)
    said = (
        mask_columns(opinions, evidence, "quote")
        .group_by("record")
        .agg(o=pl.concat_list("aspect", "sentiment", pl.col("quote").str.head(_LONGEST_QUOTE)))
    )
    text = pl.col("text")
    return (
        shown_reviews(records, evidence)
        .join(said, on="record", how="left", maintain_order="left")
        .select(
            n="record",
            h=pl.col("title").str.head(_LONGEST_QUOTE),
            t=pl.when(text.str.len_chars() > _LONGEST_TEXT)
            .then(text.str.head(_LONGEST_TEXT) + " [… cut here]")
            .otherwise(text),
            d="date",
            r="rating",
            m="top",
            g="group",
            p="place",
            s="sentiment",
            x=pl.col("record").is_in(findings.disagreements["record"].implode()).cast(pl.Int8),
            o=pl.col("o").list.head(_MOST_OPINIONS),
        )
    )
