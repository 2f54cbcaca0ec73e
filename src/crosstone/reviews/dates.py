"""Dates as exports write them. The order of day and month is decided for the whole column."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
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
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|º|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,})\.?"
_GAP = r"(?:[\s,/-]+(?:de |del |of )?)"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?)(?: ?[-/.月월] ?(?P<day>\d\d?))?(?![\d/.-]\d|\d)"
)
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/. ]) ?(\d\d?)(\2|,) ?((?:19|20)?\d\d)(?![\d.]\d|\d)")
# The ways of writing a date that can be read in one way only. The first that fits counts.
_CLEAR_FORMS = (
    _YEAR_FIRST,
    re.compile(rf"^{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:t?\d{{6}}z?)?$"),
    re.compile(rf"^(?P<month>\d\d?)[-/.]{_YEAR}$"),
    re.compile(rf"(?<!\d){_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}(?!\d)"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}(?!\d)"),
    re.compile(rf"^{_DAY}[ /-]{_MONTH}[ /-](?P<year>\d\d)$"),
    re.compile(rf"^{_YEAR}[ /-]{_MONTH}[ /-]{_DAY}$"),
    re.compile(rf"{_MONTH}{_GAP}{_YEAR}(?!\d)"),
    re.compile(rf"^{_MONTH}-(?P<year>\d\d)$"),
)
#: A cell such as "3 days ago", which doesn't say when it was written.
RELATIVE = (
    r"(?i)\bago\b|^(?:yesterday|today|just now|last \w+)$|^(?:edited )?(?:il y a|hace|vor|há) "
    r"|(?: fa| geleden| lalu| назад| temu| önce|前|전)$"
)
_MONTHS = "january february march april may june july august september october november december"
_LANGUAGES = "fr de es it pt nl id pl tr ru sv da nb fi cs ro hu el uk"
_LONGEST = 100
_EXCEL_DAY_OF_1970 = 25_569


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


def _without_time(column: pl.Series) -> pl.Series:
    """Cut each cell down to its day, so that a million timestamps are a few thousand to parse."""
    cell = pl.first()
    epoch = cell.str.extract(r"^([1-9]\d{8}|[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?$").cast(pl.Int64)
    serial = cell.str.extract(r"^([2-6][0-9]{4})(?:[.,]\d+)?$").cast(pl.Int64)
    day = pl.coalesce(epoch // 86_400, serial - _EXCEL_DAY_OF_1970).cast(pl.Date).cast(pl.String)
    short = pl.when(cell.str.len_chars() <= _LONGEST).then(cell.str.replace(_TIME, " "))
    return as_text(column).to_frame().select(pl.coalesce(day, short).alias("d")).to_series()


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
    steps, leaps = ([(b - a).days for a, b in pairwise(each)] for each in (dates, others))
    in_order = [min(moves) > 0 or max(moves) < 0 for moves in (steps, leaps)]
    if len(dates) >= 6 and in_order[0] != in_order[1]:
        return in_order[0]
    margin = {3: 25, 4: 12, 5: 6}.get(len(dates), 4)
    return margin * sum(map(abs, steps)) <= sum(map(abs, leaps))


def _read(cell: str) -> _Readings:
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if not _YEAR_FIRST.search(text) and (match := _YEAR_LAST.search(text)):
        first, mark, second, last_mark, year = match.groups()
        custom = True if mark == "." else False if last_mark == "," else None
        return _Readings(_date(year, second, first), _date(year, first, second), custom)
    for match in (found for form in _CLEAR_FORMS for found in form.finditer(text)):
        if month := match["month"] if match["month"].isdecimal() else _month(match["month"]):
            date = _date(match["year"], month, match.groupdict().get("day") or 1)
            return _Readings(date, date)
    return _Readings(None, None)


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
