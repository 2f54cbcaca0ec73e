"""The steps that every way of reading shares: open the source, pick its table, find its text."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import WriteError, readable_name
from crosstone.forks import check_polars
from crosstone.parts import Parts
from crosstone.reviews.columns import Column, TextColumns, find_text, profile
from crosstone.reviews.columns.roles import find_label
from crosstone.reviews.formats import Table, as_path, open_tables
from crosstone.reviews.reading import Overrides, Reading, Reviews, ReviewSource, all_fields
from crosstone.reviews.texts import text_fields

_NO_RECORDS = "it has no records. Check that the export is complete."


@dataclass(frozen=True)
class Opened:
    """A table and its text columns, which its first block decides however the rest is read."""

    name: str
    table: Table
    first: pl.DataFrame
    text: TextColumns

    def blocks(self) -> Iterator[pl.DataFrame]:
        """All the records, once."""
        return chain([self.first], self.table.blocks)

    def columns(self, records: pl.DataFrame | Parts) -> list[Column]:
        """Describe the columns of these records."""
        return profile(records, self.table.has_header, self.table.questions)

    def reviews(self, records: pl.DataFrame) -> Reviews:
        """These records with their text. No other role is read."""
        fields, with_text = text_fields(records, self.text)
        reading = Reading(
            name=self.name,
            records=records.height,
            with_text=with_text,
            text=self.text.text,
            title=self.text.title,
            liked=self.text.liked,
            disliked=self.text.disliked,
            notes=self.table.notes,
            has_header=self.table.has_header,
        )
        return Reviews(reading, records, all_fields(fields))

    @property
    def is_to_check(self) -> bool:
        """Whether this is the list of rows that crosstone asked the user to label."""
        return {"record", "predicted", "label"} <= {name.lower() for name in self.first.columns}


def _source_name(source: ReviewSource) -> str:
    """A file's name without its folder, or "frame"."""
    path = as_path(source)
    return readable_name(path.name or str(path)) if path else "frame"


@contextmanager
def naming(source: ReviewSource) -> Iterator[None]:
    """Say which source a problem is in."""
    name = _source_name(source) if as_path(source) else "the data"
    try:
        yield
    except WriteError:
        raise
    except CrosstoneError as error:
        raise CrosstoneError(f"Can't read {name}: {error}") from None
    except (EOFError, zlib.error) as error:
        raise CrosstoneError(f"Can't read {name}: it is damaged or cut short ({error}).") from None
    except UnicodeError as error:
        raise CrosstoneError(f"Can't read {name}: {error}. Name another --encoding.") from None
    except OSError as error:
        raise CrosstoneError(f"Can't read {name}: {error.strerror or error}.") from None


def open_source(
    source: ReviewSource, overrides: Overrides, *, streaming: bool = False, labelled: bool = False
) -> Opened:
    """Open a source at the table that has the reviews."""
    check_polars()
    tables = open_tables(source, overrides, streaming=streaming)
    opened, problems = [], []
    for table in tables:
        try:
            opened.append(_open(_source_name(source), table, overrides))
        except CrosstoneError as problem:
            problems.append(f'on sheet "{table.sheet}", {problem}' if tables[1:] else str(problem))
    if not opened:
        raise CrosstoneError(" And ".join(problems) or _NO_RECORDS)
    chosen = _choose_sheet(opened, labelled) if opened[1:] else opened[0]
    if tables[1:]:
        table = chosen.table
        table.notes.append(f'Read the sheet "{table.sheet}". --sheet chooses another.')
    return chosen


def _open(name: str, table: Table, overrides: Overrides) -> Opened:
    first = next((block for block in table.blocks if block.height), None)
    if first is None:
        raise CrosstoneError(_NO_RECORDS)
    text = find_text(profile(first, table.has_header, table.questions), overrides)
    return Opened(name, table, first, text)


def _choose_sheet(sheets: list[Opened], labelled: bool) -> Opened:
    def merit(sheet: Opened) -> tuple[bool, ...]:
        has_labels = labelled and find_label(sheet.columns(sheet.first)) is not None
        is_opinions = {"record", "aspect"} <= {name.lower() for name in sheet.first.columns}
        return has_labels, sheet.is_to_check == labelled, not is_opinions, sheet.text.by_name

    best = max(map(merit, sheets))
    tied = [sheet for sheet in sheets if merit(sheet) == best]
    largest = max(tied, key=lambda sheet: sheet.first.height)
    rivals = [
        sheet
        for sheet in tied
        if sheet.first.columns == largest.first.columns
        or (sheet.first.width > 1 and 2 * sheet.first.height > largest.first.height)
    ]
    if rivals[1:]:
        names = ", ".join(f'"{sheet.table.sheet}"' for sheet in rivals)
        raise CrosstoneError(f"the sheets {names} all hold reviews. Choose one with --sheet.")
    return largest
