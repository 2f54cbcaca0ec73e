"""Which columns hold the reviewer's words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.columns.profile import Column, listed, named
from crosstone.reviews.columns.voices import box_of, holds_replies, is_reply, sounds_like_owner
from crosstone.reviews.questions import wording
from crosstone.reviews.reading import Overrides

# How clearly a header says "review text".
_UNNAMED, _HINTED, _NAMED = 1, 2, 3
_ABOUT_OTHERS = (vocab.ID, vocab.LINK, vocab.COUNT, vocab.TRAIT, vocab.NAME, vocab.CONTACT)
_EARLIER_COPY = frozenset({"original", "raw", "input"})
_CLEARLY_LONGER = 2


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


def find_text(columns: Sequence[Column], overrides: Overrides) -> TextColumns:
    """Find the text and title columns, or stop and name the candidates."""
    title = None if overrides.title is None else named(columns, overrides.title, "--title")
    if overrides.text:
        wanted = [overrides.text] if isinstance(overrides.text, str | int) else overrides.text
        chosen = [named(columns, name, "--text") for name in wanted]
        text = list(dict.fromkeys(column for column in chosen if column))
        if not text:
            raise CrosstoneError(
                "--text needs the name of a column: there is nothing else to score."
            )
    else:
        others = {"--rating": overrides.rating, "--date": overrides.date}
        others |= {"--group": overrides.group, "--label": overrides.label}
        taken = [named(columns, name, key) for key, name in others.items() if name is not None]
        text = _text([column for column in columns if column not in (title, *taken)], columns)
    if overrides.title is None:
        title = _title([column for column in columns if column not in text], text)
    return TextColumns(
        [column.name for column in text],
        title.name if title and title not in text else None,
        [column.name for column in text if box_of(column) == "liked"],
        [column.name for column in text if box_of(column) == "disliked"],
        by_name=any(_rank(column) == _NAMED or box_of(column) for column in text),
        replies=[
            column.name
            for column in columns
            if holds_replies(column)
            and (is_reply(column) if column in text else not _is_copy(column, text))
        ],
        questions={} if title else _questions(text),
    )


def _questions(text: list[Column]) -> dict[str, str]:
    """The wording above each column, unless these are the pros and cons of a review site."""
    asked = sum(column.is_question for column in text)
    if not asked or asked < sum(bool(box_of(c)) and not c.is_question for c in text):
        return {}
    worded = {column.name: wording(column.header) for column in text}
    uses = Counter(worded.values())
    return {name: words if uses[words] == 1 else name for name, words in worded.items()}


def _is_copy(column: Column, text: list[Column]) -> bool:
    return not column.is_empty and any(column.sample.equals(other.sample) for other in text)


def _text(free: list[Column], columns: Sequence[Column]) -> list[Column]:
    usable = [column for column in free if not is_reply(column)]
    boxes = [column for column in usable if box_of(column) and _may_be_words(column)]
    asked = [c for c in usable if c.is_question and _is_open_answer(c) and c not in boxes]
    rest = [column for column in usable if column not in boxes + asked and _rank(column)]
    if any(c.is_prose and not c.is_repetitive and not c.says(vocab.ANSWER) for c in rest):
        # Alone, "Response" is a survey's answer. Beside other prose it is the owner's.
        rest = [column for column in rest if not column.says(vocab.ANSWER)]
    if any(not column.is_empty for column in boxes + asked):
        rest = [column for column in rest if _rank(column) == _NAMED]
    found = boxes + asked + [_body_below(column, usable) for column in _best(rest)]
    if all(column.is_empty for column in found):
        found += _best([column for column in usable if _is_title(column) and column.is_prose])
    found = found or _last_resort(free, usable)
    if not found:
        raise CrosstoneError(
            f"no column holds review text. Its columns are {listed(columns)}. "
            "Name the right one with --text."
        )
    return sorted(found, key=lambda column: column.position)


def _body_below(best: Column, usable: list[Column]) -> Column:
    """Some shops call the headline "review", and the review itself "summary" or "description"."""
    if not best.words <= vocab.REVIEW or not 1.3 <= best.length < 6:
        return best
    bodies = (
        column
        for column in usable
        if column.words in ({"summary"}, {"description"}, {"details"})
        and column.length > 3 * best.length
        and not (column.is_repetitive or column.comes_in_runs)
    )
    return next(bodies, best)


def _last_resort(free: list[Column], usable: list[Column]) -> list[Column]:
    """A few short reviews look like nothing in particular, but nothing else can be the text."""
    called_text = [
        column
        for column in free
        if vocab.says_only(column.words, vocab.TEXT)
        and ("text" in column.words or not column.is_numeric)
    ]
    if len(free) == 1 and not free[0].header:
        return [] if free[0].is_numeric or free[0].is_link else free
    wordy = [c for c in usable if c.has_words and not _is_other(c) and not c.dates]
    is_alone = len(wordy) == 1 and (len(free) == 1 or not wordy[0].header)
    return called_text[:1] or (wordy if is_alone else [])


def _best(candidates: list[Column]) -> list[Column]:
    """The one column that is the review, by its header first and then by its length."""
    filled = [c for c in candidates if not c.is_empty and (_rank(c) > _UNNAMED or _is_title(c))]
    candidates = filled or [c for c in candidates if _rank(c) == _NAMED] or candidates
    if not candidates:
        return []
    top = max(map(_rank, candidates))
    tied = [column for column in candidates if _rank(column) == top]
    tied = [column for column in tied if not sounds_like_owner(column)] or tied
    if top < _NAMED:
        tied = [column for column in tied if not column.is_repetitive] or tied
    longest = max(tied, key=lambda column: column.length)
    rivals = [
        column
        for column in tied
        if column is not longest
        and column.length * _CLEARLY_LONGER > longest.length
        and not column.sample.equals(longest.sample)
    ]
    # "raw_text" beside "text" is the same review before somebody tidied it.
    plain = [c for c in tied if c in (longest, *rivals) and not c.says(_EARLIER_COPY)]
    if rivals and len(plain) == 1:
        return plain
    if rivals:
        candidates = [column for column in tied if column in (longest, *rivals)]
        raise CrosstoneError(
            f"the review text could be in any of {listed(candidates)}. "
            "Name the right one with --text, or repeat --text to read several together."
        )
    return [longest]


def _rank(column: Column) -> int:
    if vocab.says_only(column.words, vocab.TEXT):
        is_score = column.ratings > 0.8 and column.share(r"\d|[★⭐]") > 0.8
        return _NAMED if _may_be_words(column) and not is_score else 0
    if _is_title(column) or _is_other(column):
        return 0
    is_free = column.has_words and (column.is_prose or not column.is_repetitive)
    if column.says(vocab.TEXT) and is_free:
        return _HINTED if not column.says(vocab.DERIVED) else _UNNAMED
    if column.says(vocab.MAYBE_TEXT) and is_free and not column.says(vocab.SUBJECT):
        return _HINTED if not column.comes_in_runs else _UNNAMED
    if column.says(vocab.SUBJECT, vocab.PERSON, vocab.MAYBE_SUBJECT) and not column.is_question:
        return 0
    return _UNNAMED if column.is_prose else 0


def _is_other(column: Column) -> bool:
    """Whether the header names something other than words, as "review_id" does."""
    if column.is_question or vocab.says_only(column.words, vocab.TEXT):
        return False
    if column.says(vocab.TEXT) and column.length >= 8 and not column.is_repetitive:
        return False
    roles = (*_ABOUT_OTHERS, vocab.DATE - vocab.FILLER, vocab.LABEL)
    return column.says(*roles) or (column.says(vocab.RATING) and not column.is_prose)


def _may_be_words(column: Column) -> bool:
    return column.is_empty or column.has_words


def _is_open_answer(column: Column) -> bool:
    if column.says(vocab.NAME, vocab.CONTACT) and column.length < 6:
        return False
    return column.is_prose and (not column.is_repetitive or column.length >= 7)


def _is_title(column: Column) -> bool:
    return vocab.says_only(column.words - vocab.TEXT, vocab.TITLE) and not column.says(
        vocab.PERSON - {"customer"}
    )


def _title(free: list[Column], text: list[Column]) -> Column | None:
    """The column named as a title, or else a short one just before the text."""
    titles = [
        column
        for column in free
        if _is_title(column) and _may_be_words(column) and not names_the_subject(column)
    ]
    if titles:
        return max(titles, key=lambda c: (not c.is_empty, c.says(vocab.REVIEW), "title" in c.words))
    for column in free:
        is_beside = column.position == text[0].position - 1 and not column.header
        if (
            (is_beside or (_rank(column) == _NAMED and not is_reply(column)))
            and column.has_words
            and 1.3 <= column.length <= min(12, text[0].length / _CLEARLY_LONGER)
            and not (
                column.has_names or column.comes_in_runs or (is_beside and column.is_repetitive)
            )
            and max(column.ratings, column.dates, column.relative_dates) < 0.5
        ):
            return column
    return None


def names_the_subject(column: Column) -> bool:
    """Scrapers put the name of the place or product under "title", the same for row after row."""
    is_stars = column.share(r"(?i)\bstars?\b") > 0.3
    is_name = column.has_names or column.sample.len() >= 20
    return column.words == {"title"} and column.comes_in_runs and is_name and not is_stars
