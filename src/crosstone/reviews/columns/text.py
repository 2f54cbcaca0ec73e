"""Which columns hold the reviewer's words. The cells decide, and a header only moves the bar."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.authors import without_stand_ins
from crosstone.reviews.columns.copies import without_copies
from crosstone.reviews.columns.profile import (
    FEW_OPTIONS,
    MOSTLY,
    Column,
    all_named,
    listed,
    named_roles,
)
from crosstone.reviews.columns.voices import holds_replies, is_reply, sounds_like_owner
from crosstone.reviews.questions import wording
from crosstone.reviews.reading import Overrides

_OTHER_ROLES = (vocab.SUBJECT, vocab.PERSON, vocab.TRAIT, vocab.CONTACT, vocab.NAME, vocab.LABEL)
_ABOUT_THE_RESPONDENT = vocab.NAME | vocab.OCCUPATION | {"live", "company", "email", "phone"}
_OPEN_QUESTION = vocab.MAYBE_TEXT - vocab.ANSWER | {"anything", "warum", "pourquoi", "waarom"}
_WRITE_IN = re.compile(
    r"(?i)(?:^|[-–:\[(._?/] ?)(?:others?|autres?|sonstiges|otros?|altro|outros?|anders)"
    r"(?:[\W_]+(?:please|specify|text|bitte|angeben|précisez|especifique))*[\W\d_]*$"
)
_FIRST_PERSON = r"(?i)\b(?:i|my|ich|mein\w*|je|j'ai|mon|mi|meu|mijn|я)\b"
_TITLE_WORDS = 12


@dataclass(frozen=True)
class TextColumns:
    """The columns to score. `liked` and `disliked` are among `text`."""

    text: list[str]
    title: str | None
    liked: list[str]
    disliked: list[str]
    by_name: bool  # the headers say so, not only the cells
    replies: list[str] = field(default_factory=list)  # among `text` only if the user asked
    questions: dict[str, str] = field(default_factory=dict)  # a survey's, by their columns
    copies: list[str] = field(default_factory=list)  # not read, as they repeat `text`


def find_text(columns: Sequence[Column], overrides: Overrides) -> TextColumns:
    """Find the text and title columns, or stop if no column can be the text."""
    named = named_roles(columns, overrides)
    taken = [*named.values(), *all_named(columns, overrides.personal, "--personal")]
    free = [column for column in columns if column not in taken and not is_reply(column)]
    text = all_named(columns, overrides.text, "--text")
    if overrides.text and not text:
        raise CrosstoneError("--text needs the name of a column: there is nothing else to score.")
    text = text or _written(free) or _last_resort(columns, free)
    if not text:
        raise CrosstoneError(
            f"no column holds review text. Its columns are {listed(columns)}. "
            "Name the right one with --text."
        )
    spare = [column for column in free if not overrides.text or column not in text]
    title = named["title"] if "title" in named else _title(spare, text)
    found = text if overrides.text else [column for column in text if column is not title]
    text = found if overrides.text else without_copies(found, title)
    title = None if title in text else title
    return TextColumns(
        [column.name for column in text],
        title.name if title else None,
        [column.name for column in text if column.box == "liked"],
        [column.name for column in text if column.box == "disliked"],
        by_name=any(map(_is_named, text)),
        replies=[
            column.name
            for column in columns
            if holds_replies(column)
            and (is_reply(column) if column in text else not _is_copy(column, text))
        ],
        copies=[column.name for column in found if column not in text],
        questions={} if title and not title.is_empty else _questions(text),
    )


def is_prose(column: Column) -> bool:
    """Whether the cells are running text. The more the header doubts it, the clearer it must be."""
    if not column.has_words:
        return False
    if column.is_question and column.says(_ABOUT_THE_RESPONDENT) and not column.box:
        is_long = column.length >= 5
    elif column.is_question or column.box or column.says(vocab.TEXT, vocab.MAYBE_TEXT):
        is_long = (column.lengths >= 4).sum() >= 0.1 * column.sample.len()
        is_long |= bool(column.box) and column.length >= 1.5
        return is_long and column.lower_case >= 0.3 and column.has_phrases
    else:
        # Typed answers are often a word or two, with a whole sentence now and then.
        is_mixed = column.length >= 4 or (column.lengths >= 7).sum() > 0.1 * column.sample.len()
        is_long = column.length >= 7 if column.says(*_OTHER_ROLES) else is_mixed
    return is_long and column.lower_case >= 0.45 and column.has_phrases


def is_closed(column: Column, usual_novelty: float = 1.0) -> bool:
    """Whether the cells were picked from a list, or belong to a product that comes up again.

    `usual_novelty` is that of the file's freest text, which is low if records are repeated.
    """
    is_sentences = column.length >= 7 and column.share(r"[.!?]$") > 0.5
    return (
        column.novelty < 0.4 * usual_novelty
        or (column.options.n_unique() <= FEW_OPTIONS and column.novelty <= 0.6)
        or (column.novelty < 0.15 and not is_sentences)
        or (column.distinct == 1 and column.sample[0] in column.header)
    )


def asks_for_opinion(column: Column) -> bool:
    """Whether a header asks for praise, faults, a reason or remarks, and not for a fact."""
    is_open = column.is_question and column.says(vocab.TEXT, _OPEN_QUESTION)
    return (bool(column.box) or is_open) and not column.says({"who", "when", "where"})


def names_the_subject(column: Column) -> bool:
    """Whether a "Title" or a "Name" is that of the thing reviewed, not a headline or a person."""
    if column.says(vocab.REVIEW, vocab.PERSON, vocab.OWNER) or not column.has_words:
        return False
    if column.says({"title", "titel", "titre", "titulo", "titolo"}):
        is_titled = column.is_capitalised and column.length >= 1.5 and column.sample.len() >= 8
        is_repeated = column.comes_in_runs and (column.is_capitalised or column.sample.len() >= 20)
        return is_titled or (is_repeated and not column.has_verdicts)
    if not column.says(vocab.NAME) or column.says(vocab.OF_A_PERSON):
        return False
    # Films and books are called by everyday words, and few people are.
    is_work = column.share(r"(?i)\b(?:the|of|and|in)\b |^an? \w+ \w") >= 0.15
    is_varied = column.sample.str.extract(r"(\p{L}+)").n_unique() >= 15
    is_work |= is_varied and column.is_capitalised and column.has_everyday_words
    is_no_person = not column.has_names and column.length > 2.5
    is_no_person |= column.share(r"^[a-z\d]+(?:-[a-z\d]+)+$") > MOSTLY
    is_of_a_thing = bool(column.words - vocab.NAME - vocab.MAYBE_SUBJECT - vocab.FILLER)
    is_repeated = column.comes_in_runs or (is_no_person and column.variety <= 0.5)
    is_repeated |= is_of_a_thing and column.variety < 0.1 and column.filled > 0.9
    names = without_stand_ins(column.sample)
    return (is_repeated or is_work) and names.null_count() < 0.2 * names.len()


def _written(free: list[Column]) -> list[Column]:
    """Every column that the reviewer wrote in, which may include the title and copies."""
    prose = list(filter(_may_be_written, free))
    novelty = max((column.novelty for column in prose), default=1.0)
    found = [
        column
        for column in prose
        if (_is_named(column) and (column.sample.len() < 30 or column.length >= 6))
        or not is_closed(column, novelty)
        or _has_short_answers(column)
    ]
    own = [column for column in found if not _is_secondary(column)]
    length = max((column.length for column in own), default=0.0)
    if any(column.says(vocab.TEXT) or column.box or column.is_question for column in own):
        # Some shops call the headline "review", and the review itself "summary" or "description".
        length = 2 * length if length < 6 else math.inf
    longer = [column for column in found if _is_secondary(column) and column.length > length]
    own += sorted(longer, key=lambda column: (column.says(vocab.DERIVED), -column.length))[:1]
    # Alone, "Response" is a survey's answer. Beside other prose it is the owner's.
    if not any(column.is_question for column in own):
        own = [c for c in own if not (c.says_only(vocab.ANSWER) or sounds_like_owner(c))] or own
    # A box that is empty in the first records may fill later.
    return [c for c in free if c in own or (own and c.is_empty and c.box and _is_named(c))]


def _is_named(column: Column) -> bool:
    """Whether the header says no more than "Review", "Comments", "Pros" or the like."""
    if column.box:
        return not column.is_question and len(column.words - vocab.TEXT - vocab.FILLER) == 1
    return column.says_only(vocab.TEXT)


def _may_be_written(column: Column) -> bool:
    if _is_named(column):
        return column.has_phrases
    return (is_prose(column) or _has_short_answers(column)) and not _is_aside(column)


def _has_short_answers(column: Column) -> bool:
    is_named = column.has_full_names and not column.has_everyday_words
    return asks_for_opinion(column) and column.is_typed and not is_named


def _is_aside(column: Column) -> bool:
    """Prose that is no opinion: a product's blurb, a biography, a closed question's "Other"."""
    if _WRITE_IN.search(column.header[-100:]):
        return True
    if column.is_question or column.says(vocab.TEXT):
        return False
    is_stray = column.sample.len() < 3 and column.filled < 0.3
    is_about = column.says(vocab.DESCRIPTION, vocab.TITLE, vocab.NAME, vocab.CONTACT)
    return is_stray or (is_about and column.says(vocab.SUBJECT, vocab.PERSON - {"customer"}))


def _is_secondary(column: Column) -> bool:
    """Headings, reworked texts and impersonal descriptions are the text only for want of better."""
    is_blurb = column.says(vocab.DESCRIPTION) and not column.says(vocab.TEXT)
    return not column.is_question and (
        column.says(vocab.TITLE, vocab.DERIVED) or (is_blurb and column.share(_FIRST_PERSON) < 0.25)
    )


def _last_resort(columns: Sequence[Column], free: list[Column]) -> list[Column]:
    """A few short or repeated reviews look like nothing in particular, but nothing else is text."""
    if len(free) == 1 and not free[0].header:
        return [] if free[0].is_numeric or free[0].is_link else free
    hinted = [c for c in free if c.says(vocab.TEXT, vocab.MAYBE_TEXT) or c.box]
    wordy = [c for c in free if c.has_words and not c.dates and not c.says(*_OTHER_ROLES)]
    called_text = [c for c in free if _is_named(c) and ("text" in c.words or not c.is_numeric)]
    sure = [c for c in wordy if not c.header and (len(wordy) == 1 or c.length >= 4)]
    return (
        [column for column in called_text if not column.is_empty]
        or [column for column in wordy if column in hinted + sure or len(columns) == 1]
        or [column for column in wordy if is_prose(column) and not column.is_question][:1]
        or [c for c in wordy if c.is_typed and c.has_everyday_words and not c.is_capitalised]
        or called_text
    )


def _title(free: list[Column], text: list[Column]) -> Column | None:
    """The column headed as a title, or else a far shorter one that goes with the longest text."""
    body = max(text, key=lambda column: column.length)
    free = [c for c in free if c is not body and not c.is_question and not c.box]
    titles = [column for column in free if _is_heading(column)]
    if titles:
        return max(titles, key=lambda c: (not c.is_empty, c.says(vocab.REVIEW), "title" in c.words))
    for column in () if body.is_question or body.box else free:
        is_beside = column.position == body.position - 1 and not column.header
        if (
            (_is_named(column) or (is_beside and column.variety > 0.3))
            and column.has_phrases
            and 1.3 <= column.length <= min(_TITLE_WORDS, body.length / 2)
            and not (column.comes_in_runs or (column.has_names and not column.has_verdicts))
        ):
            return column
    return None


def _is_heading(column: Column) -> bool:
    if not column.says(vocab.TITLE) or not (column.is_empty or column.has_words):
        return False
    if vocab.says_only(vocab.words_of(column.header) - vocab.TEXT, vocab.TITLE):
        is_picked = column.distinct <= 12 and column.variety < 0.2 and not column.has_verdicts
        is_picked &= not column.is_empty
        return not (
            is_picked or column.says(vocab.PERSON - {"customer"}) or names_the_subject(column)
        )
    is_other = column.says(vocab.SUBJECT, vocab.PERSON, vocab.TRAIT, vocab.DERIVED)
    is_short = 2 <= column.length <= _TITLE_WORDS
    return (
        is_short
        and column.filled > 0.5
        and not (is_other or is_closed(column) or names_the_subject(column))
    )


def _questions(text: list[Column]) -> dict[str, str]:
    """The wording above each column, unless these are the pros and cons of a review site."""
    boxes = {column.box for column in text if not column.is_question}
    if {"liked", "disliked"} <= boxes or not any(column.is_question for column in text):
        return {}
    worded = {column.name: wording(column.header) for column in text}
    uses = Counter(worded.values())
    return {name: words if uses[words] == 1 else name for name, words in worded.items()}


def _is_copy(column: Column, text: list[Column]) -> bool:
    return not column.is_empty and any(column.sample.equals(other.sample) for other in text)
