"""Finding each column's role from its cells, its header and the other columns."""

from crosstone.reviews.columns.profile import Column, listed, profile
from crosstone.reviews.columns.text import TextColumns, find_text

__all__ = ["Column", "TextColumns", "find_text", "listed", "profile"]
