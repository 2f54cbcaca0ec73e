"""Which columns tell who wrote a review, and so stay out of anything that gets forwarded."""

from collections.abc import Sequence

from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.columns.profile import Column
from crosstone.reviews.columns.text import names_the_subject
from crosstone.reviews.columns.voices import is_reply

_EMAIL = r"[\w.+-]+@[\w-]+\.\w+"
_IP = r"^(?:\d{1,3}\.){3}\d{1,3}$|^(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}$"
_PHONE = r"^(?:\+|\(|0)\d[\d ()./-]{7,}\d$|^\d{3}[ .-]\d{3}[ .-]\d{4}$"
_TOKEN = r"^@\w+$|^\d{7,}$|^[A-Za-z]*[\d_-][\w:=-]{7,}$|^[\w:=-]{16,}$"
_NESTED_PERSON = r"""(?i)['"]\w*(?:name|user|author|mail|phone)\w*['"]\s*:|https?://"""
_MEASURES = (vocab.COUNT, vocab.RATING, {"reviews", "photos", "photo", "played"})


def find_identifying(columns: Sequence[Column]) -> list[Column]:
    """Of the columns with no role, those that identify a person by their header or their cells."""
    return [c for c in columns if _header_identifies(c) or _cells_identify(c) or names_staff(c)]


def find_author(identifying: Sequence[Column]) -> Column | None:
    """The column that best tells two reviewers apart, or else the review's own id."""

    def merit(column: Column) -> tuple[bool, bool, float]:
        is_filled = column.values.null_count() <= column.values.len() / 2
        return is_filled, column.says(vocab.ID) or column.share(_EMAIL) > 0.5, column.variety

    kinds = vocab.PERSON | vocab.NAME | vocab.ID | vocab.LINK | vocab.FILLER | vocab.REVIEW
    kinds |= vocab.OF_A_PERSON | {"title", "steamid"}
    people = [
        column
        for column in identifying
        if not column.is_empty
        and not is_reply(column)
        and (
            (column.says(vocab.PERSON, vocab.NAME) and column.words <= kinds)
            or column.share(f"^{_EMAIL}") > 0.5
            or (column.has_full_names and not column.header)
        )
    ]
    ids = (column for column in identifying if column.says_only(vocab.ID) and column.variety > 0.5)
    return max(people, key=merit, default=None) or next(ids, None)


def names_staff(column: Column) -> bool:
    """Whether the cells are people's names, under a header that says a role or asks who."""
    if column.says(vocab.STAFF):
        is_named = column.has_names and (column.has_full_names or not column.says(vocab.SUBJECT))
    else:
        has_role = any(word.endswith(("er", "or", "ist", "ian")) for word in column.words)
        is_thing = column.says(vocab.NOT_STAFF, vocab.SUBJECT, vocab.MAYBE_SUBJECT, vocab.TRAIT)
        is_named = has_role and not (is_thing or column.is_question) and column.has_full_names
    return is_named and column.has_phrases and not column.has_everyday_words


def _header_identifies(column: Column) -> bool:
    if is_reply(column):
        return not column.says(vocab.DATE)  # replies greet the reviewer by name
    if column.is_question:
        return column.says(vocab.NAME, vocab.CONTACT) and not column.ratings > 0.8
    is_amount = column.share(r"^\d+[.,]\d\d?$") > 0.5
    is_measure = is_amount or (
        column.says(*_MEASURES) and column.is_numeric and "id" not in column.words
    )
    if is_measure or column.words & {"type", "language", "country", "nationality", "verified"}:
        return False
    if column.says(vocab.PERSON):
        return True
    if column.says(vocab.SUBJECT - {"company"}, vocab.MAYBE_SUBJECT) and not column.says(
        vocab.CONTACT
    ):
        return column.words == {"location"} and not column.is_numeric
    if column.says(vocab.CONTACT):
        return "sort" not in column.words and not column.says(vocab.SUBJECT)
    is_room = "room" in column.words and column.says(vocab.ID)
    return (
        is_room
        or (column.says(vocab.NAME) and not names_the_subject(column))
        or (column.says(vocab.ID) and column.says(vocab.REVIEW, vocab.ANSWER))
    )


def _cells_identify(column: Column) -> bool:
    if column.values.dtype.is_temporal() or column.is_empty:
        return False
    if column.share(_EMAIL) > 0 or column.share(_NESTED_PERSON) > 0.1:
        return column.share(_EMAIL) > 0 or not column.says(vocab.SUBJECT)
    if column.says(vocab.SUBJECT, vocab.DATE, vocab.COUNT, {"version"}):
        return False
    if column.share(_IP) > 0.3 or (column.share(_PHONE) > 0.3 and column.dates < 0.5):
        return True
    if column.has_full_names and column.distinct > 12 and not column.says(vocab.TRAIT):
        return True
    return column.variety > 0.5 and (column.has_full_names or column.share(_TOKEN) > 0.8)
