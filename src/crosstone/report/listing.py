"""The reviews that the page carries for its list, within a fixed number of bytes."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from crosstone.insights.findings import Evidence
from crosstone.report.privacy import mask_columns
from crosstone.report.story import Story

MOST_LISTED = 100_000
MOST_BYTES = 13_000_000
_LONGEST_TEXT = 8_000
_LONGEST_TITLE = 400
_SUBJECT = ["kind", "aspect", "theme", "question", "unthemed"]
_SHOWN = ("record", "file", "rating", "title", "body", "liked", "disliked", "answers")
_PLAIN_BYTES = 3_000_000
# What a phone's browser can unpack and search without stalling.
_UNPACKED_BYTES = 80_000_000
_PREPARED = 10_000
_BATCH = 250


@dataclass(frozen=True)
class Listing:
    """One JSON object a line, safe inside a script element; if `packed`, deflated in base 64.

    An opinion in it names what it is about by a position in `subjects`.
    """

    data: str
    packed: bool
    size: int
    subjects: list[dict[str, Any]]


def shown_reviews(records: pl.Series, evidence: Evidence) -> pl.DataFrame:
    """These records in this order, masked, with `title` and `text` in the reviewer's own words."""
    table = evidence.reviews.drop("text", "answers").gather(records - 1)
    parts = ["body", "Liked: " + pl.col("liked"), "Disliked: " + pl.col("disliked")]
    words = pl.concat_str(parts, separator="\n", ignore_nulls=True)
    table = table.with_columns(text=words, top=_best_rating(evidence))
    return mask_columns(table.drop("body", "liked", "disliked"), evidence, "title", "text")


def list_reviews(story: Story) -> Listing:
    """As many reviews as fit. They are taken in a shuffled order, so that any part is fair."""
    subjects = _subjects(story)
    deflater = zlib.compressobj(level=4)
    plain, packed = bytearray(), bytearray()
    size = unpacked = 0
    for lines in _batches(story, subjects):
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
        return Listing(plain.decode(), False, size, subjects.to_dicts())
    data = base64.b64encode(packed + deflater.flush()).decode()
    return Listing(data, True, size, subjects.to_dicts())


def _subjects(story: Story) -> pl.DataFrame:
    """What the opinions can be about."""
    about = story.findings.tally.opinions.select(*_SUBJECT)
    return about.reduce(lambda part: part.unique(maintain_order=True)).unique(maintain_order=True)


def _batches(story: Story, subjects: pl.DataFrame) -> Iterator[bytes]:
    reviews = story.findings.tally.reviews
    order = np.random.default_rng(0).permutation(reviews.height)[:MOST_LISTED]
    for part in reviews[order].iter_slices(_PREPARED):
        for batch in _entries(part, subjects, story).iter_slices(_BATCH):
            # No "<" is left to end the script element or to open a comment in it.
            yield batch.write_ndjson().replace("<", "\\u003c").encode()


def _entries(reviews: pl.DataFrame, subjects: pl.DataFrame, story: Story) -> pl.DataFrame:
    """Keys are single letters, which list.js spells out."""
    evidence, records = story.evidence, reviews["record"]
    chosen = evidence.reviews.select(*_SHOWN).gather(records - 1)
    opinions = (
        story.findings.tally.opinions_in(records)
        .join(subjects.with_row_index("subject"), _SUBJECT, nulls_equal=True, maintain_order="left")
        .select("record", "subject", "quote")
    )
    said = (
        mask_columns(opinions.unique(maintain_order=True), evidence, "quote")
        .group_by("record")
        .agg(o=pl.struct(s="subject", q=pl.col("quote").str.head(_LONGEST_TEXT)))
    )
    text = pl.col("text")
    cut = pl.when(text.str.len_chars() > _LONGEST_TEXT).then(pl.lit(" [… cut here]"))
    parts = (
        mask_columns(_parts(chosen), evidence, "text")
        .with_columns(text.str.head(_LONGEST_TEXT) + cut.fill_null(""))
        .group_by("record")
        .agg(t=pl.concat_list("label", "text"))
    )
    given = chosen.select("record", "title", "rating", top=_best_rating(evidence))
    given = mask_columns(given, evidence, "title").drop("record")
    disagreeing = story.findings.disagreements["record"].implode()
    return (
        reviews.drop("rating")
        .hstack(given)
        .join(parts, on="record", how="left", maintain_order="left")
        .join(said, on="record", how="left", maintain_order="left")
        .select(
            "t",
            "o",
            n="record",
            h=pl.col("title").str.head(_LONGEST_TITLE),
            d="date",
            r="rating",
            m="top",
            g="group",
            p="place",
            v="version",
            s="sentiment",
            x=pl.col("record").is_in(disagreeing).cast(pl.Int8),
        )
    )


def _parts(chosen: pl.DataFrame) -> pl.DataFrame:
    """Each review's texts in order, with a `label` where they answer a question."""
    answers = chosen.select("record", "answers").explode("answers").unnest("answers")
    asked = answers.drop_nulls("text").select("record", label="question", text="text")
    others = chosen.join(asked, "record", "anti")
    boxes = [
        others.select("record", label=pl.lit(label, pl.String), text=column).drop_nulls("text")
        for column, label in (("body", None), ("liked", "Liked"), ("disliked", "Disliked"))
    ]
    return pl.concat([asked, *boxes])


def _best_rating(evidence: Evidence) -> pl.Expr:
    tops = {reading.name: float(reading.scale[1]) for reading in evidence.readings if reading.scale}
    return pl.col("file").replace_strict(tops, default=None, return_dtype=pl.Float64)
