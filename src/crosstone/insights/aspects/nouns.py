"""The things that a file's English reviews name, found without a parser."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import WHOLES, name_key, trades
from crosstone.methods.student import LEAST_TEXTS
from crosstone.reviews.verdicts import VERDICTS

_COPULA = r"(?:is|was|are|were|has|does|did|broke|works|feels|looks|seems|keeps|needs)(?:n't)?"
# They follow "the" or "this" and may come before a verb, yet name nothing to praise or fix.
_EMPTY_WORDS = frozenset(
    map(
        name_key,
        """
        thing problem issue reason result fact time way one other first second third last next
        only same best worst rest most whole entire old new good bad great little end point part
        idea truth answer question difference downside drawback complaint review reviewer rating
        star day night week month year morning evening moment world place item product unit model
        version purchase stay visit trip experience people person man woman guy lady girl boy kid
        child children baby wife husband family two three four five latter former original top
        bottom front back side inside outside area price location very just also really all that
        this there which who what you will would could should can and but for not was are has have
        had did does because when with out too than again before after stuff kind type case
        """.split(),  # noqa: SIM905
    )
)
_DETERMINED, _CAPITALISED = 0.15, 0.35
_OF_THIS, _OF_THIS_USUAL = 0.35, 0.07
_LEAD, _TRADE_SHARE = 2.5, 0.03


def frequent_nouns(clauses: pl.DataFrame, least: int) -> list[str]:
    """Common nouns, as in "the lid is", that at least `least` reviews use. Commonest first.

    A person's name is no such noun: it is capitalised, and seldom follows "the".
    """
    pairs = _word_pairs(clauses)
    after_the = pl.col("before").is_in(["the", "its", "their"])
    is_subject = after_the & pl.col("after").str.contains(f"^{_COPULA}$")
    is_judged = pl.col("before").is_in(VERDICTS) & ~pl.col("after").str.contains(
        "^[a-z]{5}"
    ).fill_null(False)
    is_inside = pl.col("before").is_not_null()
    counts = pairs.group_by("key").agg(
        spelling=pl.col("word").str.to_lowercase().mode().sort().first(),
        reviews=pl.col("record").n_unique(),
        as_subject=pl.col("record").filter(is_subject).n_unique(),
        judged=pl.col("record").filter(is_subject | is_judged).n_unique(),
        determined=after_the.fill_null(False).mean(),
        capitalised=pl.col("word").filter(is_inside).str.contains("^[A-Z][a-z]").mean(),
    )
    nouns = counts.filter(
        pl.col("reviews") >= max(least, LEAST_TEXTS),
        pl.col("as_subject") >= 1,
        pl.col("judged") >= 3,
        pl.col("determined") >= _DETERMINED,
        pl.col("capitalised") <= _CAPITALISED,
        ~pl.col("key").is_in([*_EMPTY_WORDS, *WHOLES, *things_reviewed(clauses)]),
        pl.col("key").str.len_chars() > 2,
    )
    return nouns.sort("reviews", "key", descending=True)["spelling"].to_list()


def things_reviewed(clauses: pl.DataFrame) -> list[str]:
    """What the reviews call their subject, as in "this kettle", in the form of `name_key`."""
    pointed = _word_pairs(clauses).filter(pl.col("before").is_in(["this", "these"]))
    named = pointed.filter(~pl.col("key").is_in(_EMPTY_WORDS), pl.col("key").str.len_chars() > 2)
    counts = named["key"].value_counts().sort("count", "key", descending=True)
    # Among cameras, "this lens" is common too, and yet the lens is a part.
    share = pl.when(pl.col("key").is_in(WHOLES)).then(_OF_THIS_USUAL).otherwise(_OF_THIS)
    things = counts.filter(pl.col("count") >= (share * len(named)).clip(3))["key"].to_list()
    return [*things, "product", "item"]


def name_of_whole(names: Sequence[str], clauses: pl.DataFrame) -> int | None:
    """The position of the name that is the thing reviewed itself, as "hotel" is for hotels."""
    keys = list(map(name_key, names))
    wholes = [key for key in [*_sold(clauses), *things_reviewed(clauses)] if key in keys]
    return keys.index(wholes[0]) if wholes and len(keys) > 1 else None


def _sold(clauses: pl.DataFrame) -> list[str]:
    """Names for what the file's trade sells, if one trade's words far outnumber the others'."""
    # Goods of every kind are bought and ordered, so those words don't compete.
    rivals = [trade for name, trade in trades().items() if name != "goods"]
    counts = mentions(clauses["clause"], [trade.words for trade in rivals]).sum(axis=0)
    second, first = np.argsort(counts)[-2:]
    is_plain = counts[first] >= max(_LEAD * counts[second], _TRADE_SHARE * len(clauses), 3)
    return list(map(name_key, rivals[first].sells)) if is_plain else []


def _word_pairs(clauses: pl.DataFrame) -> pl.DataFrame:
    """Each word with its key and its neighbours. Punctuation is a neighbour too."""
    tokens = pl.col("clause").str.extract_all(r"[\p{L}']+|[^\s\p{L}]")
    words = clauses.with_row_index().select("index", "record", word=tokens).explode("word")
    lower = pl.col("word").str.to_lowercase()
    pairs = words.with_columns(
        before=lower.shift(1).over("index"), after=lower.shift(-1).over("index")
    ).filter(pl.col("word").str.contains("^[A-Za-z]{1,20}$"))
    keys = {word: name_key(word) for word in pairs["word"].unique()}
    return pairs.with_columns(key=pl.col("word").replace(keys))
