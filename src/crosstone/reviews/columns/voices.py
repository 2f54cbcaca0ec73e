"""Columns in which the owner speaks, and not the reviewer."""

from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cleaning import normalise
from crosstone.reviews.columns.profile import MOSTLY, Column
from crosstone.reviews.replies import without_replies
from crosstone.reviews.reply_phrases import NOT_A_GUEST

_ABOUT_A_REPLY = (vocab.DATE - vocab.FILLER, vocab.NAME, vocab.ID, vocab.LINK, vocab.COUNT)
_CELLS_SEARCHED = 50
_OWNERS_VOICE = (
    r"(?i)^(?:dear|estimad[oa]|cher|chère|sehr geehrter?) \w"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot)? for (?:taking the time|sharing|staying"
    r"|choosing|(?:your|the) (?:\w+ )?(?:review|feedback|comments?|stars|rating))"
    r"|we(?:'re|\u2019re| are) (?:\w+ )?sorry|we apologi[sz]e|^(?:hi|hello) \w+, (?:we|sorry|thank)"
    r"|(?:glad|pleased|happy|sorry) (?:to hear|(?:that )?you (?:like|love|enjoy|had))"
)
_TO_A_BUSINESS = rf"(?i)^dear (?:\w+ ){{0,2}}{NOT_A_GUEST}"


def is_reply(column: Column) -> bool:
    """Whether a column belongs to the owner's reply, by its header or by how its cells sound."""
    if column.is_question or column.says_only(vocab.TEXT):
        return False
    remarks = (vocab.TEXT | vocab.MAYBE_TEXT) - vocab.REVIEW - {"feedback"}
    is_owners = column.says(vocab.OWNER) and not column.says({"to", "for", "on", "about"})
    return (
        column.says(vocab.REPLY)
        or (is_owners and column.says(vocab.ANSWER, remarks))
        or (column.says(vocab.ANSWER) and column.says(vocab.SUBJECT, vocab.REVIEW))
        or sounds_like_owner(column)
    )


def holds_replies(column: Column) -> bool:
    """Whether the cells are the owner's words, and not their date or author. They may be empty."""
    if not (is_reply(column) or column.says_only(vocab.ANSWER)):
        return False
    is_about = column.says(*_ABOUT_A_REPLY, {"by", "author", "status"})
    return not is_about and (column.is_empty or (column.has_words and not column.has_full_names))


def sounds_like_owner(column: Column) -> bool:
    """Whether most cells greet, thank or apologise to a reviewer, and not just at their end."""
    if column.share(_OWNERS_VOICE) - column.share(_TO_A_BUSINESS) <= MOSTLY:
        return False
    cells = normalise(column.sample.head(_CELLS_SEARCHED))
    return 2 * sum(map(str.__ne__, cells, without_replies(cells, keep_whole=True))) < len(cells)
