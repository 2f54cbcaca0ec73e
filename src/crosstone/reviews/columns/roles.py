"""Which columns hold the rating, the date, the group and the label."""

from collections.abc import Callable, Sequence

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.columns.profile import Column, listed
from crosstone.reviews.columns.text import names_the_subject
from crosstone.reviews.columns.voices import is_reply
from crosstone.reviews.labels import SENTIMENTS, canonical_labels

Rank = tuple[int, ...]

_SURE_RATING = frozenset({"rating", "stars", "star", "nps"})
_THE_DAY = frozenset({"published", "created", "posted", "submitted", "submit", "recorded"})
_VERSION = frozenset({"version", "ver", "versione", "versao", "versie", "firmware", "build"})
_OTHER_SOFTWARE = frozenset({"os", "android", "ios", "browser", "api", "sdk", "schema", "survey"})
_MOSTLY = 0.6


def find_rating(columns: Sequence[Column]) -> Column | None:
    """The review's overall rating: not an average, a count or the score of one aspect."""
    best = _top(columns, _rating_rank)
    rivals = [column for column in best if not column.sample.equals(best[0].sample)]
    if not rivals:
        return best[0] if best else None
    if _rating_rank(best[0]) < (3,):
        return None
    raise CrosstoneError(
        f"the rating could be in any of {listed(best)}. "
        "Name the right one with --rating, or pass --rating none."
    )


def find_dates(columns: Sequence[Column]) -> list[Column]:
    """The columns that are equally likely to say when the review was written."""
    return _top(columns, _date_rank)


def find_group(columns: Sequence[Column]) -> Column | None:
    """The place or product that was reviewed, by its name where there is also an id."""
    return next(iter(_top(columns, _group_rank)), None)


def find_version(columns: Sequence[Column]) -> Column | None:
    """The version of the app or firmware that was reviewed."""
    return next(iter(_top(columns, _version_rank)), None)


def find_label(columns: Sequence[Column]) -> Column | None:
    """The column with people's labels. What crosstone predicted is never one."""
    names = {column.name for column in columns}
    is_ours = "confidence" in names and any(name.startswith("p_") for name in names)
    others = [column for column in columns if not (is_ours and column.name == "sentiment")]
    return next(iter(_top(others, _label_rank)), None)


def _top(columns: Sequence[Column], rank: Callable[[Column], Rank]) -> list[Column]:
    ranks = {c: found for c in columns if not is_reply(c) and not c.is_empty and (found := rank(c))}
    best = max(ranks.values(), default=())
    return [column for column, found in ranks.items() if found == best]


def _rating_rank(column: Column) -> Rank:
    words = column.words
    if not column.is_question and column.says(vocab.COUNT - {"total"}, vocab.LABEL, vocab.DERIVED):
        return ()
    if column.ratings < _MOSTLY or ("total" in words and column.says(vocab.REVIEW)):
        return ()
    is_number = column.share(r"\d|[★⭐]") > _MOSTLY
    if vocab.says_only(words - {"number", "num", "no", "to"}, vocab.RATING):
        is_own = column.says(vocab.REVIEW, vocab.PERSON, frozenset({"overall"}))
        is_fixed = column.comes_in_runs and column.share(r"[.,][1-46-9]") > 0.3  # a place's mean
        return (5, not is_fixed, is_number, is_own, column.says(_SURE_RATING), -len(words))
    if column.says(vocab.ID, vocab.DATE - vocab.FILLER) and not column.is_question:
        return ()
    if words and words <= vocab.REVIEW | vocab.FILLER and words & vocab.REVIEW - {"reviews"}:
        return (4,)
    if words & {"overall", "nps"} or {"likely", "recommend"} <= words:
        return (2, 2, is_number, -column.position)
    if column.says(vocab.RATING):
        return () if "total" in words and column.comes_in_runs else (2, 1)
    if column.says(vocab.MAYBE_RATING):
        return (2, 0, is_number)
    if column.share(r"(?i)\d ?(?:/|out of) ?\d|[★⭐]|\d stars?\b|bubble") > _MOSTLY:
        return (1, 1)
    return (3,) if not column.header and _is_small_scale(column) else ()


