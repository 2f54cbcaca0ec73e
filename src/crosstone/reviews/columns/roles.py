"""Which columns hold the rating, the date, the group and the label."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import as_values
from crosstone.reviews.columns.identifying import names_staff
from crosstone.reviews.columns.profile import MOSTLY, Column, all_named, listed, named_roles
from crosstone.reviews.columns.text import TextColumns, names_the_subject
from crosstone.reviews.columns.voices import is_reply
from crosstone.reviews.dates import parse_dates
from crosstone.reviews.labels import SENTIMENTS, canonical_labels
from crosstone.reviews.questions import asks_to_recommend
from crosstone.reviews.ratings import parse_ratings
from crosstone.reviews.reading import Overrides

Rank = tuple[int, ...]

_SURE_RATING = frozenset({"rating", "stars", "star", "nps"})
_THE_DAY = frozenset({"published", "created", "posted", "submitted", "submit", "recorded"})
_VERSION = frozenset({"version", "ver", "versione", "versao", "versie", "firmware", "build"})
_OTHER_SOFTWARE = frozenset({"os", "android", "ios", "browser", "api", "sdk", "schema", "survey"})
_OVERALL = frozenset({"overall", "nps", "insgesamt", "globalement", "gesamteindruck"})
_NO_PART = (
    r"(?i)^(?:[a-z]{2}(?:[-_][a-z]{2})?|usa|united \w+|india|germany|france|canada|spain|english"
    r"|(?:fe)?male|promoter|passive|detractor|positive?|negative?|medium|.*verified.*|.*agree)$"
)
_MOST_PARTS = 50


class Roles:
    """Gives each role the column that the user named for it, or else the best one still free."""

    def __init__(self, columns: Sequence[Column], text: TextColumns, overrides: Overrides) -> None:
        self.taken = named_roles(columns, overrides)
        self.personal = all_named(columns, overrides.personal, "--personal")
        used = {*text.text, text.title, *(column.name for column in self.taken.values() if column)}
        if both := [column for column in self.personal if column.name in used]:
            raise CrosstoneError(f"{listed(both)} can't both be --personal and have a role.")
        self.notes: list[str] = []
        self.free = [c for c in columns if c.name not in used and c not in self.personal]

    def take(self, role: str, find: Callable[[Sequence[Column]], Column | None]) -> Column | None:
        """The column of a role, which no later role can then have."""
        if role not in self.taken:
            found = self.taken[role] = find(self.free)
            self.free = [column for column in self.free if column is not found]
            # Joined exports have a column each for one role, filled in their own rows.
            while found and (other := find([c for c in self.free if _are_disjoint(found, c)])):
                if role == "rating" and _scale_of(found) != _scale_of(other):
                    self.notes.append(f"{listed([other])} is on another scale, and is not read.")
                    break
                self.notes.append(f"{listed([other])} is read as part of {listed([found])}.")
                self.free.remove(other)
                cells = as_values(found.values).fill_null(as_values(other.values))
                found = self.taken[role] = replace(found, load=cells.clone)
        return self.taken[role]


def find_rating(columns: Sequence[Column]) -> Column | None:
    """The review's overall rating: not an average, a count or the score of one aspect."""
    best = _top(columns, _rating_rank)
    fullest = max((column.filled for column in best), default=0)
    best = [column for column in best if column.filled > fullest - 0.2]
    rivals = [column for column in best if not column.sample.equals(best[0].sample)]
    rivals = [column for column in rivals if not _are_disjoint(column, best[0])]
    if not rivals:
        return best[0] if best else None
    if _rating_rank(best[0]) < (3,):
        return None
    raise CrosstoneError(
        f"the rating could be in any of {listed(best)}. "
        "Name the right one with --rating, or pass --rating none."
    )


def rating_candidates(columns: Sequence[Column]) -> list[Column]:
    """The columns that could stand in for a rating that turns out to be none."""
    return [c for c in columns if not c.says(vocab.ID) and not is_reply(c) and _is_on_a_scale(c)]


