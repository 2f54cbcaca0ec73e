"""The words of a file's clauses, and which of them may go into a name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import polars as pl

from crosstone.arrays import Bools
from crosstone.encoders.bags import counted

#: A word that fewer reviews use could point to one of them.
SEVERAL = 3

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
#: Scripts without spaces are matched in runs.
WORD = rf"[{_UNSPACED}]+|[^\W\d_]+(?:['-][^\W\d_]+)*"
UNSPACED = re.compile(f"[{_UNSPACED}]")
words_of = re.compile(WORD).findall
#: Written with a capital, though they name a feature and not its maker.
CAPITALISED_TERMS = ("bluetooth", "wifi", "wi-fi", "internet", "english", "android", "windows")
#: German gives every noun a capital.
IS_GERMAN = pl.col("language") == "de"

_TOKEN = rf"{WORD}|\d+|\S"
#: Nouns that only say when, who or which one.
CIRCUMSTANCE = re.compile(
    r"(?:second|minute|min|hour|night|morning|week|month|reviewer|item|product|unit|model|guest"
    r"|passenger|user|person|friend|wife|husband|couple|part|side)s?|(?:wo)?m[ae]n"
)
_ENDING = re.compile(r"(?<=\w\w\w)(?:ing|ed|ie[sd]|e?(?<!s)s|e|(?<![aeou])y)$")
_DOUBLED = re.compile(r"(?<=\w\w)(\w)\1$")
_MOSTLY, _AS_TARGET, _AS_NOUN, _AS_VERB = 0.5, 0.4, 0.08, 0.25
_AFTER_ARTICLE = (
    r"\b(?:the|an?|my|our|your|their|this|no) \w+"
    r"(?:$|[^\w -]| (?:is|was|are|were|has|had|and|of|in|to|for|at|on|with|from|that|i)\b)"
)


def stems(text: str) -> list[str]:
    """Words without their usual English endings. Pairs of letters stand in where none is spaced."""
    return [stem for word in words_of(text.lower()) for stem in word_stems(word)]


@lru_cache(maxsize=100_000)
def word_stems(word: str) -> tuple[str, ...]:
    """The same for a lower-case text that will come up again, such as a word."""
    found: list[str] = []
    for part in words_of(word):
        if UNSPACED.match(part):
            found += [part[i : i + 2] for i in range(max(1, len(part) - 1))]
        else:
            # Six letters at most, which also serves for the endings of other languages.
            found.append(_DOUBLED.sub(r"\1", _ENDING.sub("", part.replace("'", "")))[:6])
    return tuple(found)


class Bags:
    """Texts as bags of lower-case words, so that work on a word is done once for all of them."""

    def __init__(self, texts: pl.Series) -> None:
        split = texts.str.to_lowercase().str.extract_all(_TOKEN)
        said = split.explode(empty_as_null=False)
        distinct = said.unique(maintain_order=True)
        #: The distinct words, numbers and marks.
        self.words: list[str] = distinct.to_list()
        #: A row for each text, and a column for each of the `words`.
        self.counts = counted(
            said.cast(pl.Enum(distinct)).to_physical().to_numpy(),
            split.list.len().to_numpy(),
            len(distinct),
        )

    def have(self, test: Callable[[str], bool]) -> Bools:
        """Whether each text has a word that passes the test."""
        return np.asarray(self.counts @ np.fromiter(map(test, self.words), np.float32) > 0)

    def hold_stems(self, word_lists: Sequence[Sequence[str]]) -> Bools:
        """Whether each text (row) has a word of each list (column), with any ending."""
        columns = [
            [word for stem in stems(" ".join(words)) for word in self._by_stem.get(stem, ())]
            for words in word_lists
        ]
        listed = counted(list(chain(*columns)), list(map(len, columns)), len(self.words))
        return np.asarray((self.counts @ listed.T).astype(bool).toarray())

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, word in enumerate(self.words):
            for stem in word_stems(word):
                columns.setdefault(stem, []).append(column)
        return columns


def capitals(clauses: pl.DataFrame) -> pl.DataFrame:
    """Each `word`, the `reviews` that capitalise it in mid-sentence, and that `share`."""
    text, word = pl.col("clause").str, pl.col("word")
    # Some people capitalise every word.
    is_plain = text.count_matches(r"\b\p{Lu}") < 0.5 * text.count_matches(r"\b\p{L}")
    words = (
        clauses.filter(is_plain)
        .select("record", word=text.extract_all(WORD).list.slice(1))
        .explode("word")
        .drop_nulls()
    )
    has_capital = word.str.contains(r"^\p{Lu}.*\p{Ll}") & ~word.str.starts_with("I'")
    return (
        words.group_by(lower=word.str.to_lowercase().str.strip_suffix("'s"))
        .agg(reviews=pl.col("record").filter(has_capital).n_unique(), share=has_capital.mean())
        .filter(~pl.col("lower").is_in(CAPITALISED_TERMS))
        .rename({"lower": "word"})
    )


class Vocabulary:
    """How many of a file's reviews use each word, and as what."""

    def __init__(self, clauses: pl.DataFrame) -> None:
        def users(pattern: str, column: str = "clause") -> Counter[str]:
            found = pl.col(column).str.to_lowercase().str.extract_all(pattern)
            said = clauses.select("record", found).explode(column).drop_nulls().unique()
            uses = {(record, stem) for record, text in said.rows() for stem in word_stems(text)}
            return Counter(stem for _, stem in uses)

        def often(pattern: str, share: float, column: str = "clause") -> set[str]:
            counts = users(pattern, column)
            return {stem for stem, count in counts.items() if count > share * self.reviews[stem]}

        self.reviews, self.size = users(WORD), clauses["record"].n_unique()
        targets = often(WORD, _AS_TARGET, "target")
        #: The stems of things that are judged. A delay is not one, since flights are "delayed".
        self.things = targets - often(r"\w+ed\b", _AS_VERB)
        self.nouns = targets | often(_AFTER_ARTICLE, _AS_NOUN)
        self._tags = often(r"[#@]\w+", _MOSTLY)
        self._capitalised, self.german_nouns = (
            set(capitals(clauses.filter(rows)).filter(pl.col("share") > _MOSTLY)["word"])
            for rows in (~IS_GERMAN, IS_GERMAN)
        )

    def is_noun(self, word: str) -> bool:
        is_other = word.endswith("ed") or CIRCUMSTANCE.fullmatch(word)
        return stems(word)[0] in self.nouns and not is_other

    def is_shared(self, word: str) -> bool:
        """Whether several reviews use it, and not with a capital or as a hashtag."""
        return word.removesuffix("'s") not in self._capitalised and all(
            self.reviews[stem] >= SEVERAL and stem not in self._tags for stem in word_stems(word)
        )
