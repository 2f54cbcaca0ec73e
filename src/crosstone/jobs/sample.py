"""The reviews that stand for a whole file, when its ratings are verified and its themes found."""

import polars as pl

from crosstone.parts import Parts

#: The most that a sample holds. Each review counts as a few characters more than it has.
SAMPLE_CHARS, _CHARS_PER_REVIEW = 20_000_000, 50
# Of each rating class in each file, this many come first: the first figure shared among the files.
_SURE_PLACES, _LEAST_SURE_PLACES = 1_000, 50


def text_keys(fields: Parts, seed: int = 0) -> pl.DataFrame:
    """Each record's `key`, which its text alone decides and is null without one, and `chars`."""
    text = pl.col("text")
    return fields.select("text").compute(
        key=pl.when(text.is_not_null()).then(text.hash(seed)),
        chars=text.str.len_chars().fill_null(0).cast(pl.Int64),
    )


def draw_sample(fields: Parts, keys: pl.DataFrame) -> pl.DataFrame:
    """All of a small file, or distinct reviews in the order of their `text_keys`.

    A small file beside a large one, and the few poor ratings of a happy one, are sure of a place.
    """
    key, cost = pl.col("key"), pl.col("chars") + _CHARS_PER_REVIEW
    strata = fields.select("file", "stars").compute(pl.all().hash())
    places = max(_SURE_PLACES // strata["file"].n_unique(), _LEAST_SURE_PLACES)
    rows = (
        keys.hstack(strata)
        .with_row_index()
        .with_columns(is_spare=key.is_null() | ~key.is_first_distinct().over("file"))
        .with_columns(turn=key.rank("ordinal").over("file", "stars", "is_spare").clip(0, places))
        .sort("is_spare", "turn", "key")
        .filter(cost.cum_sum() <= SAMPLE_CHARS)
    )
    return fields.gather(rows["index"].sort())
