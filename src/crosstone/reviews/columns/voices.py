"""Columns with a voice of their own: the owner's reply, and the liked and disliked boxes."""

from crosstone.reviews import questions
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cleaning import clean_texts, normalise
from crosstone.reviews.columns.profile import Column

_ABOUT_A_REPLY = (vocab.DATE - vocab.FILLER, vocab.NAME, vocab.ID, vocab.LINK, vocab.COUNT)
_CELLS_SEARCHED = 50
_OWNERS_VOICE = (
    r"(?i)^(?:dear|estimad[oa]|cher|chère|sehr geehrter?) \w"
    r"|thanks?(?: you)?(?: (?:so|very) much)? for (?:your (?:\w+ )?(?:review|feedback|comments?)"
    r"|taking the time|sharing|staying|choosing)"
    r"|we(?:'re|\u2019re| are) (?:\w+ )?sorry|we apologi[sz]e"
)


def is_reply(column: Column) -> bool:
    """Whether a column belongs to the owner's reply, by its header or by how its cells sound."""
    if column.is_question or vocab.says_only(column.words, vocab.TEXT):
        return False
    remarks = (vocab.TEXT | vocab.MAYBE_TEXT) - vocab.REVIEW - {"feedback"}
    return (
        column.says(vocab.REPLY)
        or (column.says(vocab.OWNER) and column.says(vocab.ANSWER, remarks))
        or (column.says(vocab.ANSWER) and column.says(vocab.SUBJECT, vocab.REVIEW))
        or sounds_like_owner(column)
    )


def holds_replies(column: Column) -> bool:
    """Whether the cells are the owner's words, and not their date or author. They may be empty."""
    if not (is_reply(column) or vocab.says_only(column.words, vocab.ANSWER)):
        return False
    is_about = column.says(*_ABOUT_A_REPLY, frozenset({"by", "author", "status"}))
    return not is_about and (column.is_empty or (column.has_words and not column.has_names))


def sounds_like_owner(column: Column) -> bool:
    """Whether most cells greet, thank or apologise to a reviewer, and not just at their end."""
    if column.share(_OWNERS_VOICE) <= 0.6:
        return False
    cells = normalise(column.sample.head(_CELLS_SEARCHED))
    return 2 * sum(map(str.__ne__, cells, clean_texts(cells))) < len(cells)


def box_of(column: Column) -> str | None:
    """Tell the "liked" and "disliked" boxes that booking and software sites offer."""
    if not column.is_question and len(column.words - vocab.TEXT - vocab.FILLER) > 2:
        return None
    if not column.is_empty and (not column.has_words or column.ratings > 0.8):
        return None
    return questions.box_of(column.header)
