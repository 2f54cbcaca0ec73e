import datetime
import itertools
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import FIRST_DAY, days, evidence_of, hotel, replaced, reviews_of, shuffled, themed
from scipy.stats import binomtest, chi2_contingency

from crosstone.insights.findings import find, repeated
from crosstone.insights.findings.noise import real_split
from crosstone.parts import Parts

LONG = "The lift was out of order for our whole stay and nobody said sorry."
OTHER = "Breakfast on the terrace was the best part of a very good weekend."
NEXT_DAY = FIRST_DAY + datetime.timedelta(days=1)


@pytest.mark.parametrize(
    ("columns", "copies"),
    [
        ({"text": [LONG, OTHER, LONG, LONG]}, [2, 3]),
        ({"text": ["Good", "Good"]}, []),
        ({"text": ["Good", "Good"], "date": [FIRST_DAY] * 2, "rating": [5, 5]}, []),
        ({"text": ["Good", "Good", "Good"], "author": [1, 2, 1]}, [2]),
        ({"text": ["Good", "Good"], "author": [1, 1], "group": ["red", "blue"]}, [1]),
        ({"text": [LONG, LONG], "author": [1, 2]}, []),
        ({"text": [LONG, LONG], "date": [FIRST_DAY, NEXT_DAY]}, []),
        ({"text": [LONG, LONG], "rating": [1, 2]}, []),
        ({"text": [None, None], "author": [1, 1]}, []),
        # One review under each variant of a product, with the variant in its title.
        ({"text": ["Red. Bad", "Blue. Bad"], "body": ["Bad"] * 2, "author": [1, 1]}, [1]),
        ({"text": [f"Red. {LONG}", f"Blue. {LONG}"], "body": [LONG] * 2}, [1]),
        ({"text": [f"{LONG} Bad", f"{OTHER} Bad"], "body": ["Bad"] * 2}, []),
        # One page of an export pasted twice, then a new reviewer who also wrote "Good".
        ({"text": ["Good", LONG, None, "Bad"] * 2 + ["Fine", "Good"]}, [4, 5, 6, 7]),
        # So many texts under one name: "A Google user".
        ({"text": ["Good", *map(str, range(30)), "Good"], "author": [7] * 32}, []),
    ],
)
def test_copies_are_told_from_people_who_agree(columns, copies):
    assert repeated(Parts.of([reviews_of(**columns)])).arg_true().to_list() == copies


@settings(max_examples=40)
@given(st.lists(st.sampled_from([LONG, OTHER, "Good", "Bad", None]), min_size=1, max_size=12))
def test_the_first_of_each_text_always_counts(texts):
    copies = repeated(Parts.of([reviews_of(text=texts)]))
    for row, text in enumerate(texts):
        if text not in texts[:row]:
            assert not copies[row]
        elif text in (LONG, OTHER):
            assert copies[row]


def test_aspects_count_each_review_once():
    reviews = reviews_of(
        text=[LONG, "b", "c", "d", LONG, None],
        sentiment=["negative", "negative", "positive", "positive", "negative", None],
        rating=[1, 2, 5, 4, 1, 3],
    )
    opinions = [
        *[(1, "lift", "negative", "Broken")] * 3,
        (2, "lift", "negative", "Slow"),
        (2, "lift", "positive", "Pretty"),
        (5, "lift", "negative", "Broken"),
        (3, "staff", "positive", "Kind"),
        (4, "staff", "positive", "Quick"),
        (4, "view", "negative", "A wall"),
        (4, None, "negative", "Oh well"),
    ]
    findings = find(evidence_of(reviews, opinions))
    summary = json.loads(json.dumps(findings.to_json(), allow_nan=False))
    interval = binomtest(2, 4).proportion_ci(method="wilson")
    assert summary["aspects"][0] == {
        "aspect": "lift",
        "complaints": 2,
        "praise": 1,
        "mentions": 2,
        "share": 0.5,
        "low": round(interval.low, 4),
        "high": round(interval.high, 4),
        "rating": 1.5,
        "discovered": False,
    }
    assert [row["aspect"] for row in summary["aspects"]] == ["lift", "view", "staff"]
    assert (summary["repeats"], findings.counted) == (1, 4)
    assert findings.fix_first["theme"].to_list() == ["lift"]
    assert findings.liked["theme"].to_list() == ["staff"]


def test_quotes_are_typical_and_not_alike():
    complaints = [
        "Bad",
        "A pigeon had somehow got into our wardrobe",
        "The shower was cold every single morning",
        "The shower was cold every single morning too",
        "No hot water in the shower after seven",
        "Cold water and a shower that only dripped",
    ]
    opinions = [(row, "bathroom", "negative", quote) for row, quote in enumerate(complaints, 1)]
    opinions += [(row, "staff", "positive", "The staff was kind to us") for row in range(1, 7)]
    reviews = reviews_of(text=complaints, sentiment=["negative"] * 6)
    quotes = find(evidence_of(reviews, opinions)).quotes.filter(aspect="bathroom")["quote"]
    assert len(quotes) == 3
    assert quotes.str.contains("shower").all()
    assert quotes.str.contains("every single morning").sum() == 1