def rating_header(rating: Column, others: Sequence[Column]) -> str:
    """A bare "Score" is an NPS where another column sorts people into promoters and detractors."""
    is_nps = any(other.share(r"(?i)^(?:promoter|passive|detractor)s?$") > 0.9 for other in others)
    return rating.header + " NPS" * is_nps


def find_date(columns: Sequence[Column], day_first: bool | None) -> Column | None:
    """When the review was written. Of two such columns, one may settle what 01/02/2024 means."""
    best = _top(columns, _date_rank)
    for column in best if best[1:] else ():
        with suppress(CrosstoneError):
            parse_dates(column.values, day_first)
            return column
    return next(iter(best), None)


def find_group(columns: Sequence[Column]) -> Column | None:
    """The place or product that was reviewed, by its name where there is also an id."""
    best = _top(columns, _group_rank)
    is_open = best[1:] and _group_rank(best[0]) == (0,)
    return None if is_open else next(iter(best), None)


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


def _are_disjoint(first: Column, second: Column) -> bool:
    # The samples settle most pairs at no cost.
    if first.filled > 0.999 or second.is_empty or first.filled + second.filled > 1.2:
        return False
    return not (
        as_values(first.values).is_not_null() & as_values(second.values).is_not_null()
    ).any()


def _scale_of(rating: Column) -> tuple[float, float]:
    return parse_ratings(rating.values, rating.header).scale


