import json
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import costly, days, evidence_of, replaced, reviews_of, themed

from crosstone.insights.findings import find
from crosstone.report import render_page

OPINION = ("record", "question", "kind", "theme", "aspect", "quote", "vague")
TYPES = dict.fromkeys(OPINION, pl.String) | {"record": pl.Int64, "vague": pl.Boolean}


def evidence_from(rows, sentiments, **columns):
    """Every opinion reads as negative, which must not matter."""
    opinions = pl.DataFrame(rows, TYPES, orient="row").with_columns(sentiment=pl.lit("negative"))
    texts = [f"Review {row}" for row in range(len(sentiments))]
    return evidence_of(reviews_of(text=texts, sentiment=sentiments, **columns), opinions)


@pytest.fixture(scope="module")
def survey():
    rows = [
        (1, "Why?", "complaint", "Slow", "speed", "Search is slow", False),
        (1, "Why?", "complaint", None, "search", "Search is slow", False),
        (1, "Why?", "complaint", "Slow", "speed", "It crawls", False),
        (2, "Why?", "complaint", "Slow", "speed", "Takes ages", False),
        (2, "Else?", "complaint", "Slow", "speed", "Support takes days", False),
        (3, "Why?", "complaint", None, None, "Worst app ever", True),
        (4, "Why?", "complaint", None, None, "Awful", True),
        (4, "Else?", "complaint", None, "design", "The icon looks like a duck", False),
        (5, "Else?", "request", "Dark mode", "design", "Please add a dark mode", False),
        (6, "Else?", "request", "Dark mode", "design", "Dark mode!", False),
        (6, "Why?", "praise", "Slow", "speed", "I like the slow pace", False),
        (7, "Why?", "mention", None, "speed", "It may be slow, or not", False),
    ]
    return find(evidence_from(rows, ["negative"] * 5 + ["positive", "negative", "positive"]))


def test_themes_are_counted_by_review_and_listed_by_kind(survey):
    summary = json.loads(json.dumps(survey.to_json(), allow_nan=False))
    assert [list(theme.values())[:7] for theme in summary["themes"]] == [
        ["Slow", "speed", "complaint", 2, None, "Why?", 0.25],
        ["Slow", "speed", "complaint", 1, None, "Else?", 0.125],
        ["Dark mode", "design", "request", 2, None, "Else?", 0.25],
        ["Slow", "speed", "praise", 1, None, "Why?", 0.125],
    ]
    assert list(summary["themes"][0])[:5] == ["theme", "aspect", "kind", "reviews", "impact"]
    assert (summary["score"], summary["ranked_by"]) == (None, "reviews")
    lists = survey.fix_first, survey.requests, survey.liked
    assert [table["theme"].to_list() for table in lists] == [["Slow"], ["Dark mode"], []]


def test_only_complaints_are_counted_and_quoted_as_complaints(survey):
    assert survey.aspects.select("aspect", "complaints", "praise", "mentions").rows() == [
        ("speed", 2, 1, 4),
        ("design", 1, 0, 3),
        ("search", 1, 0, 1),
    ]
    assert set(survey.quotes.filter(sentiment="negative")["record"]) == {1, 2, 4}
    quoted = survey.theme_quotes.filter(question="Why?", kind="complaint", theme="Slow")
    assert sorted(quoted["record"]) == [1, 2]
    assert set(survey.theme_quotes.filter(kind="request")["record"]) == {5, 6}


def test_coverage_counts_each_clause_once_and_sets_bare_verdicts_apart(survey):
    assert survey.coverage.rows() == [
        (None, 7, 3, 2, 4, 2, 1, 6, 3, 1, 1),
        ("Why?", 5, 2, 2, 4, 2, 2, 5, 3, 2, 0),
        ("Else?", 2, 1, 0, 2, 1, 0, 3, 1, 0, 1),
    ]
    assert survey.unthemed_quotes.rows() == [("Else?", 4, "The icon looks like a duck")]


def test_a_theme_that_touches_several_aspects_or_none_is_one_theme():
    aspects = ["speed", "search", "speed", None, None]
    rows = [
        (record, None, "complaint", "Slow" if record < 5 else "Odd", aspect, "Hm", False)
        for record, aspect in enumerate(aspects, 1)
    ]
    themes = find(evidence_from(rows, ["negative"] * 5)).themes
    assert themes["theme", "aspect", "reviews"].rows() == [("Slow", "speed", 4), ("Odd", None, 1)]


def test_a_theme_is_quoted_from_near_its_centre():
    evidence = themed({"Slow": np.ones(9, bool)})
    opinions = evidence.opinions.collect().with_columns(typicality=pl.col("record") / 10)
    assert find(replaced(evidence, opinions=opinions)).theme_quotes["record"][0] == 9


def test_the_score_counts_ratings_without_a_comment():
    texts = ["Good", "Bad", None, None, "Unrated"]
    tones = [text and "neutral" for text in texts]
    score = find(
        evidence_of(reviews_of(text=texts, sentiment=tones, rating=[5, 1, 5, 5, None]))
    ).score
    assert (score.name, score.value, score.rated, score.commented) == ("rating", 4, 4, 0.5)
    assert 1 < score.low < 4 < score.high <= 5
    assert score.promoters is None


