"""What a column's header says and what a sample of its cells looks like."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, partial

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.parts import Parts
from crosstone.reviews import questions
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.answers import is_empty_answer
from crosstone.reviews.cells import as_text, as_values
from crosstone.reviews.dates import RELATIVE, date_share
from crosstone.reviews.language import is_common_english
from crosstone.reviews.reading import Overrides
from crosstone.reviews.scales import parse_rating

#: The share of a column's cells that settles what it holds.
MOSTLY = 0.6
#: A closed question seldom offers more.
FEW_OPTIONS = 7

_ROLES = ("title", "rating", "date", "group", "label")
_ROLE_OPTIONS = {role: f"--{role}" for role in _ROLES} | {"version": "--version-column"}
_SAMPLE = 500
_PARSED_SAMPLE = 60
_NUMBER = r"^[-+]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?%?$"
_LINK = r"^(?:https?://|www\.|/\w+/)\S*$"
_NOT_WORDS = (
    rf"{_LINK}|^\S+@\S+$|^[^\p{{L}}\p{{Extended_Pictographic}}]*$|^[!-~]*\d[!-~]*$|^Mozilla/"
    r"""|^\[\s*['"{\d]|^\{\s*['"]|^(?i:true|false)$"""
)
_PERSONAL_NAME = r"^\p{Lu}[\p{L}'.-]*(?: (?:\p{Lu}[\p{L}'.-]*|van|von|de|der|da|di|\d+)){0,3}$"
_YES = r"(?i)^(?:yes|ja|oui|s[iíì]m?)\W*$"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_VERDICT = (
    r"(?i)\b(?:stars?|great|good|nice|best|love[sd]?|excel\w+|excep\w+|super\w*|amazing|perfe\w+"
    r"|awesome|wonderful|ok|very|not|bad|poor|worst|terrible|awful|disappoint\w+|gut\w*|sehr)\b"
)


@dataclass(frozen=True, eq=False)
class Column:
    """A column, with a sample of its filled cells spread over all rows."""

    name: str
    position: int
    header: str  # "" where the file has none
    load: Callable[[], pl.Series]
    shared_words: frozenset[str] = frozenset()  # in most headers, so they say nothing of this one

    @property
    def values(self) -> pl.Series:
        """Every cell. They are not kept, since a large file's columns would not all fit."""
        return self.load()

    @cached_property
    def _drawn(self) -> pl.Series:
        # Through a list, or these few cells would keep the whole column in memory.
        cells = as_text(spread(self.values.drop_nulls(), _SAMPLE)).to_list()
        return pl.Series(self.name, cells, pl.String)

    @cached_property
    def words(self) -> frozenset[str]:
        words = vocab.words_of(self.header)
        return words - self.shared_words or words

    @cached_property
    def is_question(self) -> bool:
        return questions.is_question(self.header)

    @cached_property
    def box(self) -> str | None:
        return questions.box_of(self.header)

    @cached_property
    def sample(self) -> pl.Series:
        return as_values(self._drawn).drop_nulls().str.head(2_000)

    @property
    def is_empty(self) -> bool:
        return self.sample.is_empty()

    @cached_property
    def filled(self) -> float:
        """The share of the records that have a cell."""
        values = self.values
        return self.sample.len() * max(values.count() / _SAMPLE, 1) / values.len()

    @cached_property
    def distinct(self) -> int:
        return self.sample.n_unique()

    @property
    def variety(self) -> float:
        """Distinct cells as a share of the sample."""
        return self.distinct / max(self.sample.len(), 1)

    @cached_property
    def options(self) -> pl.Series:
        """What the cells would offer if they were a form's options, of which several are ticked."""
        cell = pl.first()
        said = cell.filter(~is_empty_answer(cell, self.box)).str.replace_all(r"\d+", "")
        parts = said.str.extract_all(r"(?s)^.*[.!?]$|[^,;|\n]+")
        return self.sample.to_frame().select(parts.explode().str.strip_chars()).to_series()

    @cached_property
    def novelty(self) -> float:
        """The share of characters that repeat no earlier option, so that "good" weighs little."""
        sizes = self.options.str.len_chars()
        total = float(sizes.sum())
        return float(sizes.filter(self.options.is_first_distinct()).sum()) / total if total else 1.0

    @cached_property
    def is_typed(self) -> bool:
        """Whether answers are as uneven as people type them. A form spells each option one way."""
        cells = self._drawn.drop_nulls().str.head(200)
        plain = cells.str.to_lowercase().str.replace_all(r"\W", "").alias("plain")
        variants = cells.n_unique() - plain.n_unique()
        empty = cells.filter(pl.select(is_empty_answer(pl.lit(cells), self.box)).to_series())
        is_varied = self.options.n_unique() > FEW_OPTIONS
        is_uneven = (
            variants >= max(1, 0.1 * plain.n_unique())
            or (is_varied and 0.15 <= self.share(r"^\p{Ll}+\b") <= 0.85)
            or (is_varied and min(self.variety, self.novelty) > 0.5)
            or empty.filter(empty.str.contains(r"^\p{Ll}")).n_unique() > 1
        )
        return is_uneven and self.has_phrases and self.share(_YES) < 0.15

    @cached_property
    def lengths(self) -> pl.Series:
        """Words in each cell. Two characters count as one where a script has no spaces."""
        spaced = self.sample.str.count_matches(rf"[^\s{_UNSPACED}]+")
        return spaced + self.sample.str.count_matches(_UNSPACED) / 2

    @cached_property
    def length(self) -> float:
        return float(self.lengths.sum()) / max(self.sample.len(), 1)

    @cached_property
    def lower_case(self) -> float:
        """The share of words that start with no capital or digit: high in prose, low in names."""
        others = self.sample.str.count_matches(r"(?:^|\s)[^\s\p{L}]*[\p{Lu}\d]")
        return 1 - float(others.sum()) / max(float(self.lengths.sum()), 1)

    @cached_property
    def has_everyday_words(self) -> bool:
        """Whether about half of the different words, or more, are common in English."""
        words = set(self.sample.str.to_lowercase().str.extract_all(r"\p{L}{2,}").explode()) - {None}
        return sum(map(is_common_english, words)) > 0.45 * len(words)

    @cached_property
    def comes_in_runs(self) -> bool:
        """Whether neighbouring rows agree far more than by chance, as a place's name does."""
        cells = self.values.drop_nulls()
        by_chance = 1 - float((self.sample.unique_counts() / self.sample.len()).pow(2).sum())
        changes = int((cells != cells.shift()).sum())
        return self.sample.len() >= 5 and changes <= 0.4 * by_chance * cells.len()

    @cached_property
    def dates(self) -> float:
        return date_share(spread(self.sample, _PARSED_SAMPLE)) if self.length < 14 else 0.0

    @cached_property
    def relative_dates(self) -> float:
        cells = spread(self.sample, _PARSED_SAMPLE)
        is_relative = cells.str.contains(RELATIVE) & (cells.str.len_chars() < 40)
        return int(is_relative.sum()) / max(cells.len(), 1)

    @cached_property
    def numbers(self) -> list[float]:
        """The values of those sampled cells that are written as a rating could be."""
        found = map(parse_rating, spread(self.sample, _PARSED_SAMPLE))
        return sorted(rating.value for rating in found if rating)

    @cached_property
    def ratings(self) -> float:
        sampled = min(max(self.sample.len(), 1), _PARSED_SAMPLE)
        return sum(-10 <= number <= 100 for number in self.numbers) / sampled

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(_NUMBER) > 0.8

    @cached_property
    def is_link(self) -> bool:
        return self.share(_LINK) > 0.5

    @cached_property
    def has_words(self) -> bool:
        """Whether the cells are words, not numbers, ids, links or lists."""
        return not self.is_empty and self.share(_NOT_WORDS) <= MOSTLY

    @cached_property
    def has_phrases(self) -> bool:
        """Whether they are words, and don't just spell out a rating or a date."""
        return self.has_words and max(self.ratings, self.dates, self.relative_dates) < MOSTLY

    @cached_property
    def has_names(self) -> bool:
        """Whether the cells could be the names of people."""
        return self.share(_PERSONAL_NAME) >= 0.8

    @property
    def has_full_names(self) -> bool:
        return self.has_names and self.length > 1.3

    @cached_property
    def is_capitalised(self) -> bool:
        """Whether the cells are written as the names of things are, with no verdict in them."""
        is_cased = self.share(r"^\W*[\p{Lu}\d]") >= 0.8 and self.share(r"\b\p{Ll}{4}") < 0.25
        return is_cased and not self.has_verdicts

    @cached_property
    def has_verdicts(self) -> bool:
        return self.share(_VERDICT) >= 0.15

    def share(self, pattern: str) -> float:
        """The share of the sample in which a pattern occurs."""
        return int(self.sample.str.contains(pattern).sum()) / max(self.sample.len(), 1)

    def says(self, *roles: Set[str]) -> bool:
        """Whether the header has a word of any of these roles."""
        return any(self.words & role for role in roles)

    def says_only(self, role: frozenset[str]) -> bool:
        return vocab.says_only(self.words, role)


def profile(
    records: pl.DataFrame | Parts, has_header: bool, questions: dict[str, str]
) -> list[Column]:
    """Describe each column. Nothing is computed until it is asked for."""

    def header(name: str, position: int) -> str:
        is_named = has_header and name not in (f"column_{position}", str(position))
        return questions.get(name) or (name if is_named else "")

    headers = [header(name, position) for position, name in enumerate(records.columns)]
    uses = Counter(word for each in headers for word in vocab.words_of(each))
    shared = frozenset(word for word in uses if uses[word] > max(3, MOSTLY * len(headers)))
    shared = frozenset() if shared <= vocab.PERSON else shared - vocab.TEXT - vocab.SUBJECT
    return [
        Column(name, position, headers[position], partial(records.__getitem__, name), shared)
        for position, name in enumerate(records.columns)
    ]


def named_roles(columns: Sequence[Column], overrides: Overrides) -> dict[str, Column | None]:
    """The column, or None, for each role that the user has settled."""
    return {
        role: _named(columns, wanted, option)
        for role, option in _ROLE_OPTIONS.items()
        if (wanted := getattr(overrides, role)) is not None
    }


def _named(columns: Sequence[Column], wanted: str | int, option: str) -> Column | None:
    """The column that an option names, or None for the word "none"."""
    key = str(wanted).strip().casefold()
    if key == "none":
        return None
    matches = (
        [column for column in columns if column.name == wanted]
        or [c for c in columns if isinstance(wanted, str) and c.name.strip().casefold() == key]
        or [column for column in columns if str(column.position) == key]
    )
    if not matches:
        raise CrosstoneError(
            f'{option} names the column "{wanted}", but its columns are {listed(columns)}.'
        )
    return matches[0]


def all_named(
    columns: Sequence[Column], wanted: Sequence[str | int] | int | None, option: str
) -> list[Column]:
    """The columns that an option names, once or several times."""
    names = [wanted] if isinstance(wanted, str | int) else wanted or []
    return list(dict.fromkeys(filter(None, (_named(columns, name, option) for name in names))))


def listed(columns: Iterable[Column]) -> str:
    """Columns as a message names them."""
    names = [f'"{c.name[:60]}"' if c.header else str(c.position) for c in columns]
    return ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "")


def spread(cells: pl.Series, size: int) -> pl.Series:
    """At most `size` cells, from all over the column."""
    if cells.len() <= size:
        return cells
    # Irregular steps, so that a file that cycles through its products shows them all.
    step = cells.len() / size
    return cells.gather([int((i + i * 0.618034 % 1) * step) for i in range(size)])
