"""Numbers, dates and names as a reader would say them."""

import datetime
import re
from collections.abc import Iterable

# Not strftime: the report is in English whatever the machine's locale.
_MONTHS = "January February March April May June July August September October November December"


def percent(share: float) -> str:
    """Whole percent, but never 0% or 100% for what is neither."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{int(100 * share + 0.5)}%"


def between(low: float, high: float) -> str:
    ends = dict.fromkeys(f"{100 * end:.0f}" for end in (low, high))
    return f"{'–'.join(ends)}%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def capital(name: str) -> str:
    """Capitalise a name, unless its own capitals matter, as in "iPhone"."""
    return name if name[1:2].isupper() else name[:1].upper() + name[1:]


def month(date: datetime.date, short: bool = False) -> str:
    return f"{_MONTHS.split()[date.month - 1][: 3 if short else None]} {date.year}"


def day(date: datetime.date, short: bool = False) -> str:
    return f"{date.day} {month(date, short)}"


def span(first: datetime.date, last: datetime.date) -> str:
    spell = day if (last - first).days < 90 and {first.day, last.day} != {1} else month
    if first == last:
        return spell(first)
    return f"{spell(first).removesuffix(f' {last.year}')} to {spell(last)}"


def shortened(text: str, limit: int) -> str:
    """Cut at a word's end where there is one."""
    text = " ".join(text.split())
    return text if len(text) <= limit else re.sub(r"\W+\w{0,20}$", "", text[:limit]) + "…"
