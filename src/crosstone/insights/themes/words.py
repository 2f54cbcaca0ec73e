"""The words of a file's clauses, and which of them may go into a name."""

import re
from collections.abc import Iterable

import polars as pl

from crosstone.encoders.topics import Topics

#: A word that fewer reviews use could point to one of them.
SEVERAL = 3

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
#: Scripts without spaces are matched in runs.
WORD = rf"[{_UNSPACED}]+|[^\W\d_]+(?:['-][^\W\d_]+)*"
UNSPACED = re.compile(f"[{_UNSPACED}]")
#: Written with a capital, though they name a feature and not its maker.
CAPITALISED_TERMS = ("bluetooth", "wifi", "wi-fi", "internet", "english", "android", "windows")

_ENDING = re.compile(r"(?<=\w\w\w)(?:ing|ed|e?s|e|ly)$")
_MOSTLY = 0.5


def stems(text: str) -> list[str]:
    """Words without their usual English endings. Pairs of letters stand in where none is spaced."""
    found = []
    for word in re.findall(WORD, text.lower()):
        if UNSPACED.match(word):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        else:
            found.append(_ENDING.sub("", word.replace("'", "")))
    return found


def capitals(clauses: pl.DataFrame) -> pl.DataFrame:
    """Each English `word`, the `reviews` that capitalise it in mid-sentence, and that `share`."""
    text, word = pl.col("clause").str, pl.col("word")
    # Some people capitalise every word.
    is_plain = text.count_matches(r"\b\p{Lu}") < 0.5 * text.count_matches(r"\b\p{L}")
    words = (
        clauses.filter(~pl.col("foreign"), is_plain)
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
    """How many of a file's reviews use each word."""

    def __init__(self, clauses: pl.DataFrame) -> None:
        users: dict[str, set[int]] = {}
        for record, clause in clauses.select("record", "clause").iter_rows():
            for stem in stems(clause):
                users.setdefault(stem, set()).add(record)
        self.reviews = {stem: len(records) for stem, records in users.items()}
        self.size = clauses["record"].n_unique()
        self._capitalised = set(capitals(clauses).filter(pl.col("share") > _MOSTLY)["word"])

    def is_shared(self, word: str) -> bool:
        """Whether several reviews use it, and not with a capital."""
        return word.removesuffix("'s") not in self._capitalised and all(
            self.reviews.get(stem, 0) >= SEVERAL for stem in stems(word)
        )


def proper_nouns(words: Iterable[str], is_foreign: bool) -> set[str]:
    """Those that sound like the name of a person, a place or a brand, in any letter case."""
    listed = sorted(set(words) - set(CAPITALISED_TERMS))
    chances = Topics.of([word.removesuffix("'s") for word in listed], is_foreign).proper
    return {word for word, chance in zip(listed, chances, strict=True) if chance > _MOSTLY}
