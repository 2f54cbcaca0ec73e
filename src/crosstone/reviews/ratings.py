"""A column of ratings: their values, their scale and what each says."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import as_values
from crosstone.reviews.questions import asks_to_recommend
from crosstone.reviews.scales import (
    ENOUGH_RATINGS,
    Rating,
    Scale,
    infer_scale,
    parse_rating,
    scale_up_to,
    sentiment_of,
    usual_range,
)

_HEADER_RANGE = re.compile(
    r"(?<![\d.])(?P<low>[01]) ?(?:-|\u2013|_|to|à|bis|a) ?(?P<top>4|5|6|7|10|20|100)(?!\d)"
)
_HEADER_TOP = re.compile(r"(?:/|out[ _]of|sur|von)[ _]?(?P<top>5|6|7|10|20|50|100)(?!\d)")


class Ratings(NamedTuple):
    """Values on the scale, each as a sentiment, and a note if some cells were no rating on it."""

    values: pl.Series
    stars: pl.Series
    scale: Scale
    notes: list[str]
    is_nps: bool


def parse_ratings(column: pl.Series, header: str, scale: Scale | None = None) -> Ratings:
    """Read a column of ratings. `header` may state the scale, as "Rating (/50)" does.

    A `scale` goes from worst to best. One that runs downwards is turned round.
    """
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
    is_reversed = scale is not None and scale[0] > scale[1]
    if scale is None:
        scale = _scale(header, tally)
    else:
        scale = (min(scale), max(scale))
        _check_scale(scale, tally, column.name)
    values = {cell: _on_scale(rating, scale) for cell, rating in parsed.items()}
    values = {
        cell: sum(scale) - value if is_reversed else value
        for cell, value in values.items()
        if scale[0] <= value <= scale[1]
    }
    is_nps = scale == (0, 10) and asks_to_recommend(header)
    verdict = _net_promoter if is_nps else sentiment_of
    stars = {cell: verdict(value, scale) for cell, value in values.items()}
    unread = sum(count for cell, count in counts.items() if cell not in values)
    note = (
        f'{unread:,} cell(s) of "{column.name}" are not ratings from {scale[0]:g} to {scale[1]:g}, '
        "and count as unrated."
    )
    return Ratings(
        written.replace_strict(values, default=None, return_dtype=pl.Float64),
        written.replace_strict(stars, default=None, return_dtype=pl.String),
        scale,
        notes=[note] if unread else [],
        is_nps=is_nps,
    )


def _scale(header: str, tally: Counter[Rating]) -> Scale:
    """What the header states or implies, as long as the values agree with it."""
    stated = _HEADER_RANGE.search(header.lower()) or _HEADER_TOP.search(header.lower())
    high = usual_range(tally)[1]
    top = int(stated["top"]) if stated else 10 if asks_to_recommend(header) and high > 1 else 0
    is_sure = tally.total() >= ENOUGH_RATINGS
    if top and high <= top and not (is_sure and (2 * high <= top or (high == 7 and not stated))):
        if not stated or stated.groupdict().get("low") == "0":
            return (0, top)
        scale = scale_up_to(top, tally)
    else:
        scale = infer_scale(tally)
    rated = Counter({rating: count for rating, count in tally.items() if rating.value})
    zeros = tally.total() - rated.total()
    low_marks = sum(count for rating, count in rated.items() if rating.value < 5)
    # No site offers zero stars. On a longer scale, zeros that dwarf the low marks are gaps too.
    is_unrated = scale == (0, 5) or (scale[1] >= 10 and zeros >= max(5, 2 * low_marks))
    return scale_up_to(scale[1], rated) if is_unrated else scale


def _check_scale(scale: Scale, tally: Counter[Rating], column: str) -> None:
    low, high = scale
    if low == high:
        raise CrosstoneError("--scale goes from the worst rating to the best, as in 1-5.")
    off = [
        rating for rating in tally if rating.value and not low <= _on_scale(rating, scale) <= high
    ]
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
