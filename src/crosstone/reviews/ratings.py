"""A column of ratings: their values, their scale and what each says."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import as_values
from crosstone.reviews.scales import (
    Rating,
    Scale,
    infer_scale,
    parse_rating,
    scale_up_to,
    sentiment_of,
)
from crosstone.reviews.vocabulary import words_of

_HEADER_RANGE = re.compile(
    r"(?<![\d.])([01]) ?(?:-|\u2013|_|to|à|bis|a) ?(4|5|6|7|10|20|100)(?!\d)"
)
_HEADER_TOP = re.compile(r"(?:/|out[ _]of|sur|von)[ _]?(5|6|7|10|20|50|100)(?!\d)")


class Ratings(NamedTuple):
    """Values on the scale, each as a sentiment, and how many cells were no rating on it."""

    values: pl.Series
    stars: pl.Series
    scale: Scale
    unread: int
    is_nps: bool


def parse_ratings(column: pl.Series, header: str, scale: Scale | None = None) -> Ratings:
    """Read a column of ratings. `header` may state the scale, as "Rating (/50)" does."""
    written = as_values(column)
    counts = dict(written.drop_nulls().rename("cell").value_counts().iter_rows())
    parsed = {cell: rating for cell in counts if (rating := parse_rating(cell))}
    if not parsed:
        example = f', such as "{min(counts)[:40]}",' if counts else ""
        raise CrosstoneError(
            f'the cells of "{column.name}"{example} are not ratings. Name another column with '
            "--rating, or pass --rating none."
        )
    tally: Counter[Rating] = Counter()
    for cell, rating in parsed.items():
        tally[rating] += counts[cell]
    is_nps = "nps" in words_of(header) or ("likely" in header.lower() and "recommend" in header)
    if scale is None:
        scale = _stated_scale(header, tally, is_nps) or infer_scale(tally)
    else:
        _check_scale(scale, tally, column.name)
    values = {cell: _on_scale(rating, scale) for cell, rating in parsed.items()}
    values = {cell: value for cell, value in values.items() if scale[0] <= value <= scale[1]}
    verdict = _net_promoter if is_nps and scale == (0, 10) else sentiment_of
    stars = {cell: verdict(value, scale) for cell, value in values.items()}
    return Ratings(
        written.replace_strict(values, default=None, return_dtype=pl.Float64),
        written.replace_strict(stars, default=None, return_dtype=pl.String),
        scale,
        unread=sum(count for cell, count in counts.items() if cell not in values),
        is_nps=verdict is _net_promoter,
    )


def _stated_scale(header: str, tally: Counter[Rating], is_nps: bool) -> Scale | None:
    values = {rating.value for rating in tally}
    if match := _HEADER_RANGE.search(header.lower()):
        return (int(match[1]), int(match[2]))
    if match := _HEADER_TOP.search(header.lower()):
        return scale_up_to(int(match[1]), values)
    return (0, 10) if is_nps and 1 < max(values) <= 10 else None


def _check_scale(scale: Scale, tally: Counter[Rating], column: str) -> None:
    low, high = scale
    if not low < high:
        raise CrosstoneError("--scale goes from the lowest rating to the highest, as in 1-5.")
    off = [rating for rating in tally if not low <= _on_scale(rating, scale) <= high]
    if sum(tally[rating] for rating in off) > 0.2 * tally.total():
        raise CrosstoneError(
            f'"{column}" has many ratings outside --scale {low:g}-{high:g}, such as '
            f"{max(rating.value for rating in off):g}. Correct --scale or --rating."
        )


def _on_scale(rating: Rating, scale: Scale) -> float:
    """Where "4/5" and "8/10" share a column, both mean the same."""
    if rating.out_of in (None, scale[1]):
        return rating.value
    return rating.value * scale[1] / (rating.out_of or 1)


def _net_promoter(value: float, _: Scale) -> str:
    return "positive" if value >= 9 else "neutral" if value >= 7 else "negative"
