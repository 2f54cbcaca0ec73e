"""What a file's reviews call the thing that they review, which is no evidence of a topic."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from crosstone.insights.themes.words import IS_GERMAN, SEVERAL, WORD, capitals

#: Usual names for the very thing that is reviewed.
WHOLES = {"product", "item", "hotel", "restaurant", "laptop", "phone", "app", "book", "movie"}
WHOLES |= {"film", "game", "course", "airline", "shop", "store"}

_NO_WORDS = r"@\w+|\bhttps?\b\S*|#"
_NOT_A_THING = r"^(?:is|was|are|one|time|issue|problem|morning|year|week|has|will|and|but|for)$"
# The shares of reviews, and of its uses, that must give a word a capital.
_REVIEWS, _USES, _USES_IN_A_GROUP = 0.03, 0.45, 0.2
# Among cameras, "this lens" is common too, and yet the lens is a part.
_OF_THIS, _OF_THIS_USUAL = 0.35, 0.07


@dataclass(frozen=True)
class Subject:
    """Holds checksums of words, since a doctor or a host may be what is reviewed."""

    checksums: frozenset[int] = frozenset()

    @classmethod
    def of(cls, clauses: pl.DataFrame, groups: Iterable[str]) -> "Subject":
        """Names that many reviews capitalise, and the thing in "this kettle"."""
        in_groups = re.findall(WORD, " ".join(groups).lower().replace("-", " "))
        reviews, share = pl.col("reviews"), pl.col("share")
        is_common = reviews >= max(SEVERAL + 1, _REVIEWS * clauses["record"].n_unique())
        is_group = pl.col("word").is_in(in_groups) & (reviews > 1) & (share >= _USES_IN_A_GROUP)
        names = capitals(clauses.filter(~IS_GERMAN)).filter(
            is_group | is_common & (share >= _USES)
        )["word"]
        return cls(frozenset(map(_checksum, [*names, *things_reviewed(clauses)])))

    def left_out(self, clauses: pl.Series) -> pl.Series:
        """The clauses with "it" for the subject, and without handles and links."""
        texts = clauses.str.replace_all(_NO_WORDS, " ")
        words = texts.str.to_lowercase().str.extract_all(r"\p{L}+").explode().drop_nulls().unique()
        if names := "|".join(word for word in words if _checksum(word) in self.checksums):
            mention = rf"(?i)\b(?:(?:the|this|these|your|my|an?) )?(?:(?:{names})(?:'s)?\b ?)+"
            texts = texts.str.replace_all(mention, "it ")
        return texts.str.replace_all(r"\s+", " ").str.strip_chars()


def things_reviewed(clauses: pl.DataFrame) -> list[str]:
    """What the reviews call their subject, as in "this kettle", commonest first."""
    pointed = pl.col("clause").str.to_lowercase().str.extract_all(r"\b(?:this|these) [a-z]{3,}")
    things = clauses.select(thing=pointed.explode().drop_nulls().str.extract(r" (\w+)"))
    things = things.filter(~pl.col("thing").str.contains(_NOT_A_THING))
    counts = things["thing"].value_counts().sort("count", "thing", descending=True)
    share = pl.when(pl.col("thing").is_in(WHOLES)).then(_OF_THIS_USUAL).otherwise(_OF_THIS)
    return counts.filter(pl.col("count") >= (share * len(things)).clip(SEVERAL))["thing"].to_list()


def _checksum(word: str) -> int:
    return zlib.crc32(word.encode())
