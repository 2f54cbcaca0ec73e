"""How a file is read, on a few rows, and what to ask where it can be read in two ways."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides, Reading, read_reviews
from crosstone.reviews.cells import as_text
from crosstone.reviews.formats import open_tables
from crosstone.reviews.opening import naming

_ROWS = 4
_LONGEST_CELL = 400
# The reader's messages name the options that would settle a problem. These are their controls.
_CONTROLS = {
    **{f"--{name}": name for name in ("text", "title", "rating", "scale", "date", "group")},
    **{f"--{name}": name for name in ("sheet", "encoding", "version", "personal")},
    "--version-column": "version",
    "--not-personal": "personal",
    "--header-row": "header_row",
    **dict.fromkeys(("--day-first", "--month-first"), "day_first"),
}
_OPTION = re.compile(r"(?<![\w\"-])--[a-z]+(?:-[a-z]+)*")
_OVERRIDES = TypeAdapter(Overrides)


@dataclass(frozen=True)
class Preview:
    """Either a `reading` with its first `rows`, or a `problem` and the controls that it `asks`.

    `samples` has a cell of each column, and is empty if the table itself can't be told.
    """

    samples: dict[str, str]
    sheets: list[str]
    reading: Reading | None
    rows: list[dict[str, Any]]
    problem: str | None
    asks: list[str]

    @property
    def notes(self) -> list[str]:
        return [without_options(note) for note in self.reading.notes] if self.reading else []


def preview(path: Path, choices: Overrides) -> Preview:
    """Read the whole file as `analyze` will. A copy never changes, so the answer is kept."""
    return _preview(path, _OVERRIDES.dump_json(choices))


@lru_cache(maxsize=256)
def _preview(path: Path, stored_choices: bytes) -> Preview:
    choices = _OVERRIDES.validate_json(stored_choices)
    sheets, samples = _outline(path, choices)
    try:
        reviews = read_reviews(path, choices)
        if not reviews.reading.with_text:
            raise CrosstoneError("No record has any text to score. Check --text.")
    except CrosstoneError as error:
        problem = str(error).removeprefix(f"Can't read {path.name}: ")
        asks = dict.fromkeys(filter(None, map(_CONTROLS.get, _OPTION.findall(problem))))
        return Preview(samples, sheets, None, [], without_options(problem), list(asks))
    shown = reviews.fields.drop_nulls("text").head(_ROWS)
    rows = shown.with_columns(pl.col(pl.String).str.head(_LONGEST_CELL)).to_dicts()
    return Preview(_samples(reviews.records), sheets, reviews.reading, rows, None, [])


def _outline(path: Path, choices: Overrides) -> tuple[list[str], dict[str, str]]:
    """The sheets, and the columns of the chosen or largest one, as far as they can be read."""
    sheets: list[str] = []
    with suppress(CrosstoneError), naming(path):
        layout = Overrides(header_row=choices.header_row, encoding=choices.encoding)
        tables = open_tables(path, layout, streaming=False)
        sheets = [table.sheet for table in tables if table.sheet]
        chosen = [table for table in tables if choices.sheet in (None, table.sheet)]
        blocks = [next(table.blocks, pl.DataFrame()) for table in chosen]
        return sheets, _samples(max(blocks, key=len, default=pl.DataFrame()))
    return sheets, {}


def _samples(records: pl.DataFrame) -> dict[str, str]:
    def first(column: pl.Series) -> str:
        cells = as_text(column).str.strip_chars().str.head(_LONGEST_CELL)
        return next((cell for cell in cells if cell), "")

    return {column.name: first(column) for column in records.head(100)}


def without_options(message: str) -> str:
    """A message of the command's, for a page that has controls in place of its options."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z]|--)", message)
    first = _OPTION.sub(lambda option: f"your choice of {option[0][2:].replace('-', ' ')}", first)
    advice = [sentence for sentence in rest if not _OPTION.search(sentence)]
    return " ".join([first[:1].upper() + first[1:], *advice])
