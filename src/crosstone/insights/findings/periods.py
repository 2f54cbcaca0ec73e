"""Whether several files are periods of one source, and in what order."""

import datetime
import re
from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from crosstone.reviews.dates import parse_dates

_ENDINGS = re.compile(r"\.[a-z]+(?:\.gz)?$")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_YEAR = re.compile(r"((?:19|20)\d\d)(\d\d)?(\d\d)?")
# Words that make the number after them a period, and how many of those a year has.
_UNITS = {"h": 2, "q": 4, "quarter": 4, "month": 12, "w": 52, "wk": 52, "week": 52, "wave": 0}
_RELATIVE = {
    **dict.fromkeys(("before", "pre", "old", "last", "previous", "baseline"), 0),
    **dict.fromkeys(("after", "post", "new", "this", "current", "latest"), 1),
}


def as_periods(records: pl.DataFrame) -> list[str]:
    """The files from the earliest to the latest, or none unless they are periods.

    Their dates must not overlap. Where a file has no dates, the names decide.
    """
    if records["file"].n_unique() < 2:
        return []
    files = records.select("file", "date").group_by("file", maintain_order=True)
    spans = {name: date_span(part["date"]) for (name,), part in files}
    dated = sorted((span, name) for name, span in spans.items() if span)
    if len(dated) < len(spans):
        return list(_ordered_by_name(tuple(spans)))
    # Two exports may share the day on which one ends and the next begins.
    apart = all(a[1] <= b[0] and a[0] < b[0] and a[1] < b[1] for (a, _), (b, _) in pairwise(dated))
    return [name for _, name in dated] if apart else []


def date_span(dates: pl.Series) -> tuple[datetime.date, datetime.date] | None:
    """The first and the last date, apart from a few strays such as a mistyped year."""
    known = dates.drop_nulls().sort()
    if known.is_empty():
        return None
    early, late = known[len(known) // 20], known[-1 - len(known) // 20]
    reach = late - early + datetime.timedelta(days=7)
    usual = known.filter(known.is_between(early - reach, late + reach))
    return usual[0], usual[-1]


@lru_cache(maxsize=8)
def _ordered_by_name(names: tuple[str, ...]) -> tuple[str, ...]:
    """Names are periods if they differ in nothing but a year, a month, a quarter or the like."""
    parsed = [_period_in(name) for name in names]
    times = [time for time, _ in parsed]
    if len({(*sorted(time), "|", *rest) for time, rest in parsed}) > 1:
        return ()
    keys = [tuple(time.get(part, 0) for part in ("year", "season", "number")) for time in times]
    if len(set(keys)) < len(names):
        return ()
    ordered = [name for _, name in sorted(zip(keys, names, strict=True))]
    # Without years, January comes after December.
    gaps = np.diff(sorted(season for _, season, _ in keys))
    start = int(gaps.argmax()) + 1 if "year" not in times[0] and gaps.max() > 0.7 else 0
    return (*ordered[start:], *ordered[:start])


def _period_in(name: str) -> tuple[dict[str, float], list[str]]:
    """A name's year, season (as a fraction of a year) and running number, and its other words."""
    tokens = _TOKEN.findall(_ENDINGS.sub("", name.lower()))
    time: dict[str, float] = {}
    rest = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        beside_year = _YEAR.fullmatch(before) or (len(token) == 2 and _YEAR.fullmatch(after))
        follows_month = before.isdecimal() and {"year", "season"} <= time.keys()
        if date := _YEAR.fullmatch(token):
            time["year"] = int(date[1])
            if date[2]:
                time |= {"season": int(date[2]) / 12, "number": int(date[3] or 0)}
        elif token.isdecimal() and _UNITS.get(before):
            time["season"] = int(token) / _UNITS[before]
        elif token.isdecimal() and (before in _UNITS or follows_month):
            time["number"] = int(token)
        elif token.isdecimal() and beside_year and int(token) <= 12 and "season" not in time:
            time["season"] = int(token) / 12
        elif token in _RELATIVE:
            time["number"] = _RELATIVE[token]
        elif month := _month(token):
            time["season"] = month / 12
        else:
            rest.append(token)
    return time, rest


def _month(word: str) -> int | None:
    if len(word) < 3 or not word.isalpha():
        return None
    date: datetime.date | None = parse_dates(pl.Series([f"15 {word} 2020"])).item()
    return date.month if date else None
