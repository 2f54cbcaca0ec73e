"""The model's check of the rating, with made-up probabilities."""

import numpy as np
import polars as pl
import pytest

from crosstone.errors import CrosstoneError
from crosstone.jobs.inputs import read_target
from crosstone.jobs.verification import verify_ratings
from crosstone.reviews import Overrides

ROWS = 400
RNG = np.random.default_rng(0)
STARS, NOISE = RNG.integers(1, 6, (2, ROWS))
POSITIVE = np.clip((STARS - 1) / 4 + RNG.normal(0, 0.25, ROWS), 0, 1)


def frame(header="text", **columns):
    return pl.DataFrame({header: [f"This is what guest {i} said" for i in range(ROWS)]} | columns)


def verified(source, positive=POSITIVE, **overrides):
    return verify_ratings(read_target([source], Overrides(**overrides)), positive)


def test_a_rating_that_follows_the_text_stays():
    target = read_target([frame(rating=STARS, other=STARS)], None)
    assert verify_ratings(target, POSITIVE) is target


def test_a_number_that_is_no_rating_is_dropped():
    target = verified(frame(score=NOISE))
    (reading,) = target.readings
    assert (reading.rating, reading.scale, reading.unread) == (None, None, ["score"])
    assert target.fields.select("rating", "stars").collect().null_count().row(0) == (ROWS, ROWS)
    assert "--rating" in reading.notes[-1]


def test_a_few_hundred_reviews_are_enough_to_tell():
    few = np.where(np.arange(ROWS) < 150, POSITIVE, np.nan)
    assert verified(frame(score=NOISE), few).readings[0].rating is None


def test_school_marks_are_turned_round_in_their_own_file_only():
    target = read_target([frame(rating=STARS), frame(Note=6 - STARS)], None)
    checked = verify_ratings(target, np.tile(POSITIVE, 2))
    assert checked.fields["rating"].to_list() == [*STARS, *STARS]
    assert checked.fields["stars"][:ROWS].equals(checked.fields["stars"][ROWS:])
    assert [len(reading.notes) for reading in checked.readings] == [0, 1]


def test_another_column_that_follows_takes_over():
    target = verified(frame(score=NOISE, x=2 * STARS, z=NOISE[::-1]))
    (reading,) = target.readings
    assert (reading.rating, reading.scale, reading.unread) == ("x", (1, 10), ["z", "score"])
    assert target.fields["rating"].to_list() == list(2 * STARS)


def test_two_that_follow_equally_stop_the_run():
    with pytest.raises(CrosstoneError, match=r'"x", "z".*--rating'):
        verified(frame(score=NOISE, x=STARS, z=2 * STARS))


def test_the_texts_show_what_a_zero_means():
    worst = np.where((STARS == 1) & (NOISE > 2), 0, STARS)
    assert verified(frame(rating=worst)).readings[0].scale == (0, 5)
    gaps = np.where((NOISE == 1) & (STARS > 2), 0, 2 * STARS)
    assert verified(frame(rating=gaps)).readings[0].scale == (1, 10)


@pytest.mark.parametrize("choice", [{"rating": "score"}, {"scale": (1, 5)}])
def test_the_users_choice_stands_with_a_note(choice):
    target = verified(frame(score=6 - STARS), **choice)
    assert target.fields["rating"].to_list() == list(6 - STARS)
    assert "--scale" in target.readings[0].notes[-1]


@pytest.mark.parametrize(
    ("header", "positive"),
    [
        ("text", np.where(np.arange(ROWS) < 25, POSITIVE, np.nan)),
        ("text", 0.8 + POSITIVE / 10),
        ("What should we improve?", POSITIVE),
    ],
    ids=["few scored", "one tone", "a one-sided question"],
)
def test_nothing_changes_without_evidence(header, positive):
    target = read_target([frame(header, score=NOISE)], None)
    assert verify_ratings(target, positive) is target
