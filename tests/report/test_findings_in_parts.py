"""However the tables are cut into parts, the findings and the page are the same."""

import dataclasses
from itertools import pairwise

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import notes_app

from crosstone.insights.aspects.columns import review_columns, review_columns_in_parts
from crosstone.insights.findings import find
from crosstone.parts import Parts
from crosstone.report import render_page

SIZE = 300


def cut(table, after):
    """After each of these records. A part may be empty."""
    rows = table.collect().sort("record", maintain_order=True)
    spans = pairwise([0, *sorted(after), SIZE])
    return Parts.of(rows.filter(pl.col("record").is_between(a + 1, b)) for a, b in spans)


@settings(max_examples=4)
@given(st.booleans(), *[st.lists(st.integers(0, SIZE), min_size=1, max_size=3)] * 2)
def test_cuts_change_nothing(survey, review_cuts, opinion_cuts):
    made = notes_app(SIZE, survey)
    whole = dataclasses.replace(made, opinions=cut(made.opinions, []))
    parted = dataclasses.replace(
        made, reviews=cut(made.reviews, review_cuts), opinions=cut(made.opinions, opinion_cuts)
    )
    found, expected = find(parted), find(whole)
    assert found.to_json() == expected.to_json()
    assert found.quotes.equals(expected.quotes)
    assert render_page(parted, found) == render_page(whole, expected)
    columns = pl.concat(review_columns_in_parts(parted.opinions, SIZE))
    assert columns.equals(review_columns(whole.opinions.collect(), SIZE))
