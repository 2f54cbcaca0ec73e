"""A batch's flat tokens are the tokenizer's, and any range of them can be tagged by itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone.encoders import tags
from crosstone.encoders.cache import caching
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions.tagging import tag
from crosstone.spans import Spans

BITS = ["room", "Unbeatably", " ", "  ", "\n", ".", "é", "\u0301", "İ", "房", "한", "\0", "[SEP]"]
TEXTS = st.lists(st.lists(st.sampled_from(BITS)).map("".join), max_size=6)
LONG = "The staff were kind, but the lift was slow. " * 30


@pytest.fixture(scope="module")
def encoder():
    return TrainedEncoder()


def assert_as_the_tokenizer_has_them(encoder, texts):
    tokens, words_before = encoder.tokenize(texts), 0
    for text, (first, last) in zip(texts, tokens.by_text.pairs(), strict=True):
        alone = encoder.network.tokenizer.encode(text, add_special_tokens=False)
        assert tokens.ids[first:last].tolist() == alone.ids
        assert list(Spans(tokens.starts, tokens.ends)[first:last].pairs()) == alone.offsets
        assert (tokens.words[first:last] - words_before).tolist() == alone.word_ids
        words_before += len(set(alone.word_ids))


@given(TEXTS)
def test_tokens_are_those_of_each_text_alone(encoder, texts):
    assert_as_the_tokenizer_has_them(encoder, texts)


def test_tokens_of_many_distinct_words(encoder):
    assert_as_the_tokenizer_has_them(encoder, [f"é{number}x {number}" for number in range(700)])


def test_the_tokens_of_an_emojis_name_have_its_characters(encoder):
    tokens = encoder.tokenize(["Fine", "Bed👍🏽 ok"])
    spelled = [encoder.network.tokenizer.id_to_token(token) for token in tokens.ids]
    assert spelled == ["fine", "bed", "(", "thumbs", "up", ")", "ok"]
    assert list(Spans(tokens.starts, tokens.ends).pairs()) == [
        (0, 4),
        (0, 3),
        *[(3, 5)] * 4,
        (6, 8),
    ]


def test_a_range_is_read_as_if_it_were_a_whole_text(encoder):
    tokens = encoder.tokenize(["Cold soup.", "We came late. The bed was hard. We left."])
    logits = encoder.tag_logits(tokens, Spans(np.array([7, 0]), np.array([12, 3])))
    alone = tag(["The bed was hard.", "Cold soup."])
    in_ranges = tags.Tagged.from_logits(alone.tokens, logits)
    np.testing.assert_array_equal(in_ranges.probabilities, alone.probabilities)
    assert encoder.tag_logits(tokens, tokens.by_text[:0]).shape == (0, tags.WIDTH)


def test_a_range_longer_than_a_window_is_refused(encoder):
    tokens = encoder.tokenize([LONG])
    with pytest.raises(ValueError, match="at most 126 tokens"):
        encoder.tag_logits(tokens, tokens.by_text)


def test_vectors_and_tags_share_one_pass(encoder, monkeypatch):
    texts = [LONG, "", "Cold soup."]
    with caching():
        encoder.windows(texts)
        monkeypatch.setattr(encoder.network, "hidden_states", lambda _: pytest.fail("read twice"))
        tagged = tag(texts)
    assert tagged.probabilities[-3, tags.OPINION_WORD] > 0.5
