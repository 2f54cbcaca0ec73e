import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone.reviews import clean_texts
from crosstone.reviews.clauses import split_clauses


def clauses(*texts):
    return split_clauses(pl.Series(texts, dtype=pl.String))


@pytest.mark.parametrize(
    "expected",
    [
        "lovely staff| but |the room was filthy",
        "Too loud.| |Drinks were good!|\n|See you",
        "Das Zimmer war schön|, aber |das Bett war hart",
        "房间很干净|，但是|服务很差。",
        "Worth 3.5 stars, all in all.",
    ],
)
def test_cuts_fall_between_opinions(expected):
    parts = expected.split("|")
    assert clauses("".join(parts))["clause"].to_list() == parts[::2]


@pytest.mark.parametrize("text", ["word " * 5_000, "字文" * 5_000])
def test_text_without_punctuation_is_cut_by_length(text):
    quotes = clauses(text)["clause"]
    assert quotes.str.len_chars().max() <= 600
    assert "".join(quotes).replace(" ", "") == text.replace(" ", "")


WORDS = "the room was great but and however , . ! it I Mr. although too ; nothing 但 😀 ( - \n"
reviews = st.lists(st.sampled_from(WORDS.split(" ")), max_size=15).map(" ".join) | st.text()


@given(st.lists(reviews, max_size=5).map(clean_texts))
def test_clauses_are_verbatim_and_independent_of_other_reviews(texts):
    together = clauses(*texts)
    for record, text in enumerate(texts, 1):
        own = together.filter(pl.col("record") == record).drop("record")
        assert own.equals(clauses(text).drop("record"))
        assert all(clause in text for clause in own["clause"])
