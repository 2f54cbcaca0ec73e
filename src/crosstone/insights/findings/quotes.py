"""A few quotes that stand for what is said about each aspect and theme."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import polars as pl

from crosstone.insights.findings.measures import THEME
from crosstone.insights.findings.tally import Tally

_QUOTES, _UNTHEMED_QUOTES = 3, 6
_CANDIDATES = 80
_SHORTEST, _LONGEST = 45, 130
_OPPOSITE = {"positive": "negative", "negative": "positive"}
_WORD = re.compile(r"[^\W\d_]{3,}")


def aspect_quotes(tally: Tally) -> pl.DataFrame:
    """Complaints and praise for each aspect, as the sentiments negative and positive."""
    chosen = pl.col("aspect").is_not_null() & pl.col("kind").is_in(["complaint", "praise"])
    return _choose(tally, (part.filter(chosen) for part in tally.opinions), ("aspect", "sentiment"))


def theme_quotes(tally: Tally) -> pl.DataFrame:
    """Quotes for each theme, from near its centre."""
    is_themed = pl.col("theme").is_not_null() & (pl.col("kind") != "mention")
    central = pl.col("confidence") * pl.col("typicality").fill_null(1).clip(0.05)
    themed = (part.filter(is_themed).with_columns(central) for part in tally.opinions)
    return _choose(tally, themed, THEME)


def unthemed_quotes(tally: Tally) -> pl.DataFrame:
    """For each question, complaints that fit no theme and are no bare verdicts."""
    left = (part.filter("unthemed") for part in tally.opinions)
    return _choose(tally, left, ("question",), quotes=_UNTHEMED_QUOTES)


def _choose(
    tally: Tally, parts: Iterable[pl.DataFrame], by: Sequence[str], quotes: int = _QUOTES
) -> pl.DataFrame:
    """For each value of `by`: quotes that are sure, typical, readable and unlike."""
    confidence = pl.col("confidence")
    surest = confidence.rank("ordinal", descending=True).over(by) <= _CANDIDATES
    pool = tally.opinions.head(0)
    for part in parts:
        weighed = part.with_columns(confidence * pl.when("vague").then(0.3).otherwise(1))
        pool = pl.concat([pool, weighed]).filter(surest)
    said = tally.opinions_in(pool["record"])
    pool = (
        pool.join(said.select("opinion", "quote"), "opinion")
        .drop_nulls("quote")
        .sort(*by, "opinion")
    )
    # A clause about several things illustrates none well, nor does one against its review.
    against = (
        pl.col("overall").replace_strict(_OPPOSITE, default=None).eq_missing(pl.col("sentiment"))
    )
    weak = pl.lit(_about_more(pool, said)) | against
    pool = pool.with_columns(confidence * pl.when(weak).then(0.7).otherwise(1))
    words = {quote: _words(quote) for quote in pool["quote"]}
    everywhere = Counter(word for quote in pool["quote"] for word in words[quote])
    rows = [
        (*key, record, quote)
        for key, part in pool.group_by(by, maintain_order=True)
        for record, quote in islice(_typical(part, words, everywhere, pool.height), quotes)
    ]
    schema = {**dict.fromkeys(by, pl.String), "record": pl.Int64, "quote": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _about_more(pool: pl.DataFrame, opinions: pl.DataFrame) -> pl.Series:
    """Whether each quote also holds an opinion on another aspect, or of another kind."""
    holds = pl.col("quote").str.contains(pl.col("quote_right"), literal=True)
    differs = (pl.col("aspect") != pl.col("aspect_right")) | (
        pl.col("kind") != pl.col("kind_right")
    )
    pairs = pool.join(opinions.select("record", "quote", "aspect", "kind"), on="record")
    return pool["opinion"].is_in(pairs.filter(differs).filter(holds)["opinion"].implode())


def _typical(
    part: pl.DataFrame, words: dict[str, set[str]], everywhere: Counter[str], total: int
) -> Iterator[tuple[int, str]]:
    pool = [
        (record, quote, words[quote], confidence**1.5 * _readability(quote))
        for record, quote, confidence in part.select("record", "quote", "confidence").iter_rows()
    ]
    here = Counter(word for _, _, used, _ in pool for word in used)
    # A word is typical if other reviewers use it here more than they do elsewhere.
    weight = {
        word: (count - 1)
        / len(pool)
        * max(0, math.log(count / len(pool) * total / everywhere[word]))
        for word, count in here.items()
    }

    def merit(candidate: tuple[int, str, set[str], float]) -> float:
        _, _, used, quality = candidate
        return quality * math.sqrt(0.05 + math.fsum(weight[word] for word in used))

    while pool:
        record, quote, said, _ = max(pool, key=merit)
        yield record, quote
        for word in said:
            weight[word] /= 4
        pool = [
            other
            for other in pool
            if other[0] != record and other[1] != quote and not _alike(other[2], said)
        ]


def _words(quote: str) -> set[str]:
    return set(_WORD.findall(quote.lower()))


def _alike(first: set[str], second: set[str]) -> bool:
    return len(first & second) > 0.6 * len(first | second)


def _readability(quote: str) -> float:
    """Favour what can be read alone: neither a fragment nor a paragraph."""
    length = min(1, len(quote) / _SHORTEST, _LONGEST / max(len(quote), 1))
    return math.pow(length, 1.5) * (0.85 if quote[:1].islower() else 1)
