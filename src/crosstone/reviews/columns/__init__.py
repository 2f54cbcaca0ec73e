"""Finding each column's role from its header and its cells."""

from crosstone.reviews.columns.identifying import find_author, find_identifying
from crosstone.reviews.columns.profile import Column, listed, named, profile
from crosstone.reviews.columns.roles import (
    find_dates,
    find_group,
    find_label,
    find_rating,
    find_version,
)
from crosstone.reviews.columns.text import TextColumns, find_text
from crosstone.reviews.columns.voices import is_reply

__all__ = [
    "Column",
    "TextColumns",
    "find_author",
    "find_dates",
    "find_group",
    "find_identifying",
    "find_label",
    "find_rating",
    "find_text",
    "find_version",
    "is_reply",
    "listed",
    "named",
    "profile",
]
