"""The work on one review is bounded, and what is left unread is what says least."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from crosstone.encoders.frozen import MOST_WINDOWS, FrozenEncoder
from crosstone.encoders.selection import most_telling
from crosstone.insights.opinions import OpinionReader


def test_windows_are_bounded_and_the_same_in_any_batch(bert):
    encoder, filler = FrozenEncoder(str(bert)), "1 2 3 4 5 6 7 8 " * 3000
    plain, judged = f"{filler}the room {filler}", f"{filler}awful room {filler}"
    windows = encoder.windows(["good", judged, plain, "a " * 1000])
    assert np.bincount(windows.owners).tolist() == [1, MOST_WINDOWS, MOST_WINDOWS, 8]
    own = windows.vectors[windows.owners == 1]
    np.testing.assert_array_equal(own, encoder.windows([judged]).vectors)
    assert not np.array_equal(own, windows.vectors[windows.owners == 2])


@given(st.integers(0, 50), st.sampled_from(["It was awful.", "Es war furchtbar."]))
def test_a_lone_verdict_is_chosen_wherever_it_stands(place, verdict):
    passages = [f"It was on floor {number}." for number in range(50)]
    passages.insert(place, verdict)
    chosen = most_telling(passages, [1] * 51, 3).tolist()
    assert {0, place, 50} <= set(chosen)
    assert chosen == sorted(chosen)
    assert len(chosen) == 3


def test_clauses_are_bounded_only_in_a_very_long_review(example_analysis):
    filler = "We took the bus, but we walked back. " * 1300
    ordinary = "The staff were kind, but slow. The room faced the square. " * 100
    texts = [f"{filler}The bathroom was filthy. {filler}", ordinary, "The room " + "😀😡" * 40_000]
    fields = pl.DataFrame({"text": texts, "language": "en"})
    found = OpinionReader(example_analysis.model).read(fields)
    long, whole, pictures = (found.filter(record=record) for record in (1, 2, 3))
    assert 200 < long.height < 500
    assert long["clause"].str.contains("bathroom was filthy").any()
    assert whole["clause"].str.contains("square").sum() == 100
    assert pictures["clause"].str.len_chars().sum() < 1000
