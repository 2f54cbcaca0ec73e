"""Text that trips other tools. The sentences are model-written; none is in the starter set."""

import numpy as np
import pytest

import crosstone
from crosstone.model.starter_set import starter_set

POSITIVE = [
    "I didn't have a single problem with it.",
    "I didn’t expect much, but it turned out to be wonderful.",
    "Not bad at all, I'd come back.",
    "The wait was long but the meal was absolutely worth it.",
    "ABSOLUTELY LOVED EVERY MINUTE OF OUR STAY",
    "Friendly &amp; quick, couldn&#39;t ask for more",
    "The room was spotless",
    "😍😍😍",
    "👍",
    "❤️",
    "sooooooooooooooo good" + "!" * 5000,
    "Das Zimmer war wunderschön und das Personal sehr freundlich.",
    "とても快適で、スタッフも親切でした。",
]
NEGATIVE = [
    "It is not good.",
    "I wouldn’t recommend this place to anyone.",
    "The view was lovely but the room was filthy and we left early.",
    "DO NOT BUY THIS KETTLE",
    "Cold &amp; greasy, won&#39;t be back",
    "We waited ninety minutes and nobody came to take our order.",
    "The handle snapped off the second time I lifted it.",
    "There was someone else's hair in the bed.",
    "Oh great, it broke again. What a waste of money.",
    "Oh great, another update that deletes all my files. Thanks a lot.",
    "Wonderful, if you enjoy being ignored for an hour.",
    "😡😡",
    "👎",
    "La chambre était sale et le personnel désagréable.",
    "房间很脏，服务也很差。",
]
SARCASM = [
    "Three hours on hold. Fantastic service, guys.",
]
NEUTRAL = [
    "We arrived on a Tuesday by train.",
    "What time does the restaurant open on Sundays?",
    "The box contains a cable and a manual.",
]
GIBBERISH = ["asdkjh qwe zxcmn", "sdfsdf sdfsdf", "blorf znak quux wibble", "xq", "a" * 20_000]
FILLER = (
    "The building stands on the north side of the square and has four floors. "
    "We took the bus from the station and went through the main entrance at about three. "
    "There is a lift on the left and a staircase on the right. "
) * 12


@pytest.fixture(scope="module")
def model(example_model):
    return crosstone.load(example_model)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        pytest.param(text, label, id=text[:30])
        for label, texts in (("positive", POSITIVE), ("negative", NEGATIVE), ("neutral", NEUTRAL))
        for text in texts
    ],
)
def test_sentence(model, text, label):
    assert model.predict([text])[0] == label


@pytest.mark.xfail(reason="encoder and teacher both take praise literally", strict=True)
@pytest.mark.parametrize("text", SARCASM)
def test_sarcasm_with_no_negative_word(model, text):
    assert model.predict([text])[0] == "negative"


def test_praise_with_no_sentiment_word_leans_positive(model):
    negative, _, positive = model.predict_proba(["We have already booked again for next summer."])[
        0
    ]
    assert positive > 3 * negative


def test_none_of_these_was_trained_on():
    assert not set(starter_set().texts) & {*POSITIVE, *NEGATIVE, *NEUTRAL, *SARCASM}


def test_gibberish_is_never_confident(model):
    assert not (np.nan_to_num(model.predict_proba(GIBBERISH)) > 0.7).any()


@pytest.mark.parametrize("layout", ["{filler}{verdict}{filler}", "{filler}{filler}{verdict}"])
@pytest.mark.parametrize(
    ("verdict", "label"),
    [
        ("It was a dreadful, filthy place and I will never return. ", "negative"),
        ("It was a wonderful stay and I loved every minute. ", "positive"),
    ],
)
def test_a_verdict_counts_anywhere_in_a_long_review(model, layout, verdict, label):
    assert model.predict([layout.format(filler=FILLER, verdict=verdict)])[0] == label


def test_what_no_model_can_read_is_not_guessed(model):
    texts = ["Chumba kilikuwa kizuri sana na wafanyakazi walikuwa wakarimu", "", "ab " * 40_000]
    frame = model.scores(texts).frame()
    assert frame["sentiment"].to_list() == [None] * 3
    assert frame["language"][0] == "sw"
    for note, cause in zip(frame["note"], ("language sw", "no text", "limit"), strict=True):
        assert cause in note
