"""The place or product that each review is about."""

import re
from urllib.parse import unquote_plus

import polars as pl

from crosstone.reviews.cells import as_values
from crosstone.reviews.labels import usual_spellings

# Two ids may differ only in their letter case, as links and video ids do.
_CODE = r"^\S*[\d/]\S*$"
_MAP_LINK = re.compile(r"/maps/place/([^/?]+)")


def group_names(column: pl.Series) -> pl.Series:
    """One name a group, however it is typed. A link to a map gives the name of its place."""
    cells = as_values(column).rename("cell")
    distinct = cells.drop_nulls().value_counts()
    typed = distinct.filter(~pl.col("cell").str.contains(_CODE))
    names = usual_spellings(dict(typed.iter_rows()))
    links = distinct["cell"].filter(distinct["cell"].str.contains(_MAP_LINK.pattern))
    places = {link: unquote_plus(_MAP_LINK.findall(link)[0]) for link in links}
    if len(set(places.values())) == len(places):
        names |= places
    return cells.replace(names)