def test_a_planted_rise_is_reported_with_its_date():
    findings = find(hotel(noise=lambda day, place: 0.4 if day >= 547 else 0.1))
    (change,) = findings.changes.filter(aspect="noise").to_dicts()
    assert (change["direction"], change["group"], change["mix"]) == ("rise", None, False)
    assert change["since"] == datetime.date(2025, 7, 1)
    assert change["reviews_before"] + change["reviews_after"] == 600
    assert (change["before"], change["after"]) == pytest.approx((0.1, 0.4), abs=0.07)


def test_a_rise_at_one_place_is_put_down_to_that_place():
    findings = find(
        hotel(noise=lambda day, place: 0.6 if day >= 547 and place == "Harbour" else 0.1)
    )
    assert findings.changes.filter(aspect="noise").select("group", "direction").rows() == [
        ("Harbour", "rise")
    ]


def test_a_rise_that_has_ended_is_not_the_latest_news():
    findings = find(hotel(noise=lambda day, place: 0.6 if 366 <= day < 547 else 0.08))
    steps = findings.changes.filter(aspect="noise").select("direction", "latest")
    assert steps.rows() == [("fall", True), ("rise", False)]


def test_a_worse_place_joining_late_is_not_called_a_decline():
    evidence = hotel(noise=lambda day, place: 0.7 if place == "Airport" else 0.05)
    late = pl.when(group="Airport").then(pl.col("date").dt.offset_by("2y")).otherwise("date")
    findings = find(replaced(evidence, reviews=evidence.reviews.collect().with_columns(date=late)))
    assert findings.changes.filter(aspect="noise")["mix"].to_list() == [True]


def test_shuffled_dates_and_groups_seldom_show_anything():
    evidence = hotel(noise=lambda day, place: 0.4 if day >= 547 or place == "Harbour" else 0.1)
    runs = [find(shuffled(evidence, seed)) for seed in range(50)]
    assert sum(findings.changes.height > 0 for findings in runs) <= 3
    assert sum(findings.differences.height > 0 for findings in runs) <= 3


@pytest.mark.parametrize("counts", [(0, 1, 3, 3), (4, 1, 0, 1), (1, 0, 0, 3)])
def test_the_chance_of_a_split_matches_counting_every_shuffle(counts):
    sizes = np.array([4, 3, 4, 3])

    def clearest(counts):
        tables = (
            [[part.sum(), (size - part).sum()] for part, size in zip(*halves, strict=True)]
            for halves in ((np.split(counts, [at]), np.split(sizes, [at])) for at in (1, 2, 3))
        )
        return max(chi2_contingency(table, False, "log-likelihood")[0] for table in tables)

    bins = np.repeat(range(4), sizes)
    shuffles = [
        np.bincount(rows, minlength=4) for rows in itertools.combinations(bins, sum(counts))
    ]
    outcomes, ways = np.unique(shuffles, axis=0, return_counts=True)
    observed = clearest(np.array(counts))
    chance = ways[[clearest(outcome) >= observed - 1e-9 for outcome in outcomes]].sum() / ways.sum()
    assert real_split(sizes, np.array(counts), chance * 1.001) is not None
    assert real_split(sizes, np.array(counts), chance * 0.999) is None


def test_a_significant_but_tiny_gap_is_no_finding():
    sizes = np.array([500_000, 500_000])
    assert real_split(sizes, np.array([100_000, 104_000]), 0.01) is None
    assert real_split(sizes, np.array([100_000, 130_000]), 0.01) == 1


def test_one_bad_place_is_one_difference():
    findings = find(hotel(noise=lambda day, place: 0.5 if place == "Airport" else 0.1))
    (row,) = findings.differences.filter(aspect="noise").to_dicts()
    assert (row["group"], row["direction"]) == ("Airport", "higher")
    assert (row["share"], row["others"]) == pytest.approx((0.5, 0.1), abs=0.08)


def test_only_clear_opposites_disagree():
    reviews = reviews_of(
        text=list("abcde"),
        sentiment=["negative", "positive", "negative", "neutral", "negative"],
        stars=["positive", "negative", "positive", "positive", "neutral"],
        confidence=[0.9, 0.99, 0.55, 0.99, 0.99],
    )
    assert find(evidence_of(reviews)).disagreements["record"].to_list() == [2, 1]


