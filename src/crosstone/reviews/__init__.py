"""From a file or a frame to reviews: their text, rating, date, group and label."""

from crosstone.reviews.answers import is_empty_answer
from crosstone.reviews.authors import author_keys
from crosstone.reviews.cleaning import clean_texts
from crosstone.reviews.formats.estimate import estimate_records
from crosstone.reviews.labelled import read_labelled
from crosstone.reviews.labels import SENTIMENTS, canonical_labels
from crosstone.reviews.limits import MAX_REVIEW_CHARS
from crosstone.reviews.read import read_in_parts, read_reviews
from crosstone.reviews.reading import Labelled, Overrides, Reading, Reviews, ReviewSource
from crosstone.reviews.stream import stream_reviews
from crosstone.reviews.writing import TABLE_SUFFIXES, csv_bytes, join_columns, write_table

__all__ = [
    "MAX_REVIEW_CHARS",
    "SENTIMENTS",
    "TABLE_SUFFIXES",
    "Labelled",
    "Overrides",
    "Reading",
    "ReviewSource",
    "Reviews",
    "author_keys",
    "canonical_labels",
    "clean_texts",
    "csv_bytes",
    "estimate_records",
    "is_empty_answer",
    "join_columns",
    "read_in_parts",
    "read_labelled",
    "read_reviews",
    "stream_reviews",
    "write_table",
]
