import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.encoders.runtime import network
from crosstone.insights.aspects import AspectModel, fit_aspects, review_columns
from crosstone.jobs.scorer import Scorer
from crosstone.model.settings import EFFORTS
from crosstone.reviews import clean_texts, read_reviews
from crosstone.storage import read_stored, write_stored

POSITIVE, NEGATIVE = "positive", "negative"
WORDS = "the room was great but awful , . ! it Mr. café nothing 但 😀 👍🏽 ( - \n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lovely staff but the room was filthy", {"staff": POSITIVE, "cleanliness": NEGATIVE}),
        ("Great location, rude receptionist", {"location": POSITIVE, "staff": NEGATIVE}),
        ("Dirty and overpriced.", {"cleanliness": NEGATIVE, "value": NEGATIVE}),
        ("They could not have looked after us better.", {"staff": POSITIVE}),
        ("The room was spotless.", {"cleanliness": POSITIVE}),
        ("Penny was a great host.", {"staff": POSITIVE}),
        ("The swimming pool was freezing.", {}),
        ("We had a wonderful time.", {}),
    ],
)
def test_each_clause_has_its_own_aspects_and_sentiment(four_aspects, verdicts, text, expected):
    found = {
        pair for pair in verdicts(four_aspects, text) if pair[0] not in four_aspects.discovered
    }
    assert found == set(expected.items())


def test_a_fragment_takes_the_aspect_before_it(four_aspects, verdicts):
    found = verdicts(four_aspects, "The staff were friendly but useless")
    assert found == {("staff", POSITIVE), ("staff", NEGATIVE)}
    found = verdicts(four_aspects, "The room was clean but awful")
    assert ("cleanliness", NEGATIVE) not in found


def test_boxes_give_bare_words_their_sentiment(four_aspects, verdicts):
    found = verdicts(four_aspects, liked="The location", disliked="The staff")
    assert found == {("location", POSITIVE), ("staff", NEGATIVE)}
    found = verdicts(four_aspects, disliked="Nothing! The staff were absolutely wonderful.")
    assert found == {("staff", POSITIVE)}


def test_frequent_complaints_outside_the_list_get_their_own_aspect(four_aspects):
    assert four_aspects.names[:4] == ["staff", "cleanliness", "value", "location"]
    assert set(four_aspects.names[4:]) == set(four_aspects.discovered) - {"other"}
    assert "noise" in four_aspects.discovered


def test_records_count_from_one_and_skip_unscored_rows(four_aspects):
    fields = pl.DataFrame({"text": [None, "Terrible, never again.", "123", "Rude staff."]})
    opinions = four_aspects.opinions(fields)
    assert opinions["record", "aspect", "sentiment", "quote"].rows() == [
        (2, None, NEGATIVE, "Terrible, never again."),
        (4, "staff", NEGATIVE, "Rude staff."),
    ]
    assert opinions["confidence"].is_between(0.5, 1).all()
    assert four_aspects.opinions(fields.clear()).schema == opinions.schema


def test_a_model_fitted_on_english_guesses_no_aspect_in_other_languages(four_aspects):
    fields = pl.DataFrame({"text": ["Great location."], "language": ["fr"]})
    assert four_aspects.opinions(fields)["aspect"].drop_nulls().is_empty()


def test_a_stray_reviews_short_clause_needs_no_multilingual_encoder(four_aspects, monkeypatch):
    def only_english(encoder):
        assert encoder.ref.name != MULTILINGUAL_ENCODER
        return network(encoder.ref)

    monkeypatch.setattr(FrozenEncoder, "network", property(only_english))
    fields = pl.DataFrame({"text": ["Séjour parfait. Une vue magnifique."], "language": ["fr"]})
    assert "praise" in four_aspects.opinions(fields)["kind"]


def test_opinions_do_not_depend_on_the_batch(four_aspects, hotel_fields, monkeypatch):
    together = four_aspects.opinions(hotel_fields[:30])
    monkeypatch.setattr("crosstone.insights.aspects.model._CHUNK_CHARS", 1)
    assert four_aspects.opinions(hotel_fields[:30]).equals(together)


def test_what_fitting_has_read_is_not_read_again(four_aspects, hotel_fields, monkeypatch):
    changed = hotel_fields[:3].with_columns(sentiment=pl.lit(NEGATIVE))
    new = pl.DataFrame({"text": ["Rude staff.", None], "language": ["en", "en"]})
    parts = [hotel_fields[:20], new, changed, hotel_fields[:5]]
    mixed = pl.concat(parts, how="diagonal")
    assert four_aspects.opinions(mixed).equals(replace(four_aspects, recall=None).opinions(mixed))

    encoded, encode = [], FrozenEncoder.encode
    monkeypatch.setattr(FrozenEncoder, "encode", lambda e, t: encoded.extend(t) or encode(e, t))
    assert len(four_aspects.opinions(hotel_fields[:20].reverse())) > 20
    assert not any(encoded)


