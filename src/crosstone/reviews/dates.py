"""Dates as exports write them. The order of day and month is decided for the whole column."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import as_text

_TIME = (
    r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\b\.?)?"
    r"(?:\s?(?:Z|UTC|GMT|(?-i:[A-Z]{2,3}T)\b))?(?:\s?[-+]\d\d(?::?\d\d)?)?"
)
_YEAR = r"((?:19|20)\d\d)"
_DAY = r"(\d{1,2})(?:st|nd|rd|th|er|º|\.)?"
_WORD = r"([^\W\d_]{3,})\.?"
_GAP = r"(?:[\s,/-]+(?:de |del |of )?)"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(\d\d?)(?: ?[-/.月월] ?(\d\d?))?(?![\d/.-]\d|\d)"
)
_COMPACT = re.compile(rf"{_YEAR}([01]\d)([0-3]\d)(?:t?\d{{6}}z?)?")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/. ]) ?(\d\d?)(\2|,) ?((?:19|20)?\d\d)(?![\d.]\d|\d)")
_MONTH_YEAR = re.compile(rf"(\d\d?)[-/.]{_YEAR}")
_NAMED = (
    (re.compile(rf"(?<!\d){_DAY}{_GAP}?{_WORD}{_GAP}?{_YEAR}(?!\d)"), "dmy"),
    (re.compile(rf"{_WORD}{_GAP}{_DAY}{_GAP}{_YEAR}(?!\d)"), "mdy"),
    (re.compile(rf"^{_DAY}[ /-]{_WORD}[ /-](\d\d)$"), "dmy"),
    (re.compile(rf"^{_YEAR}[ /-]{_WORD}[ /-]{_DAY}$"), "ymd"),
    (re.compile(rf"{_WORD}{_GAP}{_YEAR}(?!\d)"), "my"),
    (re.compile(rf"^{_WORD}-(\d\d)$"), "my"),
)
_RELATIVE = re.compile(
    r"(?i)\bago\b|^(?:yesterday|today|just now|last \w+)$|^(?:edited )?(?:il y a|hace|vor|há) "
    r"|(?: fa| geleden| lalu| назад| temu| önce|前|전)$"
)
_MONTHS = "january february march april may june july august september october november december"
_LANGUAGES = "fr de es it pt nl id pl tr ru sv da nb fi cs ro hu el uk"
_LONGEST = 100
_EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)


class _Readings(NamedTuple):
    """What a cell means in a day-first column and in a month-first one."""

    day_first: datetime.date | None
    month_first: datetime.date | None
    custom: bool | None = None  # the order that this way of writing always has


def parse_dates(column: pl.Series, day_first: bool | None = None) -> pl.Series:
    """Read a column as dates, null where a cell has none. A month alone gives its first day."""
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    written = _without_time(column)
    readings = {cell: _read(cell) for cell in written.drop_nulls().unique(maintain_order=True)}
    if day_first is None:
        day_first = _is_day_first(readings, column)
    dates = [found.day_first if day_first else found.month_first for found in readings.values()]
    if not any(dates):
        return pl.Series(column.name, dtype=pl.Date).extend_constant(None, column.len())
    return written.replace_strict(list(readings), dates, default=None, return_dtype=pl.Date)


def date_share(cells: pl.Series) -> float:
    """The share of cells that hold a date."""
    written = _without_time(cells).drop_nulls()
    return sum(any(_read(cell)[:2]) for cell in written) / max(cells.len(), 1)


def relative_share(cells: Iterable[str]) -> float:
    """The share of cells like "3 days ago", which don't say when they were written."""
    found = [len(cell) < 40 and _RELATIVE.search(cell) is not None for cell in cells]
    return sum(found) / max(len(found), 1)


