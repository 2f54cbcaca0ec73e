"""From a file or a frame to reviews: their text, rating, date, group and label."""

from crosstone.reviews.cleaning import clean_texts
from crosstone.reviews.labels import SENTIMENTS, canonical_labels
from crosstone.reviews.limits import MAX_REVIEW_CHARS
from crosstone.reviews.reading import Labelled, Overrides, Reading, Reviews
from crosstone.reviews.writing import csv_bytes, join_columns, write_table

__all__ = [
    "MAX_REVIEW_CHARS",
    "SENTIMENTS",
    "Labelled",
    "Overrides",
    "Reading",
    "Reviews",
    "canonical_labels",
    "clean_texts",
    "csv_bytes",
    "join_columns",
    "write_table",
]
