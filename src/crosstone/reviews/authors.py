"""Telling a review that an export repeats from two people who wrote the same."""

import polars as pl

from crosstone.reviews.cells import as_values

_STAND_IN = (
    r"(?i)^(?:an? |un )?(?:(?:amazon|kindle|google|flipkart|tripadvisor|etsy|verified|local) )?"
    r"(?:anon|anonym\w*|anónimo|unknown|hidden|deleted|\[deleted\]|customer|user|guest|buyer"
    r"|shopper|reviewer|member|travell?er|client|cliente|kunde|utilisateur|usuario|pengguna)"
    r"(?: (?:user|customer|reviewer|(?:de |d')?(?:amazon|google)))?$"
)


def author_keys(cells: pl.Series) -> pl.Series:
    """Who wrote each record. Null where unknown, or a stand-in such as "Amazon Customer"."""
    return without_stand_ins(as_values(cells))


def without_stand_ins(names: pl.Series) -> pl.Series:
    """Null where a cell only stands in for a name."""
    return names.set(names.str.contains(_STAND_IN).fill_null(False), None)
