"""The compact tagger reads much as the encoder does, and hands on what it doubts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions.decoding import statements
from crosstone.insights.opinions.tagging import doubt_threshold, tag

ALONE = 1.0
BITS = [
    "The room was not clean. ",
    "kind staff",
    ", but ",
    "!",
    "😀",
    " ",
    "please add a lift " * 40,
]
TEXTS = st.lists(st.lists(st.sampled_from(BITS), max_size=6).map("".join), min_size=1, max_size=9)


@pytest.fixture
def reviews(hotel_fields):
    return hotel_fields["text"].drop_nulls().head(80).to_list()


def test_it_finds_targets_sentiments_and_requests_without_the_encoder(monkeypatch):
    network = TrainedEncoder().network
    monkeypatch.setattr(network, "hidden_states", lambda _: pytest.fail("the encoder was asked"))
    texts = ["The staff were kind, but the bathroom was not clean.", "Please add a dark mode."]
    found = statements(tag(texts, ALONE))
    assert found["target"].to_list()[:2] == ["staff", "bathroom"]
    assert found["positive"][0] > 0.9
    assert found["negative"][1] > 0.9
    assert (found["request"] > 0.5).to_list() == [False, False, True]


@settings(max_examples=25)
@given(TEXTS)
def test_a_texts_tags_are_the_same_in_any_batch(texts):
    alone = np.concatenate([tag([text], ALONE).probabilities for text in texts])
    np.testing.assert_array_equal(tag(texts, ALONE).probabilities, alone)


def test_the_encoder_reads_its_share_and_mends_more_than_that_of_the_differences(reviews):
    full, alone = (tag(reviews, threshold).probabilities for threshold in (None, ALONE))
    both = tag(reviews, doubt_threshold(reviews, 0.25)).probabilities
    assert (both == full).all(axis=1).mean() == pytest.approx(0.25, abs=0.03)
    assert np.abs(alone - full).mean() < 0.1
    assert np.abs(both - full).mean() < 0.72 * np.abs(alone - full).mean()


def test_a_sample_without_tokens_leaves_everything_to_the_encoder():
    assert doubt_threshold([], 0.1) == doubt_threshold([""], 0.1) == 0
