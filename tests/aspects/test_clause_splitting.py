import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone.reviews import clean_texts
from crosstone.reviews.clauses import split_clauses


def clauses(*texts):
    return split_clauses(pl.DataFrame({"text": texts}, {"text": pl.String}))


@pytest.mark.parametrize(
    "expected",
    [
        "lovely staff| but |the room was filthy",
        "Great location|, |rude staff|, |no wifi",
        "The bed was soft| and |the shower was cold",
        "Although the room was small|, |it was clean.",
        "It worked well| |until it broke",
        "Good course|, however, |the videos are old",
        "They are soft|, however, |the strap at the back of the left one rubs",
        "Although older|, |the hotel was clean",
        "Breakfast was good| |(if a little dear).",
        "Too loud.||Drinks were good!|\n|See you",
        "Das Zimmer war schön|, |aber das Bett war hart",
        "房间很干净|，|但是服务很差。",
        "Bed wasn t comfy| |Great view of Hyde Park too| |No kettle",
        "Lovely stay| |We came in May, for a week.",
        "The service, beds and location were wonderful",
        "Friendly, helpful staff at a small, quiet hotel",
        "The room and the bed were great",
        "Nothing but praise for Mr. Smith at 3.5 stars.",
        "If you want sleep, this is the wrong place",
        "The food, however, was awful",
        "It was noisy though.",
    ],
)
def test_cuts_fall_between_opinions(expected):
    parts = expected.split("|")
    assert clauses("".join(parts))["clause"].to_list() == parts[::2]


@pytest.mark.parametrize(
    "reply", ["Dear Sam, we are sorry.", " Thank you for your kind review. We regret the noise."]
)
def test_an_owners_reply_glued_to_the_review_is_left_out(reply):
    texts = clean_texts([f"I loved Dear John.{reply}"])
    assert clauses(*texts)["clause"].to_list() == ["I loved Dear John."]


def test_a_fragment_is_quoted_with_its_subject():
    last = clauses("The staff were kind but slow").row(-1, named=True)
    assert (last["clause"], last["quote"]) == ("slow", "The staff were kind but slow")
    assert last["subject"].strip() == "the staff"
    assert last["turns"]


def test_boxes_are_read_in_place_of_the_joined_text():
    fields = pl.DataFrame(
        {
            "text": ["Liked: Pool", None, "Fine. Fine place"],
            "title": ["Nice", "Unscored", "Fine..."],
            "body": [None, None, "Fine place"],
            "liked": ["Pool", None, None],
            "disliked": ["Nothing really! Maybe the lift", None, None],
        }
    )
    assert split_clauses(fields)["record", "box", "clause"].rows() == [
        (1, "title", "Nice"),
        (1, "liked", "Pool"),
        (1, "disliked", "Maybe the lift"),
        (3, "body", "Fine place"),
    ]


def test_the_readers_stand_in_for_empty_boxes_is_not_quoted():
    empty = {box: [None] for box in ("title", "body", "liked", "disliked")}
    assert split_clauses(pl.DataFrame({"text": ["No complaints."], **empty})).is_empty()


@pytest.mark.parametrize("text", ["word " * 5_000, "字文" * 5_000])
def test_text_without_punctuation_is_cut_by_length(text):
    quotes = clauses(text)["quote"]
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
        assert all(c in q and q in text for c, q in own["clause", "quote"].rows())
