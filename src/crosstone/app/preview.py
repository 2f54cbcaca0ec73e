"""How a file is read, on a few rows, and what to ask where it can be read in two ways."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from crosstone.errors import CrosstoneError
from crosstone.files.spool import Spool
from crosstone.jobs.sample import text_keys
from crosstone.reviews import Overrides, Reading, read_in_parts
from crosstone.reviews.cells import as_text
from crosstone.reviews.formats import open_tables
from crosstone.reviews.formats.table import Table
from crosstone.reviews.opening import naming

_ROWS, _SAMPLED_ROWS = 4, 100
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
# A code such as "AB-120" is no word. An emoji is, and so are scripts that are written unspaced.
_WORD = r"(?:^|\s)[^\s\d]*\p{L}[^\s\d]*(?:\s|$)|[\p{Lo}\p{So}]"
_NO_REVIEWS = "It has no reviews: none of its columns holds words."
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
    characters: int = 0

    @property
    def notes(self) -> list[str]:
        return [without_options(note) for note in self.reading.notes] if self.reading else []

    @property
    def is_hopeless(self) -> bool:
        """Whether no choice could get reviews out of the file."""
        return self.problem == _NO_REVIEWS or not (self.reading or self.asks or self.samples)


def preview(path: Path, choices: Overrides) -> Preview:
    """Read the whole file as `analyze` will. A copy never changes, so the answer is kept."""
    return _preview(path, _OVERRIDES.dump_json(choices))


@lru_cache(maxsize=256)
def _preview(path: Path, stored_choices: bytes) -> Preview:
    choices = _OVERRIDES.validate_json(stored_choices)
    sheets, samples = _outline(path, choices)
    try:
        reading, records, fields = read_in_parts(path, choices, Spool())
        if not reading.with_text:
            raise CrosstoneError("No record has any text to score. Check --text.")
        if not any(map(_has_words, fields.select("text"))):
            raise CrosstoneError("The columns chosen as the text hold no words. Check --text.")
        _check_scale(path, choices, reading, fields["rating"])
    except CrosstoneError as error:
        problem = str(error).removeprefix(f"Can't read {path.name}: ")
        asks = dict.fromkeys(filter(None, map(_CONTROLS.get, _OPTION.findall(problem))))
        if "text" in asks and _is_wordless(path, choices):
            return Preview(samples, sheets, None, [], _NO_REVIEWS, [])
        return Preview(samples, sheets, None, [], without_options(problem), list(asks))
    shown = fields.reduce(lambda part: part.drop_nulls("text").head(_ROWS)).head(_ROWS)
    rows = shown.with_columns(pl.col(pl.String).str.head(_LONGEST_CELL)).to_dicts()
    characters = int(text_keys(fields)["chars"].sum())
    return Preview(
        _samples(records.head(_SAMPLED_ROWS)), sheets, reading, rows, None, [], characters
    )


def _has_words(table: pl.DataFrame) -> bool:
    return any(as_text(column).str.contains(_WORD).any() for column in table)


def _is_wordless(path: Path, choices: Overrides) -> bool:
    """In every sheet and to its last row, since comments may be few and late."""
    with suppress(CrosstoneError), naming(path):
        blocks = (block for table in _tables(path, choices) for block in table.blocks)
        return not any(map(_has_words, blocks))
    return False


def _tables(path: Path, choices: Overrides) -> list[Table]:
    layout = Overrides(header_row=choices.header_row, encoding=choices.encoding)
    return open_tables(path, layout, streaming=False)


def _check_scale(path: Path, choices: Overrides, reading: Reading, ratings: pl.Series) -> None:
    """The reader allows some stray cells, and a lopsided file's rarer marks can pass for those."""
    if not (choices.scale and reading.scale):
        return
    try:
        _, _, fields = read_in_parts(path, replace(choices, scale=None), Spool())
    except CrosstoneError:
        return
    found = fields["rating"]
    is_mark = found != 0  # A zero often stands for no rating.
    lost = found.filter(is_mark & ratings.is_null()).unique().sort()
    if len(lost) and 2 * len(lost) >= found.filter(is_mark).n_unique():
        worst, best = choices.scale
        raise CrosstoneError(
            f'A scale from {worst:g} to {best:g} doesn\'t fit "{reading.rating}", which '
            f"has ratings of {lost[0]:g}. Correct --scale."
        )


def _outline(path: Path, choices: Overrides) -> tuple[list[str], dict[str, str]]:
    """The sheets, and the columns of the chosen or largest one, as far as they can be read."""
    sheets: list[str] = []
    with suppress(CrosstoneError), naming(path):
        tables = _tables(path, choices)
        sheets = [table.sheet for table in tables if table.sheet]
        chosen = [table for table in tables if choices.sheet in (None, table.sheet)]
        blocks = [next(table.blocks, pl.DataFrame()) for table in chosen]
        return sheets, _samples(max(blocks, key=len, default=pl.DataFrame()))
    return sheets, {}


def _samples(records: pl.DataFrame) -> dict[str, str]:
    def first(column: pl.Series) -> str:
        cells = as_text(column).str.strip_chars().str.head(_LONGEST_CELL)
        return next((cell for cell in cells if cell), "")

    return {column.name: first(column) for column in records.head(_SAMPLED_ROWS)}


def without_options(message: str) -> str:
    """A message of the command's, for a page that has controls in place of its options."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z]|--)", message)
    first = _OPTION.sub(lambda option: f"your choice of {option[0][2:].replace('-', ' ')}", first)
    advice = [sentence for sentence in rest if not _OPTION.search(sentence)]
    return " ".join([first[:1].upper() + first[1:], *advice])