def _is_on_a_scale(column: Column) -> bool:
    """Whether the cells could be ratings: not a constant, a probability, a count or an average."""
    if column.ratings < MOSTLY or column.says({"captcha", "recaptcha"}):
        return False
    if not column.is_question and column.says(vocab.COUNT - {"total"}, vocab.LABEL, vocab.DERIVED):
        return False
    if column.sample.len() >= 20 and column.distinct == 1:
        return as_values(column.values).drop_nulls().n_unique() > 1
    numbers = column.numbers
    middle, high = numbers[len(numbers) // 2], numbers[int(0.9 * len(numbers))]
    is_fine = sum(bool(2 * number % 1) for number in numbers) > 0.05 * len(numbers)
    cells = column.sample.str.replace(",", ".").cast(pl.Float64, strict=False)
    # A scale has a top, where votes trail off upwards.
    has_tail = cells.filter(cells > max(10, 2 * high)).n_unique() > 3
    is_low = middle < 0.3 * high if high > 10 else middle <= 0.5 * high and has_tail
    is_count = len(numbers) >= 20 and is_low
    is_sorted = column.distinct > 5 and (cells.is_sorted() or cells.is_sorted(descending=True))
    is_mean = is_fine and column.comes_in_runs and not is_sorted
    return not (is_count or is_mean or (is_fine and numbers[-1] <= 1))


def _rating_rank(column: Column) -> Rank:
    words = column.words
    if not _is_on_a_scale(column) or ("total" in words and column.says(vocab.REVIEW)):
        return ()
    is_number = column.share(r"\d|[★⭐]") > MOSTLY
    if vocab.says_only(words - {"number", "num", "no", "to"}, vocab.RATING):
        is_own = column.says(vocab.REVIEW, vocab.PERSON, {"overall"})
        return (5, is_number, is_own, column.says(_SURE_RATING), -len(words))
    if column.says(vocab.ID, vocab.DATE - vocab.FILLER) and not column.is_question:
        return ()
    if words <= vocab.REVIEW | vocab.FILLER and words & vocab.REVIEW - {"reviews"}:
        return (4,)
    if column.says(_OVERALL) or (is_number and asks_to_recommend(column.header)):
        return (2, 2, is_number, -column.position)
    if column.says(vocab.RATING):
        return () if "total" in words and column.comes_in_runs else (2, 1)
    if column.says(vocab.MAYBE_RATING):
        return (2, 0, is_number)
    if column.share(r"(?i)\d ?(?:/|out of) ?\d|[★⭐]|\d stars?\b|bubble") > MOSTLY:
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
    is_named = column.says(vocab.DATE, {"modified", "updated"}) and not column.is_question
    is_other = column.says(vocab.NOT_THE_DAY, vocab.ID, vocab.PERSON - vocab.FILLER)
    if (is_other and not column.says(_THE_DAY, vocab.REVIEW)) or column.says(vocab.TRAIT):
        return ()
    if column.is_numeric and not is_named and column.share(r"^\d\d?\.\d\d?\.\d{4}$") < MOSTLY:
        return ()
    if not is_named and (column.length > 9 or column.share(r"\d") < MOSTLY):
        return ()
    if column.dates + column.relative_dates < (0.5 if is_named else 0.8):
        return ()
    return (
        column.dates >= 0.3,
        not column.says(vocab.NEAR_THE_DAY, vocab.NOT_THE_DAY),
        is_named,
        column.says(vocab.RATING, {"reviewed", "scored"}),
        column.says(vocab.TEXT, _THE_DAY) or column.says_only(vocab.DATE),
        "month" not in column.words,
    )


def _group_rank(column: Column) -> Rank:
    words = column.words
    if column.is_question or column.says(vocab.PERSON, vocab.CONTACT, vocab.COUNT, vocab.TRAIT):
        return ()
    if names_staff(column):
        return ()
    is_id = column.says(vocab.ID, {"asin", "sku"}) and not column.says(vocab.NAME)
    if not is_id and not column.is_link and (column.is_numeric or column.ratings > 0.8):
        return ()
    readable = 0 if column.is_link else 1 if is_id else 2
    repeats = column.sample.len() < 20 or column.variety <= 0.95
    kinds = vocab.NAME | vocab.ID | vocab.LINK | {"title", "parent", "info"}
    is_named = vocab.says_only(words - kinds, vocab.SUBJECT) or (
        column.says({"location", "site"}) and column.says(vocab.NAME, vocab.ID)
    )
    if (is_named and repeats) or names_the_subject(column):
        return (3, repeats, readable, is_named and not column.says({"brand", "parent"}))
    if not (column.comes_in_runs or column.variety < 0.3) or column.says(vocab.REVIEW):
        return ()
    if column.is_link:
        return (2, False)
    if not _names_parts(column):
        return ()
    if column.comes_in_runs:
        return (2, True, column.is_capitalised)
    if vocab.says_only(words - vocab.NAME, vocab.MAYBE_SUBJECT):
        return (1,)
    # In any order, and under an unknown header, only a few proper names are sure enough.
    is_proper = column.is_capitalised and (column.length > 1.3 or not column.has_everyday_words)
    return (0,) if is_proper and column.distinct <= 12 and not column.says(vocab.NAME) else ()


def _names_parts(column: Column) -> bool:
    """Whether a few values split the file, and say nothing of the writer or of the verdict."""
    return (
        2 <= column.distinct <= _MOST_PARTS
        and column.has_phrases
        and column.filled > 0.9
        and column.length < 8
        and not (column.has_verdicts or column.share(_NO_PART) > 0.3)
        and not column.says(vocab.DATE - vocab.FILLER, vocab.LABEL, vocab.RATING, vocab.OWNER)
    )


def _version_rank(column: Column) -> Rank:
    if column.says(_OTHER_SOFTWARE) and not column.says({"app", "firmware"}):
        return ()
    is_dotted = column.share(r"^\D{0,12}\d+\.\d") > MOSTLY
    if column.says(_VERSION) and column.share(r"^\D{0,12}\d") > MOSTLY and column.length < 4:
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
        return (2, column.says({"label", "labels"}), is_sentiment)
    is_plain = not column.is_numeric or column.share(r"^(?:0|-?1)$") == 1
    return (1,) if is_sentiment and is_plain and column.share(r"\d\D|[★⭐]") == 0 else ()