def test_longer_reviews_cast_doubt_on_more_complaints():
    evidence = hotel(noise=lambda day, place: 0.45 if place == "Airport" else 0.12)
    assert find(evidence).differences.filter(aspect="noise")["wordier"].to_list() == [False]
    text = pl.col("text")
    longer = pl.when(group="Airport").then(pl.concat_str([text] * 4)).otherwise(text)
    wordy = replaced(evidence, reviews=evidence.reviews.collect().with_columns(text=longer))
    assert find(wordy).differences.filter(aspect="noise")["wordier"].to_list() == [True]


@pytest.mark.parametrize("year", [1, 1970, 9999])
def test_placeholder_dates_make_no_change(year):
    evidence = hotel()
    date = pl.when(sentiment="negative").then(pl.date(year, 1, 1)).otherwise("date")
    reviews = evidence.reviews.collect().with_columns(date=date)
    assert find(replaced(evidence, reviews=reviews)).changes.is_empty()


def test_reviews_that_are_only_titles_differ_by_their_titles():
    titles = ["Bad", "Loud", "Bad"]
    reviews = reviews_of(text=titles, title=titles, body=[None] * 3, author=[1] * 3)
    assert repeated(Parts.of([reviews])).arg_true().to_list() == [2]


@pytest.mark.parametrize(("last_days", "changes"), [(1, 0), (2, 0), (10, 1)])
def test_a_change_needs_enough_time_on_both_sides(last_days, changes):
    random = np.random.default_rng(0)
    day = np.r_[random.integers(0, 30, 600), 30 + random.integers(0, last_days, 300)]
    slow = random.random(900) < np.where(day < 30, 0.4, 0.1)
    assert find(themed({"Slow": slow}, date=days(day))).changes.height == changes


def test_two_waves_of_a_survey_can_show_a_change():
    later = np.arange(400) >= 200
    slow = np.arange(400) % 10 < np.where(later, 4, 1)
    changes = find(themed({"Slow": slow}, date=days(180 * later))).changes
    assert changes.select("theme", "direction").rows() == [("Slow", "rise")]


@pytest.mark.parametrize("seed", range(3))
def test_a_fall_that_comes_of_shorter_reviews_is_dropped(seed):
    random = np.random.default_rng(seed)
    day = random.integers(0, 120, 3000)
    length = random.lognormal(np.where(day < 80, 5.5, 4.2), 0.8).astype(int) + 5
    slow = random.random(3000) < 1 - np.exp(-length / 900)
    columns = {"date": days(day), "version": np.where(day < 80, "1.0", "2.0")}
    texts = [str(row).ljust(size, ".") for row, size in enumerate(length)]
    findings = find(themed({"Slow": slow}, text=texts, **columns))
    assert (findings.changes.height, findings.version_changes.height) == (0, 0)
    findings = find(themed({"Slow": slow}, **columns))
    assert (findings.changes.height, findings.version_changes.height) == (1, 1)


def test_a_rise_survives_the_longer_reviews_that_it_causes():
    random = np.random.default_rng(0)
    day = random.integers(0, 120, 400)
    slow = random.random(400) < np.where(day < 60, 0.1, 0.5)
    texts = [str(row).ljust(300 if has else 20, ".") for row, has in enumerate(slow)]
    changes = find(themed({"Slow": slow}, text=texts, date=days(day))).changes
    assert changes.select("theme", "direction", "wordier").rows() == [("Slow", "rise", False)]


@pytest.mark.parametrize(
    ("rising", "told"),
    [
        ([0.3] + [0] * 11, ["Noise 0"]),
        # No theme's rise can be told from chance, but their sum can.
        ([0.017] * 12, [None]),
        ([0.3] + [0.017] * 11, ["Noise 0", None]),
    ],
)
def test_an_aspect_is_reported_only_for_what_its_themes_leave_unsaid(rising, told):
    later = np.arange(1200) >= 600
    present = {
        f"Noise {number}": (np.arange(1200) * 367 + 50 * number) % 600 < 600 * (0.01 + rise * later)
        for number, rise in enumerate(rising)
    }
    aspects = dict.fromkeys(present, "noise")
    over_time = find(themed(present, aspects=aspects, date=days(np.arange(1200) * 182 // 1200)))
    assert sorted(over_time.changes["theme"], key=str) == told
    by_place = find(themed(present, aspects=aspects, group=np.where(later, "Airport", "Harbour")))
    assert sorted(by_place.differences["theme"], key=str) == told


def test_a_review_that_a_person_labelled_is_no_disagreement():
    reviews = reviews_of(
        text=["Fine", "Good"],
        sentiment=["negative"] * 2,
        stars=["positive"] * 2,
        checked=[True, False],
    )
    assert find(evidence_of(reviews)).disagreements["record"].to_list() == [2]
