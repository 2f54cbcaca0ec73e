"""What a column's header says and what a sample of its cells looks like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.cells import as_values
from crosstone.reviews.dates import date_share, relative_share
from crosstone.reviews.questions import is_question
from crosstone.reviews.scales import parse_rating

_SAMPLE = 500
_PARSED_SAMPLE = 60
_NUMBER = r"^[-+]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?%?$"
_LINK = r"^(?:https?://|www\.|/\w+/)\S*$"
_NOT_WORDS = (
    rf"{_LINK}|^\S+@\S+$|^[^\p{{L}}\p{{Extended_Pictographic}}]*$|^[!-~]*\d[!-~]*$"
    r"""|^\[\s*['"{\d]|^\{\s*['"]|^(?i:true|false)$"""
)
_PERSONAL_NAME = r"^\p{Lu}[\p{L}'.-]*(?: (?:\p{Lu}[\p{L}'.-]*|van|von|de|der|da|di|\d+)){0,3}$"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"


@dataclass(frozen=True, eq=False)
class Column:
    """A column, with a sample of its filled cells spread over all rows."""

    name: str
    position: int
    header: str  # "" where the file has none
    values: pl.Series

    @cached_property
    def words(self) -> frozenset[str]:
        return vocab.words_of(self.header)

    @cached_property
    def is_question(self) -> bool:
        return is_question(self.header)

    @cached_property
    def sample(self) -> pl.Series:
        return as_values(_spread(self.values.drop_nulls(), _SAMPLE)).drop_nulls().str.head(2_000)

    @property
    def is_empty(self) -> bool:
        return self.sample.is_empty()

    @cached_property
    def variety(self) -> float:
        """Distinct cells as a share of the sample."""
        return self.sample.n_unique() / max(self.sample.len(), 1)

    @cached_property
    def length(self) -> float:
        """Mean words a cell. Two characters count as one where a script has no spaces."""
        words = self.sample.str.count_matches(r"\S+") + self.sample.str.count_matches(_UNSPACED) / 2
        return float(words.sum()) / max(words.len(), 1)

    @cached_property
    def comes_in_runs(self) -> bool:
        """Whether neighbouring rows mostly agree, as the name of the reviewed place does."""
        cells = self.values.drop_nulls().head(_SAMPLE)
        return cells.len() >= 5 and int((cells == cells.shift()).sum()) >= 0.6 * cells.len()

    @cached_property
    def dates(self) -> float:
        return date_share(_spread(self.sample, _PARSED_SAMPLE)) if self.length < 14 else 0.0

    @cached_property
    def relative_dates(self) -> float:
        return relative_share(_spread(self.sample, _PARSED_SAMPLE))

    @cached_property
    def ratings(self) -> float:
        found = [parse_rating(cell) for cell in _spread(self.sample, _PARSED_SAMPLE)]
        return sum(-10 <= rating.value <= 100 for rating in found if rating) / max(len(found), 1)

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(_NUMBER) > 0.8

    @cached_property
    def is_link(self) -> bool:
        return self.share(_LINK) > 0.5

    @cached_property
    def has_words(self) -> bool:
        """Whether the cells are words, not numbers, ids, links or lists."""
        return not self.is_empty and self.share(_NOT_WORDS) <= 0.6

    @cached_property
    def has_names(self) -> bool:
        """Whether the cells look like the names of people."""
        return self.share(_PERSONAL_NAME) >= 0.8 and self.length > 1.3

    @cached_property
    def is_prose(self) -> bool:
        """Whether the cells are sentences, not one phrase with its number or date changing."""
        if not self.has_words or self.length < 2.5 or self.has_names:
            return False
        if self.length >= 8 and self.share(r"\d") < 0.9:
            return True
        is_formula = self.share(r"\d") > 0.7 and (
            self.sample.str.replace_all(r"\d+", "").n_unique() <= 3 and self.length < 6
        )
        return not is_formula and max(self.ratings, self.dates, self.relative_dates) < 0.6

    @property
    def is_repetitive(self) -> bool:
        return self.sample.len() >= 10 and self.variety < 0.3

    def share(self, pattern: str) -> float:
        """The share of the sample in which a pattern occurs."""
        return int(self.sample.str.contains(pattern).sum()) / max(self.sample.len(), 1)

    def says(self, *roles: frozenset[str]) -> bool:
        """Whether the header has a word of any of these roles."""
        return any(self.words & role for role in roles)


def profile(records: pl.DataFrame, has_header: bool, questions: dict[str, str]) -> list[Column]:
    """Describe each column. Nothing is computed until it is asked for."""

    def header(name: str, position: int) -> str:
        is_named = has_header and name not in (f"column_{position}", str(position))
        return questions.get(name) or (name if is_named else "")

    return [
        Column(cells.name, position, header(cells.name, position), cells)
        for position, cells in enumerate(records.get_columns())
    ]


def named(columns: Sequence[Column], wanted: str | int, option: str) -> Column | None:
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


def listed(columns: Iterable[Column]) -> str:
    """Columns as a message names them."""
    names = [f'"{c.name[:60]}"' if c.header else str(c.position) for c in columns]
    return ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "")


def _spread(cells: pl.Series, size: int) -> pl.Series:
    if cells.len() <= size:
        return cells
    # Irregular steps, so that a file that cycles through its products shows them all.
    step = cells.len() / size
    return cells.gather([int((i + i * 0.618034 % 1) * step) for i in range(size)])
