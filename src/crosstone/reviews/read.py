"""Reading a whole source: its text, and its ratings, dates, groups and labels."""

import math
from dataclasses import replace
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files.spool import Spool
from crosstone.parts import Parts
from crosstone.reviews.cells import as_text, as_values
from crosstone.reviews.columns import TextColumns, roles
from crosstone.reviews.columns.identifying import find_author, find_identifying
from crosstone.reviews.columns.profile import Column, all_named, listed
from crosstone.reviews.columns.text import asks_for_opinion, is_closed, is_prose
from crosstone.reviews.columns.voices import is_reply
from crosstone.reviews.dates import parse_dates
from crosstone.reviews.formats.table import BLOCK_ROWS
from crosstone.reviews.groups import group_names
from crosstone.reviews.labels import canonical_labels
from crosstone.reviews.opening import Opened, naming, open_source
from crosstone.reviews.ratings import parse_ratings
from crosstone.reviews.reading import Overrides, Reading, Reviews, ReviewSource
from crosstone.reviews.texts import TOO_LONG


def read_reviews(source: ReviewSource, overrides: Overrides | None = None) -> Reviews:
    """Read every record, and find its text, rating, date, group and label.

    Parameters
    ----------
    source : path, frame or list
        A file, a pandas or polars frame, or a list of texts or of dicts.
    overrides : Overrides, optional
        Choices that replace the reader's own.

    Returns
    -------
    Reviews
        The records as they came, and what was read from each.

    Raises
    ------
    CrosstoneError
        If the source can't be read, is past a limit, or can be read in two ways.
    """
    reading, records, fields = read_in_parts(source, overrides, Spool(room=math.inf))
    return Reviews(reading, records.collect(), fields.collect())


def read_in_parts(
    source: ReviewSource, overrides: Overrides | None, spool: Spool
) -> tuple[Reading, Parts, Parts]:
    """The reading, records and fields of `read_reviews`, with the tables kept in `spool`."""
    overrides = overrides or Overrides()
    with naming(source):
        opened = open_source(source, overrides)
        reading, records, texts = _texts(opened, spool)
        columns = opened.columns(records)
        found = roles.Roles(columns, opened.text, overrides)
        released = all_named(columns, overrides.not_personal, "--not-personal")
        notes, fields = opened.table.notes, {}
        if label := found.take("label", roles.find_label):
            fields["label"] = pl.Series(canonical_labels(as_text(label.values)), dtype=pl.String)
        if rating := found.take("rating", roles.find_rating):
            header = roles.rating_header(rating, [c for c in columns if c.name not in reading.text])
            ratings = parse_ratings(rating.values, header, overrides.scale)
            fields |= {"rating": ratings.values, "stars": ratings.stars}
            reading = replace(reading, scale=ratings.scale, is_nps=ratings.is_nps)
            notes += ratings.notes
        if version := found.take("version", roles.find_version):
            fields["version"] = as_values(version.values)
        if date := found.take("date", lambda free: roles.find_date(free, overrides.day_first)):
            fields["date"] = _dates(date, overrides.day_first, notes)
            reading = replace(reading, first_date=next(iter(fields["date"].drop_nulls()), None))
        if group := found.take("group", roles.find_group):
            fields["group"] = group_names(group.values)

    def is_filled(name: str) -> bool:
        return any(part[name].cast(str).str.contains(r"\S").any() for part in records.select(name))

    text = list(filter(is_filled, reading.text)) or reading.text
    identifying = [c for c in find_identifying(found.free) if c not in released] + found.personal
    unread = [column for column in found.free if column not in identifying]
    left_out = _left_out(found.free, unread, opened.text, texts["note"])
    author = find_author(identifying)
    if rating:
        others = {column.name: column.header for column in roles.rating_candidates(found.free)}
        reading = replace(reading, rating_candidates={rating.name: header} | others)
    names: dict[str, Any] = {role: column.name for role, column in found.taken.items() if column}
    names["title"] = reading.title if reading.title and is_filled(reading.title) else None
    reading = replace(
        reading,
        **names,
        text=text,
        liked=[name for name in reading.liked if name in text],
        disliked=[name for name in reading.disliked if name in text],
        questions={name: asked for name, asked in opened.text.questions.items() if name in text},
        identifying=[column.name for column in identifying],
        author=author.name if author else None,
        unread=[column.name for column in unread],
        not_personal=[column.name for column in released],
        notes=notes + found.notes + left_out,
    )
    return reading, records, texts.beside(pl.DataFrame(fields), spool) if fields else texts


def _texts(opened: Opened, spool: Spool) -> tuple[Reading, Parts, Parts]:
    """The records and their texts, a block at a time."""
    records, fields, readings = [], [], []
    for block in opened.blocks():
        for part in map(opened.reviews, block.iter_slices(BLOCK_ROWS)):
            records.append(Parts.of([part.records], spool))
            fields.append(Parts.of([part.fields], spool))
            readings.append(part.reading)
    reading = replace(
        readings[0],
        records=sum(each.records for each in readings),
        with_text=sum(each.with_text for each in readings),
    )
    return reading, Parts.concat(records), Parts.concat(fields)


def _dates(column: Column, day_first: bool | None, notes: list[str]) -> pl.Series:
    dates = parse_dates(column.values, day_first)
    unread = as_values(column.values).count() - dates.count()
    if column.relative_dates > 0.5:
        notes.append(f'Dates in "{column.name}" like "3 days ago" give no day, and are left out.')
    elif not dates.count() and not column.is_empty:
        raise CrosstoneError(
            f'the cells of "{column.name}", such as "{column.sample[0][:40]}", are not dates. '
            "Name another column with --date, or pass --date none."
        )
    elif unread:
        cells = f"{unread:,} cell{'s' * (unread > 1)}"
        notes.append(f'Found no date in {cells} of "{column.name}". Such rows count as undated.')
    return dates


def _left_out(
    free: list[Column], unread: list[Column], text: TextColumns, row_notes: pl.Series
) -> list[str]:
    notes = []
    if replies := [c for c in free if is_reply(c) and c.length > 3]:
        notes.append(f"The owner's replies in {listed(replies)} are not scored.")
    if repeating := [column for column in free if column.name in text.copies]:
        notes.append(f"The words in {listed(repeating)} repeat other columns, and count once.")
    prose = [c for c in free if c.length >= 4 and is_prose(c) and not is_closed(c)]
    if text.questions:
        prose += [c for c in unread if c.is_typed or (asks_for_opinion(c) and c.has_phrases)]
    if others := [c for c in free if c in prose and c not in replies + repeating]:
        notes.append(f"The words in {listed(others)} are not scored. --text can add them.")
    if too_long := int((row_notes == TOO_LONG).sum()):
        notes.append(f"Reviews that are {TOO_LONG} are not scored: this file has {too_long:,}.")
    return notes
