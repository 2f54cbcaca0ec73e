"""A few quotes that stand for what is said about each aspect."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import polars as pl

_QUOTES = 3
_CANDIDATES = 200
_SHORTEST, _LONGEST = 45, 130
_WORD = re.compile(r"[^\W\d_]{3,}")
_SCHEMA = {"aspect": pl.String, "sentiment": pl.String, "record": pl.Int64, "quote": pl.String}


def choose_quotes(opinions: pl.DataFrame) -> pl.DataFrame:
    """For each aspect and sentiment: quotes that are sure, typical, readable and unlike."""
    kind = ("aspect", "sentiment")
    surest = pl.col("confidence").rank("ordinal", descending=True).over(kind)
    candidates = opinions.filter(surest <= _CANDIDATES).drop_nulls("quote").sort(*kind, "record")
    # A clause about several things illustrates none well, nor does one against its review.
    weak = pl.lit(_about_more(candidates, opinions)) | pl.col("against")
    candidates = candidates.with_columns(
        pl.col("confidence") * pl.when(weak).then(0.7).otherwise(1)
    )
    everywhere = Counter(word for quote in candidates["quote"] for word in _words(quote))
    rows = [
        (*key, record, quote)
        for key, part in candidates.group_by(kind, maintain_order=True)
        for record, quote in _typical(part, everywhere, candidates.height)
    ]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _about_more(candidates: pl.DataFrame, opinions: pl.DataFrame) -> pl.Series:
    """Whether each quote also holds an opinion on another aspect."""
    holds = pl.col("quote").str.contains(pl.col("quote_right"), literal=True)
    numbered = candidates.with_row_index()
    pairs = numbered.join(opinions, on="record")
    shared = pairs.filter(holds, pl.col("aspect") != pl.col("aspect_right"))["index"]
    return numbered["index"].is_in(shared.implode())


def _typical(part: pl.DataFrame, everywhere: Counter[str], total: int) -> Iterator[tuple[int, str]]:
    pool = [
        (record, quote, _words(quote), confidence**1.5 * _readability(quote))
        for record, quote, confidence in part.select("record", "quote", "confidence").iter_rows()
    ]
    here = Counter(word for _, _, words, _ in pool for word in words)
    # A word is typical if other reviewers use it here more than they do elsewhere.
    weight = {
        word: (count - 1)
        / len(pool)
        * max(0, math.log(count / len(pool) * total / everywhere[word]))
        for word, count in here.items()
    }

    def merit(candidate: tuple[int, str, set[str], float]) -> float:
        _, _, words, quality = candidate
        return quality * math.sqrt(0.05 + math.fsum(weight[word] for word in words))

    for _ in range(_QUOTES):
        if not pool:
            return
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