def test_a_saved_model_agrees_and_needs_no_training_library(four_aspects, hotel_fields, tmp_path):
    write_stored(four_aspects.to_stored(), tmp_path / "model")
    loaded = AspectModel.from_stored(read_stored(tmp_path / "model"))
    assert loaded.discovered == four_aspects.discovered
    assert loaded.opinions(hotel_fields).equals(four_aspects.opinions(hotel_fields))

    script = """
import sys, polars
from crosstone.insights.aspects import AspectModel
from crosstone.storage import read_stored
model = AspectModel.from_stored(read_stored(sys.argv[1]))
print(*model.opinions(polars.DataFrame({"text": ["Rude staff."]}))["aspect"])
print(*{"torch", "transformers", "sklearn"} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, tmp_path / "model"]
    assert subprocess.check_output(command, text=True).split() == ["staff"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Despite the lovely garden the beds are dreadful.",
            [("garden", "praise"), ("beds", "complaint")],
        ),
        ("Please add a kettle to each room.", [("kettle", "request")]),
        ("Never again 😡", [(None, "complaint")]),
        ("We came on a Tuesday.", []),
        ("Dirty room. Groeten, Sjoerd Dijkstra", [("room", "complaint")]),
    ],
)
def test_an_opinion_has_a_target_and_a_kind(four_aspects, text, expected):
    opinions = four_aspects.opinions(pl.DataFrame({"text": [text]}))
    assert opinions["target", "kind"].unique(maintain_order=True).rows() == expected


@pytest.mark.parametrize(
    "text",
    [
        "I will go elsewhere until it is done.",
        "The staff made a huge fuss of our spaniel.",
        "The drilling woke us at 6:15 every day.",
    ],
)
def test_a_quote_is_not_cut_in_the_middle_of_a_phrase(four_aspects, text):
    assert set(four_aspects.opinions(pl.DataFrame({"text": [text]}))["quote"]) == {text}


def test_words_in_no_known_language_give_no_opinion(example_analysis):
    scored = Scorer(example_analysis.model, opinions=True)(["Yeh phone bilkul bekaar hai yaar"])
    assert scored["opinions"].to_list() == [[]]


@settings(max_examples=20)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join) | st.text())
def test_quotes_and_targets_are_the_reviews_own_words(four_aspects, text):
    (text,) = clean_texts([text])
    opinions = four_aspects.opinions(pl.DataFrame({"text": [text], "language": ["en"]}))
    for quote, target in opinions["quote", "target"].rows():
        assert quote in text
        assert target is None or (target in text and len(target.split()) <= 5)


def test_an_empty_answer_or_the_readers_stand_in_is_no_opinion(four_aspects):
    boxes = {"Liked": ["The pool", None], "Disliked": ["Nothing really! Maybe the lift", "Nothing"]}
    opinions = four_aspects.opinions(read_reviews(pl.DataFrame(boxes)).fields)
    assert set(opinions["record", "sentiment", "quote"].rows()) == {
        (1, POSITIVE, "The pool."),
        (1, NEGATIVE, "Maybe the lift"),
    }


def test_small_models_read_a_file_that_is_too_large_for_the_fast_effort(hotel_fields, monkeypatch):
    monkeypatch.setitem(EFFORTS, "fast", replace(EFFORTS["fast"], opinion_chars=100))
    stored = fit_aspects(hotel_fields, "staff,cleanliness", effort="fast").to_stored()
    review = pl.DataFrame({"text": ["Lovely staff but the room was filthy"]})
    found = AspectModel.from_stored(stored).opinions(review)["aspect", "kind", "target"].rows()
    assert {("staff", "praise", "staff"), ("cleanliness", "complaint", "room")} <= set(found)


def test_mixed_needs_praise_and_a_complaint():
    rows = [
        (1, "staff", POSITIVE, "praise", "Kind staff"),
        (1, "cleanliness", NEGATIVE, "complaint", "Dirty room"),
        (1, "staff", "neutral", "mention", None),
        (1, "staff", POSITIVE, "praise", "Kind staff"),
        (3, "staff", POSITIVE, "praise", None),
        (3, "value", NEGATIVE, "mention", None),
        (4, None, POSITIVE, "praise", None),
        (4, None, NEGATIVE, "complaint", None),
        (5, "value", "neutral", "mention", None),
    ]
    opinions = pl.DataFrame(rows, ["record", "aspect", "sentiment", "kind", "theme"], orient="row")
    assert review_columns(opinions, 5).rows() == [
        (True, "staff: positive; cleanliness: negative", "Kind staff; Dirty room"),
        (False, None, None),
        (False, "staff: positive; value: negative", None),
        (True, None, None),
        (False, "value: neutral", None),
    ]
    assert review_columns(opinions.clear(), 1).rows() == [(False, None, None)]


def test_the_narration_of_an_angry_review_is_no_complaint(four_aspects):
    text = "Terrible radios. I brought them home, and they were dead within a day. Never again."
    opinions = four_aspects.opinions(pl.DataFrame({"text": [text]}))
    complaints = opinions.filter(kind="complaint")["quote"]
    assert complaints.str.contains("dead").any()
    assert "I brought them home" not in complaints
