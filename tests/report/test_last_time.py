import dataclasses
import json

import numpy as np
import polars as pl
import pytest
from made_up import days, replaced, themed

from crosstone.insights.findings import find
from crosstone.report import Story


def month(first_day, negative, size=100, **shares):
    """The columns and themes of one month's file, with exactly these percentages."""
    rank = np.arange(size) * 37 % 100
    columns = {
        "sentiment": np.where(rank < negative, "negative", "positive"),
        "rating": np.where(rank < negative, 1, 5),
        "date": np.array(days(first_day + np.arange(size) % 28)),
    }
    return columns, {name: rank < share for name, share in shares.items()}


def together(*months, files=None, dated=True, previous=None):
    sizes = [len(columns["rating"]) for columns, _ in months]
    columns = {name: np.concatenate([m[name] for m, _ in months]).tolist() for name in months[0][0]}
    if files:
        columns["file"] = columns["group"] = np.repeat(files, sizes)
    if not dated:
        del columns["date"]
    present = {
        name: np.concatenate([t.get(name, np.zeros(len(c["date"]), bool)) for c, t in months])
        for name in dict.fromkeys(name for _, themes in months for name in themes)
    }
    return themed(present, previous=previous, **columns)


def stored(evidence):
    return json.loads(json.dumps(find(evidence).snapshot(), allow_nan=False))


def moves(findings):
    moved = findings.last_time.shares.drop_nulls("direction")
    return dict(moved.select(pl.coalesce("theme", "aspect", "sentiment"), "direction").rows())


JANUARY = month(0, 40, Slow=10, Price=20, Login=20, Rare=2)
FEBRUARY = month(31, 58, Slow=35, Price=23, Crashes=20, Typo=2)
MOVES = {"negative": "rise", "Slow": "rise", "Crashes": "new", "Login": "gone"}


@pytest.mark.parametrize("dated", [True, False])
def test_two_monthly_files_are_compared(dated):
    findings = find(together(FEBRUARY, JANUARY, files=["feb.csv", "jan.csv"], dated=dated))
    last_time = json.loads(json.dumps(findings.to_json()))["last_time"]
    assert (last_time["before"]["file"], last_time["after"]["file"]) == ("jan.csv", "feb.csv")
    assert [last_time[side]["score"]["value"] for side in ("before", "after")] == [3.4, 2.68]
    assert last_time["score_direction"] == "fall"
    negative = findings.last_time.shares.filter(pl.col("aspect").is_null())
    assert negative.select("before", "after").rows() == [(0.4, 0.58)]
    assert moves(findings) == MOVES
    assert findings.differences.is_empty()
    assert not findings.changes["mix"].any()


@pytest.mark.parametrize("dated", [True, False])
def test_a_snapshot_is_compared_and_whatever_it_lacks_is_new(dated):
    previous = stored(together(JANUARY, dated=dated))
    findings = find(together(FEBRUARY, dated=dated, previous=previous))
    assert moves(findings) == MOVES | {"Typo": "new"}
    assert findings.last_time.shares.filter(theme="Typo")["beyond_chance"].to_list() == [False]
    assert findings.last_time.score_direction == "fall"


@pytest.mark.parametrize(("share", "is_sure"), [(1, False), (14, False), (40, True)])
def test_a_new_theme_is_not_tested_against_nothing(share, is_sure):
    previous = stored(together(month(0, 40, Slow=8, Price=20)))
    evidence = together(month(31, 40, Slow=8, Price=20, Refunds=share), previous=previous)
    findings = find(evidence)
    row = findings.last_time.shares.row(by_predicate=pl.col("theme") == "Refunds", named=True)
    assert (row["before"], row["count_before"], row["beyond_chance"]) == (None, None, is_sure)
    [statement] = Story(evidence, findings).since_last_time
    assert f"{share}% ({share} of 100); not a theme then." in str(statement.whole)


def test_an_export_of_everything_so_far_is_compared_from_where_the_last_one_ended():
    findings = find(together(JANUARY, FEBRUARY, previous=stored(together(JANUARY))))
    assert findings.last_time.after.reviews == 100
    assert moves(findings) == MOVES | {"Typo": "new"}


def test_a_snapshot_of_several_periods_is_of_the_latest_and_holds_no_words():
    previous = stored(together(JANUARY, FEBRUARY, files=["jan.csv", "feb.csv"]))
    findings = find(together(month(60, 58, Slow=35, Price=23, Crashes=20), previous=previous))
    assert (moves(findings), findings.last_time.score_direction) == ({}, None)
    assert not any(word in json.dumps(previous) for word in ("Review", "csv"))


@pytest.mark.parametrize("dated", [True, False])
def test_the_same_file_again_is_not_compared_with_itself(dated):
    evidence = together(JANUARY, dated=dated)
    assert find(dataclasses.replace(evidence, previous=stored(evidence))).last_time is None


def test_a_rise_in_long_negative_reviews_outlasts_a_slight_shift_in_length():
    random = np.random.default_rng(0)
    evidence = together(month(0, 40, 3000, Slow=9), month(31, 52, 3000), files=["1.csv", "2.csv"])
    negative, later = (
        (evidence.reviews["sentiment"] == "negative").to_numpy(),
        np.arange(6000) // 3000,
    )
    lengths = random.lognormal(3.5 + 1.5 * negative + 0.08 * later, 0.7).astype(int)
    texts = pl.Series(str(row).ljust(length, ".") for row, length in enumerate(lengths))
    reviews = evidence.reviews.collect().with_columns(text=texts, body=texts)
    assert moves(find(replaced(evidence, reviews=reviews)))["negative"] == "rise"


