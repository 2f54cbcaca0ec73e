"""Reading a whole source: its text, and its ratings, dates, groups and labels."""

from collections.abc import Callable, Sequence

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import as_text, as_values
from crosstone.reviews.columns import roles
from crosstone.reviews.columns.identifying import find_author, find_identifying
from crosstone.reviews.columns.profile import Column, all_named, listed, named
from crosstone.reviews.columns.text import is_closed, is_prose
from crosstone.reviews.columns.voices import is_reply
from crosstone.reviews.dates import parse_dates
from crosstone.reviews.groups import group_names
from crosstone.reviews.labels import canonical_labels
from crosstone.reviews.opening import Opened, naming, open_source, source_name
from crosstone.reviews.ratings import parse_ratings
from crosstone.reviews.reading import (
    ROLE_OPTIONS,
    Overrides,
    Reading,
    Reviews,
    ReviewSource,
    all_fields,
)
from crosstone.reviews.texts import TOO_LONG, text_fields


class Loaded:
    """All the records of a source with their text. Each role then takes one of the free columns."""

    def __init__(self, opened: Opened, overrides: Overrides) -> None:
        self.records = pl.concat(opened.blocks(), rechunk=False)
        self.texts, self.with_text = text_fields(self.records, opened.text)
        self.columns = opened.columns(self.records)
        self._overrides = overrides
        used = {*opened.text.text, opened.text.title}
        used |= {column.name for role in ROLE_OPTIONS if (column := self._named(role))}
        self.personal = all_named(self.columns, overrides.personal, "--personal")
        if both := [column for column in self.personal if column.name in used]:
            raise CrosstoneError(f"{listed(both)} can't both be --personal and have a role.")
        used |= {column.name for column in self.personal}
        self.free = [column for column in self.columns if column.name not in used]

    def take(self, role: str, find: Callable[[Sequence[Column]], Column | None]) -> Column | None:
        """The column that the user named for a role, or else the one found for it."""
        if getattr(self._overrides, role) is not None:
            return self._named(role)
        column = find(self.free)
        self.free = [other for other in self.free if other is not column]
        return column

    def _named(self, role: str) -> Column | None:
        wanted = getattr(self._overrides, role)
        return None if wanted is None else named(self.columns, wanted, ROLE_OPTIONS[role])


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
    overrides = overrides or Overrides()
    with naming(source):
        opened = open_source(source, overrides)
        loaded = Loaded(opened, overrides)
        released = all_named(loaded.columns, overrides.not_personal, "--not-personal")
        notes, fields, scale, candidates = opened.notes, {}, None, {}
        if label := loaded.take("label", roles.find_label):
            fields["label"] = label_series(label.values)
        if rating := loaded.take("rating", roles.find_rating):
            candidates = {rating.name: roles.rating_header(rating, loaded.columns)}
            ratings = parse_ratings(rating.values, candidates[rating.name], overrides.scale)
            fields |= {"rating": ratings.values, "stars": ratings.stars}
            scale = ratings.scale
            notes += ratings.notes
        if version := loaded.take("version", roles.find_version):
            fields["version"] = as_values(version.values)
        if date := loaded.take("date", lambda free: _readable_date(free, overrides.day_first)):
            fields["date"] = _dates(date, overrides.day_first, notes)
        if group := loaded.take("group", roles.find_group):
            fields["group"] = group_names(group.values)

    def filled(names: list[str]) -> list[str]:
        return [name for name in names if loaded.records[name].cast(str).str.contains(r"\S").any()]

    text = filled(opened.text.text) or opened.text.text
    identifying = [c for c in find_identifying(loaded.free) if c not in released] + loaded.personal
    author = find_author(identifying)
    if rating:
        candidates |= {c.name: c.header for c in roles.rating_candidates(loaded.free)}
    reading = Reading(
        name=source_name(source),
        records=loaded.records.height,
        with_text=loaded.with_text,
        text=text,
        title=next(iter(filled([opened.text.title] if opened.text.title else [])), None),
        rating=_name(rating),
        scale=scale,
        date=_name(date),
        first_date=next(iter(fields["date"].drop_nulls().head(1)), None) if date else None,
        group=_name(group),
        label=_name(label),
        liked=[name for name in opened.text.liked if name in text],
        disliked=[name for name in opened.text.disliked if name in text],
        identifying=[column.name for column in identifying],
        author=_name(author),
        notes=notes + _left_out(loaded, opened.text.copies),
        has_header=opened.table.has_header,
        questions={name: opened.text.questions[name] for name in text if opened.text.questions},
        version=_name(version),
        is_nps=bool(rating and ratings.is_nps),
        unread=[column.name for column in loaded.free if column not in identifying],
        not_personal=[column.name for column in released],
        rating_candidates=candidates,
    )
    return Reviews(reading, loaded.records, all_fields(loaded.texts.with_columns(**fields)))


def label_series(column: pl.Series) -> pl.Series:
    """A column's labels as class names."""
    return pl.Series(canonical_labels(as_text(column)), dtype=pl.String)


def _name(column: Column | None) -> str | None:
    return column.name if column else None


def _readable_date(columns: Sequence[Column], day_first: bool | None) -> Column | None:
    """Of two columns with the review's date, a timestamp settles what 01/02/2024 leaves open."""
    candidates = roles.find_dates(columns)
    for column in candidates if candidates[1:] else ():
        try:
            parse_dates(column.values, day_first)
        except CrosstoneError:
            continue
        return column
    return candidates[0] if candidates else None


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
        notes.append(f'{unread:,} cell(s) of "{column.name}" are not dates, and count as undated.')
    return dates


def _left_out(loaded: Loaded, copies: list[str]) -> list[str]:
    notes = []
    if replies := [c for c in loaded.free if is_reply(c) and c.length > 3]:
        notes.append(f"The owner's replies in {listed(replies)} are not scored.")
    if repeating := [column for column in loaded.free if column.name in copies]:
        notes.append(f"The words in {listed(repeating)} repeat other columns, and count once.")
    prose = [c for c in loaded.free if c.length >= 4 and is_prose(c) and not is_closed(c)]
    if others := [column for column in prose if column not in replies + repeating]:
        notes.append(f"The words in {listed(others)} are not scored. --text can add them.")
    if too_long := int((loaded.texts["note"] == TOO_LONG).sum()):
        notes.append(f"{too_long:,} review(s) are {TOO_LONG}, and are not scored.")
    return notes