@pytest.mark.parametrize(("is_nps", "name", "value"), [(True, "nps", 20), (False, "rating", 7.6)])
def test_a_scale_of_ten_is_nps_only_if_the_reader_says_so(is_nps, name, value):
    ratings = [10, 10, 10, 9, 9, 8, 7, 6, 6, 1]
    reading = {"scale": (0, 10), "is_nps": is_nps}
    score = find(themed({"Slow": np.ones(10, bool)}, reading=reading, rating=ratings)).score
    assert (score.name, score.value) == (name, pytest.approx(value))
    assert not is_nps or (score.promoters, score.passives, score.detractors) == (5, 2, 3)


@pytest.mark.parametrize("nps", [False, True])
def test_planted_costs_are_found_despite_verdicts_and_praise(nps):
    evidence, costs = costly(8000, 8, nps=nps)
    findings = find(evidence)
    faults = findings.themes.filter(kind="complaint")
    planted = [costs[name] for name in faults["theme"]]
    assert faults["impact"].to_list() == pytest.approx(planted, abs=0.1 * max(planted))
    assert faults["impact"].is_sorted(descending=True)
    assert (findings.ranked_by, planted[0]) == ("impact", max(planted))
    (praise,) = findings.liked.to_dicts()
    assert praise["impact_low"] < praise["impact"] < praise["impact_high"] < 0


@pytest.mark.parametrize(("size", "themes"), [(100, 30), (600, 20)])
def test_intervals_hold_the_planted_costs(size, themes):
    held = []
    for seed in range(10):
        evidence, costs = costly(size, themes, seed)
        findings = find(evidence)
        faults = findings.themes.filter(kind="complaint")
        ranges = faults.select("theme", "impact_low", "impact_high").rows()
        held += [low <= costs[name] <= high for name, low, high in ranges]
        assert findings.score.value + faults["impact"].max() <= 5
    assert np.mean(held) >= 0.9


def test_a_theme_is_not_blamed_for_the_company_that_it_keeps():
    random = np.random.default_rng(0)
    crashes = random.random(2000) < 0.2
    ugly = random.random(2000) < np.where(crashes, 0.8, 0.2)
    ratings = random.integers(4, 6, 2000) - 3 * crashes
    themes = find(themed({"Crashes": crashes, "Ugly": ugly}, rating=ratings)).themes
    assert themes["theme"].to_list() == ["Crashes", "Ugly"]
    assert themes["impact"].to_list() == pytest.approx([3 * crashes.mean(), 0], abs=0.02)
    assert themes["impact_low"][1] == 0


def test_ratings_without_a_comment_dilute_the_impact():
    slow, ratings = np.arange(400) < 50, np.where(np.arange(400) < 50, 2, 4)
    tones = ["neutral"] * 200 + [None] * 200
    themes = find(themed({"Slow": slow}, rating=ratings, sentiment=tones)).themes
    assert themes["impact"].item() == pytest.approx(2 * 50 / 400, abs=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_three_unlucky_reviews_do_not_lead(seed):
    random = np.random.default_rng(seed)
    present = {f"Common {number}": random.random(150) < 0.25 for number in range(3)}
    present |= {f"Rare {number}": np.arange(150) // 3 == number for number in range(25)}
    ratings = np.r_[1, 1, 1, random.integers(1, 6, 147)]
    assert find(themed(present, rating=ratings)).fix_first["theme"][0].startswith("Common")


@pytest.mark.parametrize("ratings", [[1] * 60, [1, 5] * 10 + [None] * 40])
def test_ratings_that_tell_little_leave_the_order_to_the_counts(ratings):
    row = np.arange(60)
    findings = find(themed({"Few": (row < 20) & (row % 2 == 0), "Many": row >= 30}, rating=ratings))
    assert (findings.ranked_by, findings.fix_first["theme"][0]) == ("reviews", "Many")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["positive", "negative", None]),
            st.sampled_from([None, 1, 3, 5]),
            st.sampled_from([None, 0, 40, 41]),
            st.sampled_from([None, "1.0", "2", "unknown"]),
            st.sampled_from(["jan.csv", "feb.csv"]),
            st.sampled_from(["complaint", "request", "praise", "mention"]),
            st.sampled_from([None, "Slow", "Loud"]),
            st.sampled_from([1, 15]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_any_evidence_gives_figures_in_range(kinds):
    rows = [kind for *kind, copies in kinds for _ in range(copies)]
    tones, ratings, day, versions, files, *_ = zip(*rows, strict=True)
    opinions = [(n, None, *row[5:], row[6], "…", False) for n, row in enumerate(rows, 1)]
    dates = [None if number is None else days([number])[0] for number in day]
    columns = {"rating": ratings, "date": dates, "version": versions, "file": files, "group": files}
    evidence = evidence_from(opinions, tones, **columns)
    findings = find(evidence)
    page = render_page(evidence, findings).partition('<script id="data"')[0]
    assert not re.search(r"\b(nan|inf)\b|None[<”\"]", page)
    summary = json.loads(json.dumps(findings.to_json() | findings.snapshot(), allow_nan=False))
    for theme in summary["themes"]:
        assert 0 <= theme["low"] <= theme["share"] <= theme["high"] <= 1
        if theme["impact"] is not None:
            assert -4 <= theme["impact_low"] <= theme["impact"] <= theme["impact_high"] <= 4
            assert 1 <= round(summary["score"]["value"] + theme["impact"], 3) <= 5