def test_an_older_file_is_not_taken_for_a_newer_one():
    assert find(together(JANUARY, previous=stored(together(FEBRUARY)))).last_time is None


def test_dates_decide_over_names_and_a_mistyped_year_does_not():
    files = ["jan.csv", "feb.csv"]
    assert find(together(JANUARY, month(10, 58), files=files)).last_time is None
    evidence = together(FEBRUARY, JANUARY, files=files)
    typo = pl.when(record=150).then(pl.date(2042, 1, 5)).otherwise("date")
    findings = find(replaced(evidence, reviews=evidence.reviews.collect().with_columns(date=typo)))
    assert findings.last_time.after.file == "jan.csv"


@pytest.mark.parametrize(
    ("earlier", "later", "are_periods"),
    [
        ("reviews-2025-09.csv", "reviews-2025-10.csv", True),
        ("2025-12-28 export.xlsx", "2026-01-04 export.xlsx", True),
        ("export_20250930.csv.gz", "export_20251031.csv.gz", True),
        ("12.2025.csv", "01.2026.csv", True),
        ("NPS Q4 2025.csv", "NPS Q1 2026.csv", True),
        ("December.csv", "January.csv", True),
        ("reviews.jan 26.csv", "reviews.mar 26.csv", True),
        ("Jan 31.csv", "Apr 30.csv", False),
        ("Umfrage März.csv", "Umfrage Oktober.csv", True),
        ("2024/reviews.csv", "2025/reviews.csv", True),
        ("wave 9.csv", "wave 10.csv", True),
        ("last_month.csv", "this_month.csv", True),
        ("before.csv", "after.csv", True),
        ("harbour.csv", "airport.csv", False),
        ("harbour_jan.csv", "airport_feb.csv", False),
        ("new_york.csv", "old_town.csv", False),
        ("reviews_1.csv", "reviews_2.csv", False),
        ("store_7_2025.csv", "store_8_2025.csv", False),
        ("2025-03 store 7.csv", "2025-03 store 8.csv", False),
        ("frame (1)", "frame (2)", False),
    ],
)
def test_undated_files_are_periods_if_their_names_say_so(earlier, later, are_periods):
    last_time = find(together(FEBRUARY, JANUARY, files=[later, earlier], dated=False)).last_time
    assert (last_time and last_time.after.file) == (later if are_periods else None)


VERSIONS = ["v1.2", "1.9", "1.10", "2.0-beta2", "2.0-beta10", "2.0", "2.0.1 (88)", "10.0"]


def test_versions_are_in_order_and_a_theme_is_traced_to_the_one_that_brought_it():
    row = np.arange(450)
    version = row % 9
    present = {
        "Crashes": (version >= 5) & (row % 4 == 0),
        "Login": (version == 2) & (row % 2 == 0),
        "Slow": row % 5 == 0,
        # Absent from the first version, as chance may well have it.
        "Rare": (version >= 1) & (row % 40 == 0),
    }
    names = np.array([*VERSIONS, "Varies with device"])[version]
    findings = find(themed(present, version=names, rating=np.where(version < 5, 5, 3)))
    assert findings.versions["version"].to_list() == VERSIONS
    assert findings.versions["score"].to_list() == [5] * 5 + [3] * 3
    assert findings.version_shares.filter(theme="Login")["version", "share"].rows() == [
        ("1.10", 0.5)
    ]
    assert findings.version_changes.select("theme", "version", "direction").rows() == [
        ("Crashes", "2.0", "new"),
        ("Login", "1.10", "new"),
        ("Login", "2.0-beta2", "gone"),
    ]


@pytest.mark.parametrize(
    ("groups", "found"), [(["Mail", "Mail", "Maps", "Maps"], []), (["UK", "US"] * 3, ["7.1"])]
)
def test_one_apps_versions_are_not_mistaken_for_anothers_past(groups, found):
    row = np.arange(600)
    names = np.array(["2.1", "2.2", "7.1", "7.2"])[row // 150]
    group = np.array(groups)[row // 150 if len(groups) == 4 else row % 6]
    findings = find(themed({"Lost": (row >= 300) & (row % 3 == 0)}, version=names, group=group))
    assert findings.version_changes["version"].to_list() == found


@pytest.mark.parametrize(
    ("earlier", "later", "why"),
    [
        (JANUARY, [JANUARY], "it holds the same reviews."),
        (FEBRUARY, [JANUARY], "no reviews dated after last time's latest (28 February 2024)."),
        (JANUARY, [JANUARY, month(31, 9, 5, Slow=9)], "only 5 reviews dated after last time's"),
        (JANUARY, [month(31, 9, 5, Slow=9)], "it has only 5 reviews, and each side needs 12."),
        (month(0, 9, 5, Slow=9), [FEBRUARY], "last time had only 5 reviews, and each side"),
    ],
)
def test_a_comparison_that_was_not_made_is_explained(earlier, later, why):
    evidence = together(*later, previous=stored(together(earlier)))
    said = str(Story(evidence, find(evidence)).opening["What changed"])
    assert said.startswith("This export was not compared with last time, because")
    assert why in said
    assert "Nothing" not in said


def test_a_period_that_is_too_small_to_compare_is_named():
    evidence = together(JANUARY, month(31, 9, 5), files=["jan.csv", "feb.csv"])
    said = str(Story(evidence, find(evidence)).opening["What changed"])
    assert said.startswith("“feb.csv” was not compared with “jan.csv”, because it has only 5")
