"""The words of a file's clauses, and which of them may go into a name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from crosstone.arrays import Bools
from crosstone.encoders.topics import Topics

#: A word that fewer reviews use could point to one of them.
SEVERAL = 3

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
#: Scripts without spaces are matched in runs.
WORD = rf"[{_UNSPACED}]+|[^\W\d_]+(?:['-][^\W\d_]+)*"
UNSPACED = re.compile(f"[{_UNSPACED}]")
#: Written with a capital, though they name a feature and not its maker.
CAPITALISED_TERMS = ("bluetooth", "wifi", "wi-fi", "internet", "english", "android", "windows")
#: German gives every noun a capital.
IS_GERMAN = pl.col("language") == "de"

# The head that knows proper nouns learned from English, and suspects many foreign words.
_PROPER, _PROPER_GERMAN = {False: 0.5, True: 0.98}, 0.9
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
    found = []
    for word in re.findall(WORD, text.lower()):
        if UNSPACED.match(word):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        else:
            found.append(_stem(word))
    return found


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Six letters at most, which also serves for the endings of other languages."""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.replace("'", "")))[:6]


def holds_stems(texts: pl.Series, word_lists: Sequence[Sequence[str]]) -> Bools:
    """Whether each text (row) has a word of each list (column), with any ending."""
    columns: dict[str, list[int]] = {}
    for column, words in enumerate(word_lists):
        for stem in stems(" ".join(words)):
            columns.setdefault(stem, []).append(column)
    found = np.zeros((len(texts), len(word_lists)), bool)
    for row, text in enumerate(texts):
        found[row, [column for stem in stems(text) for column in columns.get(stem, ())]] = True
    return found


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
            found = pl.col(column).str.to_lowercase().str.extract_all(pattern).list.join(" ")
            reviews = clauses.group_by("record").agg(found.str.join(" "))[column]
            return Counter(stem for text in reviews for stem in set(stems(text)))

        def often(pattern: str, share: float, column: str = "clause") -> set[str]:
            counts = users(pattern, column)
            return {stem for stem, count in counts.items() if count > share * self.reviews[stem]}

        self.reviews, self.size = users(WORD), clauses["record"].n_unique()
        targets = often(WORD, _AS_TARGET, "target")
        #: The stems of things that are judged. A delay is not one, since flights are "delayed".
        self.things = targets - often(r"\w+ed\b", _AS_VERB)
        self.nouns = targets | often(_AFTER_ARTICLE, _AS_NOUN)
        self._tags = often(r"[#@]\w+", _MOSTLY)
        self._capitalised, self._german_nouns = (
            set(capitals(clauses.filter(rows)).filter(pl.col("share") > _MOSTLY)["word"])
            for rows in (~IS_GERMAN, IS_GERMAN)
        )

    def is_noun(self, word: str) -> bool:
        is_other = word.endswith("ed") or CIRCUMSTANCE.fullmatch(word)
        return stems(word)[0] in self.nouns and not is_other

    def is_shared(self, word: str) -> bool:
        """Whether several reviews use it, and not with a capital or as a hashtag."""
        return word.removesuffix("'s") not in self._capitalised and all(
            self.reviews[stem] >= SEVERAL and stem not in self._tags for stem in stems(word)
        )

    def proper_nouns(self, words: Iterable[str], is_foreign: bool) -> set[str]:
        """Those that sound like the name of a person, a place or a brand, in any letter case."""
        listed = sorted(set(words) - set(CAPITALISED_TERMS))
        chances = Topics.of([word.removesuffix("'s") for word in listed], is_foreign).proper
        needed = [
            _PROPER_GERMAN if word in self._german_nouns else _PROPER[is_foreign] for word in listed
        ]
        return {word for word, is_proper in zip(listed, chances > needed, strict=True) if is_proper}
