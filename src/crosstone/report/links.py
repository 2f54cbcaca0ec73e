"""Words that open the reviews behind them, and sentences that hold such words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import quote, urlencode

from markupsafe import Markup

Row: TypeAlias = Mapping[str, Any]
#: Values for the fields of the list's form, by their names in reviews.html.
Filters: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Link:
    """A link on the page, and its label alone in the workbook and the terminal."""

    label: str
    filters: Filters

    def __str__(self) -> str:
        return self.label

    def __html__(self) -> str:
        return Markup('<a href="{}">{}</a>').format(address(self.filters), self.label)


class Sentence:
    """Texts, links and other sentences, one after the other."""

    def __init__(self, *parts: "str | Link | Sentence") -> None:
        self._parts = parts

    def __str__(self) -> str:
        return "".join(map(str, self._parts))

    def __html__(self) -> str:
        return Markup().join(self._parts)

    def __bool__(self) -> bool:
        return any(self._parts)


def joined(separator: str, parts: Iterable[str | Link | Sentence]) -> Sentence:
    """Like `str.join`, without the empty parts."""
    return Sentence(*[piece for part in parts if part for piece in (separator, part)][1:])


def address(filters: Filters) -> str:
    """Where the list shows the reviews that pass these filters."""
    given = {name: value for name, value in filters.items() if value is not None}
    return "#reviews?" + urlencode(given, quote_via=quote)


def filters_of(subject: Row) -> Filters:
    """The filters that find what a row of the findings counts."""
    if subject["kind"] is None:
        return {"tone": subject["sentiment"]}
    if subject["theme"] is None:
        return {"kind": subject["kind"], "aspect": subject["aspect"]}
    return {name: subject[name] for name in ("kind", "theme", "question")}


def between_dates(first: object, last: object = None) -> Filters:
    return {"from": first, "to": last}
