"""Tags become the same statements for a text alone and in any batch."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from crosstone.encoders import tags
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions.decoding import SCHEMA, statements
from crosstone.insights.opinions.tagging import tag
from crosstone.spans import Spans

BITS = ["room ", "Unbeatably ", "but ", ", ", ". ", "!", "\n", "3", ":", "(", "😀", " ", "a b c d "]
TEXTS = st.lists(st.lists(st.sampled_from(BITS), max_size=30).map("".join), min_size=1, max_size=4)


@settings(max_examples=30)
@given(TEXTS, st.integers(0, 1000))
def test_no_text_affects_anothers_statements(texts, seed):
    encoder = TrainedEncoder()
    tokens = encoder.tokenize(texts)
    logits = np.random.default_rng(seed).normal(0, 2, (len(tokens.ids), tags.WIDTH))
    together = statements(tags.Tagged.from_logits(tokens, logits))
    for passage, (text, (first, last)) in enumerate(
        zip(texts, tokens.by_text.pairs(), strict=True), 1
    ):
        alone = statements(tags.Tagged.from_logits(encoder.tokenize([text]), logits[first:last]))
        own = together.filter(passage=passage)
        assert_frame_equal(own.drop("passage"), alone.drop("passage"), check_exact=True)
        assert all(clause in text for clause in own["clause"].str.strip_chars_end(".!"))


def test_opinions_and_narration_come_in_order():
    texts = ["", "We arrived on Monday. The staff were kind, but the bathroom was filthy!"]
    found = statements(tag(texts))
    assert found.select("passage", "start", "clause", "target").rows() == [
        (2, 0, "We arrived on Monday.", None),
        (2, 22, "The staff were kind", "staff"),
        (2, 47, "the bathroom was filthy!", "bathroom"),
    ]
    assert found["negative", "neutral", "positive"].to_numpy().argmax(axis=1).tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Café noir BUT tea – milk wıth honey", ["Café noir", "tea", "milk", "honey"]),
        ("André had butter without brandy", ["André had butter without brandy"]),
        ("At 10:30, 3,000 saw http://a.b", ["At 10:30", "3,000 saw http://a.b"]),
        ('One..."Two" three\nfour.five', ["One...", '"Two" three', "four.five"]),
    ],
)
def test_clauses_start_only_at_joints_and_stops(text, clauses):
    tokens = TrainedEncoder().tokenize([text])
    # Every word carries a verdict, and is somewhat likely to start an opinion.
    each = [0.0, 0.0, 1.0, 0.0, 0.5, 0.5, 0.0, 0.0, 1.0, 1.0, 0.0]
    found = statements(tags.Tagged(tokens, np.tile(each, (len(tokens.ids), 1))))
    assert found["clause"].to_list() == clauses


def test_no_texts_have_no_statements():
    assert_frame_equal(statements(tag([])), pl.DataFrame(schema=SCHEMA))


@given(st.lists(st.lists(st.integers(-4, 4), min_size=1, max_size=8), max_size=5))
def test_best_stretches_are_those_of_a_full_search(groups):
    values = np.array([value for group in groups for value in group], float)
    spans = Spans.end_to_end(np.array([len(group) for group in groups], int))
    stretches, totals = spans.best_stretches(values)
    for (first, last), found, total in zip(spans.pairs(), stretches.pairs(), totals, strict=True):
        every = [(start, end) for end in range(first, last + 1) for start in range(first, end)]
        assert found == max(every, key=lambda ends: values[slice(*ends)].sum())
        assert total == values[slice(*found)].sum()
