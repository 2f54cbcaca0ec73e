"""Ratings and dates as people write them."""

from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides, author_keys, read_reviews


def read_column(name, cells, **overrides):
    frame = pl.DataFrame({"text": ["Fine"] * len(cells), name: cells})
    return read_reviews(frame, Overrides(**overrides))


@pytest.mark.parametrize(
    ("cells", "values", "scale"),
    [
        (["4/5", "2 / 5"], [4, 2], (1, 5)),
        (["4/10", "2/10"], [4, 2], (1, 10)),
        (["8,4", "10,0"], [8.4, 10], (1, 10)),
        (["bubble_40", "ui_bubble_rating bubble_35"], [4, 3.5], (1, 5)),
        (["★★★★☆", "⭐️⭐️", "★★★½"], [4, 2, 3.5], (1, 5)),
        (["4.0 out of 5 stars", "Rated 1 out of 5 stars", "2,0 von 5 Sternen"], [4, 1, 2], (1, 5)),
        (["1 star", "5 stars", "3 - Average", "4 étoiles"], [1, 5, 3, 4], (1, 5)),
        (["FIVE", "Two Stars", "Excellent"], [5, 2, 5], (1, 5)),
        (["Excellent", "Poor", "3.5", "4", "1"], [5, 2, 3.5, 4, 1], (1, 5)),
        (["yes", "yes", "0"], [1, 1, 0], (0, 1)),
        (["40", "50"], [40, 50], (10, 50)),
        (["80%", "35%"], [80, 35], (0, 100)),
        (["0", "7", "10"], [0, 7, 10], (0, 10)),
        (["4/5", "8/10"], [8, 8], (1, 10)),
        (["５", "N/A", None, "3"], [5, None, None, 3], (1, 5)),
        (["1", "1"], [1, 1], (1, 5)),
        (["5"] * 99 + ["99"], [5] * 99 + [None], (1, 5)),
        (["5", "1", "-1"] * 3 + ["4"], [5, 1, None] * 3 + [4], (1, 5)),
        ([4.5, float("nan")], [4.5, None], (1, 5)),
    ],
)
def test_ratings(cells, values, scale):
    reviews = read_column("rating", cells)
    assert (reviews.fields["rating"].to_list(), reviews.reading.scale) == (values, scale)


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("Score (0-10)", (0, 10)),
        ("Rating /10", (1, 10)),
        ("rating_out_of_10", (1, 10)),
        ("NPS", (0, 10)),
    ],
)
def test_a_header_states_the_scale(header, scale):
    assert read_column(header, [3, 5]).reading.scale == scale


@settings(max_examples=50)
@given(
    st.lists(st.integers(2, 10), min_size=1, max_size=8),
    st.sampled_from(["{}", "{}/5", "{} stars", " {} out of 5 stars", "Rated {} of 5"]),
    st.sampled_from(".,"),
)
def test_every_spelling_of_a_rating_has_its_value(halves, form, point):
    fields = read_column(
        "Stars", [form.format(str(n / 2).replace(".", point)) for n in halves]
    ).fields
    assert fields["rating"].to_list() == [n / 2 for n in halves]
    expected = ["positive" if n >= 8 else "negative" if n <= 4 else "neutral" for n in halves]
    assert fields["stars"].to_list() == expected


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-05T23:30:00.123-08:00",
        "2024-03-05 10:58:03 UTC",
        "Tue Mar 05 22:19:45 PST 2024",
        "2024/3/5",
        "20240305",
        "2024年3月5日",
        "05.03.2024",
        "05.03.24 14:00",
        "03 5, 2024",
        "March 5th, 2024",
        "5-Mar-24",
        "Tue Mar 05 20:19:24 +0000 2024",
        "Tuesday, 5 March 2024 at 9:15 PM",
        "Reviewed in the United States on March 5, 2024",
        "Rezension aus Deutschland vom 5. März 2024",
        "5 de marzo de 2024",
        "mar. 5 mars 2024",
        "5 марта 2024 г.",
        "Diulas pada 05 Maret 2024",
        "1709640000",
        "1709640000000",
        "45356",
        "45356.5",
    ],
)
def test_dates(written):
    assert read_column("date", [written, None]).fields["date"].to_list() == [date(2024, 3, 5), None]


@pytest.mark.parametrize(
    "written", ["March 2024", "Date of stay: Mar 2024", "2024-03", "03/2024", "Mar-24"]
)
def test_a_month_gives_its_first_day(written):
    assert read_column("date", [written]).reading.first_date == date(2024, 3, 1)


def test_one_row_decides_the_order_for_the_whole_column():
    early = ["01/02/2024"] * 3_000
    assert read_column("date", [*early, "13/02/2024"]).reading.first_date == date(2024, 2, 1)
    assert read_column("date", [*early, "02/13/2024"]).reading.first_date == date(2024, 1, 2)
    assert read_column("date", early, day_first=False).reading.first_date == date(2024, 1, 2)


@pytest.mark.parametrize("cells", [["01/02/2024", "03/04/2024"], ["13/02/2024", "02/13/2024"]])
def test_an_open_order_is_never_guessed(cells):
    with pytest.raises(CrosstoneError, match=f"{cells[0]}.*--day-first or --month-first"):
        read_column("date", cells)


def test_relative_dates_name_the_column_but_give_no_day():
    reading = read_column("date", ["3 days ago", "il y a 2 mois"]).reading
    assert (reading.date, reading.first_date) == ("date", None)


@settings(max_examples=60)
@given(
    st.lists(st.dates(date(1995, 1, 1), date(2060, 1, 1)), max_size=6),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y 1:05 PM", "%d.%m.%Y", "%Y%m%d", "%b %d, %Y", "%d %B %Y"]
    ),
)
def test_every_spelling_of_a_date_has_its_day(days, form):
    days = [*days, date(2024, 3, 25)]
    assert (
        read_column("Date", [day.strftime(form) for day in days]).fields["date"].to_list() == days
    )


@settings(max_examples=150)
@given(st.text("0129 /.,-:%e★mar٣²", max_size=12), st.sampled_from(["rating", "date"]))
def test_any_cell_is_a_value_on_the_scale_or_none(cell, role):
    usual = {"rating": "4", "date": "2024-03-25"}[role]
    reviews = read_column(role, [usual] * 9 + [cell], day_first=True)
    assert getattr(reviews.reading, role) == role
    if role == "rating" and (value := reviews.fields["rating"][-1]) is not None:
        assert reviews.reading.scale[0] <= value <= reviews.reading.scale[1]


def test_a_group_has_one_name_however_it_is_typed():
    cells = ["Old Mill", "old  mill.", "Old Mill ", "N/A", "aB1", "Ab1"]
    groups = read_column("Hotel", cells).fields["group"].to_list()
    assert groups == ["Old Mill", "Old Mill", "Old Mill", None, "aB1", "Ab1"]


def test_a_stand_in_name_is_no_author():
    names = ["Ana Costa", "Anonymous", "Amazon Customer", "A Google user", "Guest 7"]
    assert author_keys(pl.Series(names)).to_list() == ["Ana Costa", None, None, None, "Guest 7"]
    assert read_column("Reviewer", names).reading.author == "Reviewer"
    assert read_column("Review id", ["r1", "r2"]).reading.author == "Review id"
    assert read_reviews(["Good"]).reading.author is None
