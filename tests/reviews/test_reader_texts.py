"""What is scored of a record, and how it is cleaned."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.reviews import MAX_REVIEW_CHARS, clean_texts, read_reviews


def scored(**cells):
    return read_reviews(pl.DataFrame([cells], schema=dict.fromkeys(cells, pl.String))).fields


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("I don’t “love” it…", 'I don\'t "love" it...'),
        ("Fish &amp;amp; chips &#128077; at the B&notes", "Fish & chips 👍 at the B&notes"),
        ('One<br /><br />Two &lt;b&gt;bold&lt;/b&gt; <a href="x">link</a>', "One\nTwo bold link"),
        ("I <3 it </script> <i think> 1 < 2 > 0", "I <3 it </script> <i think> 1 < 2 > 0"),
        ("  a\t b\xa0c_x000D_\r\nd\x00\u200b \x1b[32me", "a b c\nd e"),
        ("s" + "o" * 50_000 + " good!!!!!! 😍😍😍😍😍 1000000", "sooo good!!! 😍😍😍 1000000"),
        ("It doesnâ€™t work ðŸ˜¡", "It doesn't work 😡"),
        ("cafe\u0301 👩\u200d🎨", "café 👩\u200d🎨"),
        (None, ""),
        (float("nan"), ""),
    ],
    ids=range(10),
)
def test_cleaning(raw, clean):
    assert clean_texts([raw]) == [clean]


PIECES = [
    "&",
    "amp;",
    "lt;",
    "#38;",
    "#10;",
    "<",
    "b>",
    "br>",
    "a",
    "aa",
    " ",
    "\n",
    "\x00",
    "…",
    ".",
]
PIECES += ["’", "'", "Ã", "©", "â€™", "\u0301", "e", "\u200b", "\ud83d", "1111", "\x1b", "[0m"]
PIECES += ["_x000", "D_"]


@settings(max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(), max_size=4)
)
def test_cleaning_is_idempotent_and_independent(texts):
    cleaned = clean_texts(texts)
    assert clean_texts(cleaned) == cleaned == [clean_texts([text])[0] for text in texts]


def test_deeply_nested_markup_is_settled():
    cleaned = clean_texts(["<" * 20_000 + "b>" * 20_000, "&#38;" + "#38;" * 20_000])
    assert clean_texts(cleaned) == cleaned


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ({"title": "Five Stars", "text": "It broke."}, "It broke."),
        ({"title": "5.0 out of 5 stars", "text": None}, None),
        ({"title": "1.0 out of 5 stars\nJunk", "text": "It broke"}, "Junk. It broke"),
        ({"title": "Five star service", "text": ""}, "Five star service"),
        ({"title": "It broke after…", "text": "It broke after a day"}, "It broke after a day"),
        ({"title": "Avoid!", "text": "N/A"}, "Avoid!"),
        ({"text": "(Translated by Google) Good  (Original) Bueno"}, "Good"),
        ({"text": "Bueno\n\n(Translated by Google)\nGood"}, "Good"),
        ({"text": "👎"}, "👎"),
        ({"text": ":("}, ":("),
        ({"text": " - ", "id": "1"}, None),
        ({"text": "Nothing"}, "Nothing"),
        ({"text": "Bad", "reply": "We are so glad that you had a wonderful time"}, "Bad"),
        ({"pros": "Location", "cons": "The bed"}, "Liked: Location. Disliked: The bed"),
        ({"pros": "No Positive", "cons": "Everything"}, "Disliked: Everything"),
        ({"pros": "Nothing", "cons": "Noise"}, "Disliked: Noise"),
        ({"pros": "Nothing at all", "cons": None}, "I liked nothing."),
        ({"pros": None, "cons": "Nothing!"}, "No complaints."),
        ({"pros": "n/a", "cons": "No Negative"}, None),
        ({"pros": None, "cons": "Nothing worked"}, "Disliked: Nothing worked"),
        ({"pros": None, "cons": "No hotel"}, "Disliked: No hotel"),
        ({"pros": None, "cons": "Nothing, but the noise"}, "Disliked: Nothing, but the noise"),
    ],
)
def test_the_text_to_score(cells, text):
    assert scored(**cells)["text"].to_list() == [text]


@pytest.mark.parametrize(
    "no_complaint",
    [
        "Nothing!",
        "n/a",
        "None.",
        "No complaints at all",
        "Really nothing negative to say about this hotel",
        "There was nothing we didn’t like",
        "I can't think of anything",
        "Nothing, everything was perfect",
        "Not much",
        "Rien à signaler",
    ],
)
def test_nothing_under_disliked_is_no_complaint(no_complaint):
    fields = scored(liked="The pool", disliked=no_complaint)
    assert fields.select("text", "liked", "disliked").rows() == [
        ("Liked: The pool", "The pool", None)
    ]


def test_a_review_past_the_limit_keeps_its_row_with_a_note():
    reviews = read_reviews(["ab" * (MAX_REVIEW_CHARS // 2), "ab " * MAX_REVIEW_CHARS])
    assert reviews.fields["text"].is_null().to_list() == [False, True]
    assert reviews.fields["note"][1] == "longer than the limit of 100,000 characters"
