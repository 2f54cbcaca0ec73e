"""A column of ratings: their values, their scale and what each says."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews import scales
from crosstone.reviews.cells import as_values
from crosstone.reviews.questions import asks_to_recommend
from crosstone.reviews.scales import Numbers, Scale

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
    cells, counts = written.drop_nulls().rename("cell").value_counts()
    parsed = {
        row: rating for row, cell in enumerate(cells) if (rating := scales.parse_rating(cell))
    }
    if not parsed:
        example = f', such as "{min(cells)[:40]}",' if len(cells) else ""
        raise CrosstoneError(
            f'the cells of "{column.name}"{example} are not ratings. Name another column with '
            "--rating, or pass --rating none."
        )
    cells, times = cells.gather(list(parsed)), counts.to_numpy()[list(parsed)]
    numbers, out_of = np.array(list(parsed.values()), float).T
    notes = []
    # Only plain words, since "Very good" implies a longer scale.
    if set(numbers) == {2, 4} and all(map(scales.is_verdict, cells)) and max(scale or (0, 1)) == 1:
        numbers, out_of = (numbers > 3).astype(float), np.ones_like(out_of)
        bad, good = (min(cells.filter(numbers == side)) for side in (0, 1))
        notes.append(f'In "{column.name}", "{bad}" counts as 0 and "{good}" as 1.')
    worst, best = scale or _scale(header, numbers.repeat(times), out_of.repeat(times))
    if worst == best:
        raise CrosstoneError("--scale goes from the worst rating to the best, as in 1-5.")
    low, high = sorted((worst, best))
    # Where "4/5" and "8/10" share a column, both mean the same.
    values = np.where(np.isin(out_of, (0, high)), numbers, numbers * high / out_of.clip(1))
    fits = (low <= values) & (values <= high)
    if scale and times[~fits & (numbers != 0)].sum() > 0.2 * times.sum():
        raise CrosstoneError(
            f'"{column.name}" has many ratings outside --scale {low:g}-{high:g}, such as '
            f"{numbers[~fits & (numbers != 0)].max():g}. Correct --scale or --rating."
        )
    cells, values = cells.filter(fits), (values if worst < best else low + high - values)[fits]
    is_nps = (low, high) == (0, 10) and asks_to_recommend(header)
    verdict = _net_promoter if is_nps else scales.sentiment_of
    stars = [verdict(value, (low, high)) for value in values]
    unread = counts.sum() - times[fits].sum()
    where = f'{unread:,} cell{"s" * int(unread > 1)} of "{column.name}"'
    note = f"Found no rating from {low:g} to {high:g} in {where}"
    return Ratings(
        written.replace_strict(cells, values.tolist(), default=None, return_dtype=pl.Float64),
        written.replace_strict(cells, stars, default=None, return_dtype=pl.String),
        (low, high),
        notes=[*notes, f"{note}. Such rows count as unrated."] if unread else notes,
        is_nps=is_nps,
    )


def _scale(header: str, values: Numbers, out_of: Numbers) -> Scale:
    """What the header states or implies, as long as the values agree with it."""
    stated = _HEADER_RANGE.search(header.lower()) or _HEADER_TOP.search(header.lower())
    high = scales.usual_range(values)[1]
    top = int(stated["top"]) if stated else 10 if asks_to_recommend(header) and high > 1 else 0
    is_sure = len(values) >= scales.ENOUGH_RATINGS
    if top and high <= top and not (is_sure and (2 * high <= top or (high == 7 and not stated))):
        if not stated or stated.groupdict().get("low") == "0":
            return (0, top)
        scale = scales.scale_up_to(top, values)
    else:
        scale = scales.infer_scale(values, out_of)
    rated = values[values != 0]
    zeros, low_marks = len(values) - len(rated), int((rated < 5).sum())
    # No site offers zero stars. On a longer scale, zeros that dwarf the low marks are gaps too.
    is_unrated = scale == (0, 5) or (scale[1] >= 10 and zeros >= max(5, 2 * low_marks))
    return scales.scale_up_to(scale[1], rated) if is_unrated else scale


def _net_promoter(value: float, _: Scale) -> str:
    return "positive" if value >= 9 else "neutral" if value >= 7 else "negative"