def _is_small_scale(column: Column) -> bool:
    """Without a header: numbers from 1 to 10 that don't just count the rows."""
    cells = column.sample.to_list()
    is_index = len(cells) > 2 and cells in (
        [str(i) for i in range(start, start + len(cells))] for start in (0, 1)
    )
    return not is_index and column.share(r"^(?:[1-9](?:[.,]\d)?|10(?:[.,]0)?)$") > 0.9


def _date_rank(column: Column) -> Rank:
    is_named = column.says(vocab.DATE) and not column.is_question
    is_other = column.says(vocab.NOT_THE_DAY, vocab.ID, vocab.PERSON - vocab.FILLER)
    if (is_other and not column.says(_THE_DAY, vocab.REVIEW)) or column.says(vocab.TRAIT):
        return ()
    if column.is_numeric and not is_named and column.share(r"^\d\d?\.\d\d?\.\d{4}$") < _MOSTLY:
        return ()
    if not is_named and (column.length > 9 or column.share(r"\d") < _MOSTLY):
        return ()
    if column.dates + column.relative_dates < (0.5 if is_named else 0.8):
        return ()
    return (
        column.dates >= 0.3,
        not column.says(vocab.NEAR_THE_DAY, vocab.NOT_THE_DAY),
        is_named,
        column.says(vocab.REVIEW, _THE_DAY) or vocab.says_only(column.words, vocab.DATE),
        "month" not in column.words,
    )


def _group_rank(column: Column) -> Rank:
    words = column.words
    if column.is_question or column.says(vocab.PERSON, vocab.CONTACT, vocab.COUNT, vocab.TRAIT):
        return ()
    if column.sample.len() >= 20 and column.variety > 0.95:
        return ()
    kinds = vocab.NAME | vocab.ID | vocab.LINK | vocab.FILLER | {"title", "parent", "info"}
    is_id = column.says(vocab.ID, frozenset({"asin", "sku"}))
    if (column.is_numeric or column.ratings > 0.8) and not is_id:
        return ()
    readable = 0 if column.is_link else 1 if is_id else 2
    repeats = column.comes_in_runs or column.is_repetitive
    if column.says(vocab.SUBJECT) and words <= vocab.SUBJECT | kinds | vocab.REVIEW:
        return (3, readable, "brand" not in words, "parent" not in words)
    if names_the_subject(column) or (words == {"name"} and column.comes_in_runs):
        return (3, 2, False, False)
    if words & {"location", "site"} and column.says(vocab.NAME, vocab.ID):
        return (3, readable, False, False)
    if column.is_link and repeats and not column.says(vocab.REVIEW):
        return (1, 1)
    if vocab.says_only(words - vocab.NAME, vocab.MAYBE_SUBJECT) and repeats and column.has_words:
        is_country = column.share(r"^[A-Z]{2}$") > 0.5
        return (1, 0) if column.sample.n_unique() > 1 and not is_country else ()
    return ()


def _version_rank(column: Column) -> Rank:
    if column.says(_OTHER_SOFTWARE) and not column.says(frozenset({"app", "firmware"})):
        return ()
    is_dotted = column.share(r"^\D{0,12}\d+\.\d") > _MOSTLY
    if column.says(_VERSION) and column.share(r"^\D{0,12}\d") > _MOSTLY and column.length < 4:
        return (2, is_dotted, column.values.count())
    is_plain = column.share(r"^(?:[vV]\d+(?:\.\d+)*|\d{1,4}\.\d\d?\.\d\d?)(?:[-+ ]\S+)?$") > 0.8
    return (1,) if is_plain and column.dates < 0.9 and not column.says(vocab.DATE) else ()


def _label_rank(column: Column) -> Rank:
    if column.says(vocab.DERIVED) or column.length > 5:
        return ()
    is_named = vocab.says_only(column.words - {"true", "ground", "manual", "human"}, vocab.LABEL)
    if not is_named and column.header and not column.says(vocab.LABEL):
        return ()
    if column.sample.len() >= 40 and column.variety > 0.5:
        return ()
    is_sentiment = set(canonical_labels(column.sample)) <= {*SENTIMENTS, "mixed", None}
    if is_named:
        return (2, column.says(frozenset({"label", "labels"})), is_sentiment)
    is_plain = not column.is_numeric or column.share(r"^(?:0|-?1)$") == 1
    return (1,) if is_sentiment and is_plain and column.share(r"\d\D|[★⭐]") == 0 else ()
