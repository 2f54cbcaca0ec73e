"""What a caller can say about a file, and what the reader hands back."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import polars as pl

if TYPE_CHECKING:
    import pandas as pd

#: A path, a pandas or polars frame, or a list of texts or of records.
ReviewSource: TypeAlias = Union[
    str,
    os.PathLike[str],
    pl.DataFrame,
    pl.LazyFrame,
    "pd.DataFrame",
    Iterable[str | None],
    Iterable[Mapping[str, object]],
]


@dataclass(frozen=True)
class Overrides:
    """Choices that replace the reader's own.

    A column is a name in any case or a position from 0. The word "none" switches a role off.
    Whatever is left at None is found from the headers and the cells.

    Parameters
    ----------
    text : sequence of str or int, optional
        The columns to score, which are read together.
    title, rating, date, group, label : str or int, optional
        The column that has this role.
    scale : tuple of float, optional
        The worst and the best rating, such as (1, 5), or (6, 1) for German school marks.
    sheet : str or int, optional
        The sheet of a workbook.
    day_first : bool, optional
        Whether 01/02/2024 is the first of February.
    header_row : int, optional
        The row that has the headers, counted from 1 as a spreadsheet does. 0 means none has.
    encoding : str, optional
        The encoding of a text file, such as "cp850".
    version : str or int, optional
        The column with the version of the product that was reviewed.
    personal, not_personal : sequence of str or int, optional
        Columns to withhold from the report as personal data, and columns not to.
    """

    text: Sequence[str | int] | None = None
    title: str | int | None = None
    rating: str | int | None = None
    scale: tuple[float, float] | None = None
    date: str | int | None = None
    group: str | int | None = None
    label: str | int | None = None
    sheet: str | int | None = None
    day_first: bool | None = None
    header_row: int | None = None
    encoding: str | None = None
    version: str | int | None = None
    personal: Sequence[str | int] = ()
    not_personal: Sequence[str | int] = ()


@dataclass(frozen=True)
class Reading:
    """How a file was read. Columns carry the names that they have in `Reviews.records`."""

    name: str
    records: int
    with_text: int
    text: list[str]
    title: str | None = None
    rating: str | None = None
    scale: tuple[float, float] | None = None
    date: str | None = None
    first_date: datetime.date | None = None
    group: str | None = None
    label: str | None = None
    liked: list[str] = field(default_factory=list)
    disliked: list[str] = field(default_factory=list)
    identifying: list[str] = field(default_factory=list)
    author: str | None = None
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    questions: dict[str, str] = field(default_factory=dict)  # a survey's wording, by column
    version: str | None = None
    is_nps: bool = False
    unread: list[str] = field(default_factory=list)  # with no role, and not personal
    not_personal: list[str] = field(default_factory=list)  # as the user has said
    rating_candidates: dict[str, str] = field(default_factory=dict)  # their headers, by column

    def to_json(self) -> dict[str, Any]:
        """What `inspect --json` prints. Without a header, columns are positions from 0."""
        return {
            "records": self.records,
            "with_text": self.with_text,
            "text": [self.public_name(column) for column in self.text],
            "title": self.public_name(self.title),
            "rating": self.public_name(self.rating),
            "scale": self.scale and [int(end) if end == int(end) else end for end in self.scale],
            "date": self.public_name(self.date),
            "first_date": self.first_date and self.first_date.isoformat(),
            "group": self.public_name(self.group),
        }

    def public_name(self, column: str | None) -> str | int | None:
        """A column as options name it: its position, where the file has no header."""
        if column is None or self.has_header:
            return column
        return int(column.rpartition("_")[2])


@dataclass(frozen=True)
class Reviews:
    """A file's records as they came, and beside them, row for row, what was read from them.

    Attributes
    ----------
    reading : Reading
        Which column took which role. `reading.to_json()` is what `inspect --json` prints.
    records : polars.DataFrame
        The source's own columns.
    fields : polars.DataFrame
        The columns text (what to score, or null), title, body, liked, disliked, rating, stars
        (the rating as a sentiment), date, group, version, label, note (why text is null) and
        answers. In a survey, that lists each open answer's question, text and box: "liked" or
        "disliked" where the question asks for praise or for faults.
    """

    reading: Reading
    records: pl.DataFrame
    fields: pl.DataFrame


@dataclass(frozen=True)
class Labelled:
    """The rows of a file that have both a text and a label.

    Attributes
    ----------
    name : str
        The file's name, or "frame".
    texts, labels : list of str
        Each row's cleaned text and its class.
    written : list of str
        The same classes, with codes such as 0 and 1 not read as sentiments.
    aspects : list or None
        Each row's aspect, if the file has such a column.
    implicit : list or None
        Whether each row's opinion is implicit, if the file has such a column.
    from_stars : bool
        Whether the labels were made from ratings.
    records : polars.DataFrame
        The source's own columns for these rows.
    """

    name: str
    texts: list[str]
    labels: list[str]
    written: list[str]
    aspects: list[str | None] | None
    implicit: list[bool | None] | None
    from_stars: bool
    records: pl.DataFrame

    def as_written(self) -> Labelled:
        return replace(self, labels=self.written)

    def named_for(self, classes: Sequence[str]) -> Labelled:
        """With whichever reading of the labels gives more of a model's `classes`."""
        known = {name.casefold() for name in classes}
        return max(
            self,
            self.as_written(),
            key=lambda rows: sum(label.casefold() in known for label in rows.labels),
        )


_FIELDS: dict[str, pl.DataType | type[pl.DataType]] = {
    **dict.fromkeys(("text", "title", "body", "liked", "disliked"), pl.String),
    "rating": pl.Float64,
    "stars": pl.String,
    "date": pl.Date,
    **dict.fromkeys(("group", "version", "label", "note"), pl.String),
    "answers": pl.List(pl.Struct(dict.fromkeys(("question", "text", "box"), pl.String))),
}


def all_fields(found: pl.DataFrame) -> pl.DataFrame:
    """Complete the columns of `Reviews.fields`: null where the source has no such role."""
    return found.select(
        (pl.col(name) if name in found.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _FIELDS.items()
    )