def _without_time(column: pl.Series) -> pl.Series:
    """Cut each cell down to its day, so that a million timestamps are a few thousand to parse."""
    cell = pl.first()
    epoch = cell.str.extract(r"^([1-9]\d{8}|[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?$").cast(pl.Int64)
    day = (epoch // 86_400).cast(pl.Date).cast(pl.String)
    serial = cell.str.extract(r"^([2-6]\d{4})[.,]\d+$")
    short = pl.when(cell.str.len_chars() <= _LONGEST).then(cell.str.replace(_TIME, " "))
    return as_text(column).to_frame().select(pl.coalesce(day, serial, short).alias("d")).to_series()


def _is_day_first(readings: dict[str, _Readings], column: pl.Series) -> bool:
    only_day = [cell for cell, found in readings.items() if found[0] and not found[1]]
    only_month = [cell for cell, found in readings.items() if found[1] and not found[0]]
    choose = "Pass --day-first or --month-first, or --date none to do without dates."
    if only_day and only_month:
        raise CrosstoneError(
            f'the dates in "{column.name}" put the day first in {only_day[0].strip()} and the '
            f"month first in {only_month[0].strip()}. Write them one way. {choose}"
        )
    if only_day or only_month:
        return bool(only_day)
    open_cases = {cell: found.custom for cell, found in readings.items() if found[0] != found[1]}
    customs = set(open_cases.values())
    if None not in customs and len(customs) <= 1:
        return customs == {True}
    pairs = dict.fromkeys((day, month) for day, month, _ in readings.values() if day and month)
    by_day, by_month = zip(*pairs, strict=True)
    is_timed = as_text(column).str.extract(f"({_TIME})").drop_nulls().n_unique() > 1
    is_day_first = _is_likelier(by_day, by_month, is_timed)
    if is_day_first == _is_likelier(by_month, by_day, is_timed):
        raise CrosstoneError(
            f'the dates in "{column.name}", such as {next(iter(open_cases)).strip()}, are '
            f"ambiguous: the day or the month may come first. {choose}"
        )
    return is_day_first


def _is_likelier(
    dates: Sequence[datetime.date], others: Sequence[datetime.date], is_timed: bool
) -> bool:
    """Whether the order or the spread of one reading's distinct dates speaks for it."""
    if len(dates) < 3:
        return False
    # An export that knows only the month writes its first day, and no time.
    are_months = [all(date.day == 1 for date in reading) for reading in (dates, others)]
    if any(are_months) and not is_timed:
        return are_months[0]
    # The wrong reading turns days into months, so it leaps about. Few dates need a wide margin.
    steps = [(later - earlier).days for earlier, later in pairwise(dates)]
    leaps = [(later - earlier).days for earlier, later in pairwise(others)]
    if len(dates) >= 6 and _is_sorted(steps) != _is_sorted(leaps):
        return _is_sorted(steps)
    margin = {3: 25, 4: 12, 5: 6}.get(len(dates), 4)
    return margin * sum(map(abs, steps)) <= sum(map(abs, leaps))


def _is_sorted(steps: list[int]) -> bool:
    return min(steps) > 0 or max(steps) < 0


def _read(cell: str) -> _Readings:
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if match := _YEAR_FIRST.search(text) or _COMPACT.fullmatch(text):
        date = _date(match[1], match[2], match[3] or 1)
    elif match := _YEAR_LAST.search(text):
        first, mark, second, last_mark, year = match.groups()
        custom = True if mark == "." else False if last_mark == "," else None
        return _Readings(_date(year, second, first), _date(year, first, second), custom)
    elif match := _MONTH_YEAR.fullmatch(text):
        date = _date(match[2], match[1], 1)
    elif re.fullmatch(r"[2-6][0-9]{4}", text):
        date = _EXCEL_DAY_ZERO + datetime.timedelta(int(text))
    else:
        date = _with_month_name(text)
    return _Readings(date, date)


def _with_month_name(text: str) -> datetime.date | None:
    for pattern, order in _NAMED:
        for match in pattern.finditer(text):
            parts = dict(zip(order, match.groups(), strict=True))
            if month := _month(parts["m"]):
                return _date(parts["y"], month, parts.get("d", 1))
    return None


def _date(year: str, month: str | int, day: str | int) -> datetime.date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return datetime.date(century + int(year), int(month), int(day))
    except ValueError:
        return None


@lru_cache(maxsize=10_000)
def _month(word: str) -> int | None:
    for number, name in enumerate(_MONTHS.split(), 1):
        if name.startswith(word):
            return number
    found = _foreign_parser().get_date_data(f"15 {word} 2020").date_obj
    return found.month if found and (found.year, found.day) == (2020, 15) else None


@cache
def _foreign_parser() -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(_LANGUAGES.split(), try_previous_locales=False, settings=settings)
