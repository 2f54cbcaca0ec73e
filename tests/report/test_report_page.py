"""What the page says. test_report_use.py has how it behaves."""

import dataclasses
import re
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import (
    HOSTILE,
    IMPROVE,
    LIKE,
    crowd,
    days,
    evidence_of,
    hostile,
    hotel,
    notes_app,
    own_classes,
    replaced,
    reviews_of,
    themed,
)
from pages import html_of, listed, texts

import crosstone
from crosstone.cli import printing
from crosstone.insights.findings import find
from crosstone.report import Story, render_page


def test_it_opens_with_the_score_what_to_fix_and_what_changed(opened):
    evidence = notes_app()
    with opened(html_of(evidence), viewport={"width": 1280, "height": 720}) as page:
        assert page.inner_text("h1") == "What 540 reviews say"
        score, fix, changed = texts(page, ".opening dd")
        assert score == (
            f"The average rating is {evidence.reviews['rating'].mean():.2f} out of 5, "
            "from 600 ratings, and 90% of them came with a comment."
        )
        assert fix.startswith("Start with “Crashes on launch”, which comes up in 55 reviews")
        assert "“Crashes on launch” first appear in version 2.0" in changed
        assert page.locator("#fix h2").bounding_box()["y"] < 680


def test_complaints_requests_and_praise_are_lists_of_their_own(opened):
    evidence = notes_app()
    crashes = find(evidence).themes.row(0, named=True)
    with opened(html_of(evidence)) as page:
        assert texts(page, "#fix .theme h3") == [
            *("Crashes on launch", "Sync is slow", "Too many adverts", "Search misses notes")
        ]
        first = page.locator("#fix .theme").first.inner_text()
        for part in ("Stability", "New in version 2.0", f"+{crashes['impact']:.2f} stars"):
            assert part in first
        low, high = map(float, re.search(r"likely (\S+) to (\S+)", first).groups())
        assert low <= crashes["impact_low"] < crashes["impact_high"] <= high < low + 0.1
        assert "association" in page.inner_text("#fix")
        assert texts(page, "#requests h3") == ["Dark mode wanted"]
        assert texts(page, "#praise h3") == ["Easy to use", "Helpful support"]
        assert "Of 282 complaints, 226 (80%) fit a theme; 28 are bare" in page.inner_text("#fix")
        assert texts(page, ".coverage blockquote") == ["“The icon looks like a rat”"]
        assert texts(page, "#versions tbody th") == ["2.1", "2.0", "1.10", "1.9", "1.8"]


def test_a_survey_has_nps_and_a_section_for_each_question(opened):
    evidence = notes_app(survey=True)
    ratings = evidence.reviews["rating"]
    promoters, detractors = (ratings >= 9).sum(), (ratings <= 6).sum()
    with opened(html_of(evidence)) as page:
        assert texts(page, ".opening dd")[0].startswith(
            f"The Net Promoter Score is {(promoters - detractors) / 6:+.0f}, from {promoters} "
            f"promoters, {600 - promoters - detractors} passives and {detractors} detractors"
        )
        assert texts(page, ".question h2") == [LIKE, IMPROVE]
        assert texts(page, "#question-1 h4") == ["Easy to use", "Helpful support"]
        assert "Dark mode wanted" in texts(page, "#question-2 h4")
        assert page.inner_text("#question-2 .figure small").endswith("% of all 540 responses")
        listed(page)
        page.click("#question-1 h2 + p a")
        assert set(texts(page, "#list .words small")) == {LIKE}


def test_last_time_is_an_earlier_file_or_an_earlier_analysis(opened):
    both = notes_app(files=["Before_update.csv", "After_update.csv"])
    with opened(html_of(both)) as page:
        changed = texts(page, ".opening dd")[2]
        assert changed.startswith("The average rating has fallen from 4.20 to 3.38 since “Before")
        row = page.locator("#last-time tbody tr").first.inner_text()
        assert re.search(r"Crashes on launch”\s+0%\s*\(0\)\s+36%\s*\(55\)\s+New", row)
    with opened(html_of(notes_app(compared=True))) as page:
        assert "“Crashes on launch” have become a theme since last" in page.inner_text(".opening")
        row = page.locator("#last-time tbody tr").first.inner_text()
        assert re.search(r"Crashes on launch”\s+Not a theme then\s+36%", row)


@pytest.mark.parametrize(
    ("applied", "unmatched", "said"),
    [
        (3, 1, ["3 corrections applied, and 1 matched nothing."]),
        (1, 0, ["1 correction applied."]),
        (0, 0, []),
    ],
)
def test_corrections_are_accounted_for(applied, unmatched, said):
    counts = {"applied": applied, "unmatched": unmatched}
    html = html_of(dataclasses.replace(hotel(60), corrections=counts))
    assert re.findall(r'id="corrections"[^>]*>([^<]*)', html) == said


def test_without_themes_the_topic_with_most_complaints_is_named():
    evidence = themed({"other": np.arange(9) < 5, "noise": np.arange(9) < 3})
    evidence = replaced(
        evidence, opinions=evidence.opinions.collect().with_columns(theme=pl.lit(None, str))
    )
    sentence = str(Story(evidence, find(evidence)).opening["What to fix"])
    assert sentence.endswith("form a theme, but 3 reviews complain about noise.")


def test_a_scale_of_ten_is_shown_in_five_even_bands():
    ratings = list(range(1, 11))
    evidence = themed({"Slow": np.ones(10, bool)}, rating=ratings, reading={"scale": (1, 10)})
    bands = re.findall(r'<th scope="row">([\d–]+)</th>', html_of(evidence))
    assert bands == ["9–10", "7–8", "5–6", "3–4", "1–2"]


def test_a_serving_program_finds_its_hooks(browser):
    evidence = notes_app(survey=True)
    html = render_page(evidence, find(evidence), body='<script src="/own.js"></script>')
    own = """document.addEventListener("crosstone:listed", async () => {
        document.body.id = await (await fetch("/name")).text() })"""
    files = {"/": (html, "text/html"), "/own.js": (own, "text/javascript")}

    def answer(route):
        body, kind = files.get(route.request.url.removeprefix("http://localhost"), ("Mine", ""))
        route.fulfill(body=body, content_type=kind)

    page = browser.new_page(offline=True)
    page.route("**/*", answer)
    page.goto("http://localhost/")
    page.wait_for_selector("body#Mine")
    known = set(
        evidence.opinions.collect()
        .select(pl.col("record", "quote", "theme", "kind").cast(str))
        .fill_null("")
        .rows()
    )
    for quotes in ("blockquote", "#list .opinion"):
        data = page.locator(quotes).evaluate_all("all => all.map(one => ({...one.dataset}))")
        shown = {(one["record"], one["quote"], one["theme"], one["kind"]) for one in data}
        assert len(shown) > 5
        assert shown <= known
    theme = page.locator(".theme").first.evaluate("one => ({...one.dataset})")
    assert theme == {"theme": "Crashes on launch", "kind": "complaint", "question": IMPROVE}
    assert page.locator(".to-check[data-record]").count() == evidence.to_check.height
    page.close()


def test_markup_stays_text(opened):
    with opened(html_of(hostile()), viewport={"width": 360, "height": 700}) as page:
        listed(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.click("#more")
        assert set(listed(page)) == set(HOSTILE)
        assert set(texts(page, "#groups tbody th")) >= set(HOSTILE[2:])
        for link in page.locator(".topic h3 a, .theme h3 a").all():
            link.dispatch_event("click")
            assert len(listed(page)) == 6
        page.click("#trust a:text('42 reviews')")
        assert page.is_checked("[name=disagree]")
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, r, .words b").count() == 0


def test_own_classes_are_never_called_complaints(opened):
    with opened(html_of(own_classes())) as page:
        listed(page)
        text = page.inner_text("main").lower()
        assert "“bug, crash” have risen since july 2025" in text
        assert not any(word in text for word in ("complain", "negative", "fix", "worse"))
        page.click(".tones tr:has-text('bug, crash') a")
        assert set(texts(page, "#list .badge")) == {"Bug, crash"}


def test_sections_without_data_are_left_out(opened):
    long = "The same long review, which this export has listed twice over."
    reviews = reviews_of(text=[long, long, None], sentiment=["positive", "positive", None])
    with opened(html_of(evidence_of(reviews))) as page:
        assert listed(page) == [long]
        shown = [part.get_attribute("id") for part in page.locator("section").all()]
        assert shown == ["summary", "trust", "reviews", "about"]
        assert "1 row repeated an earlier review" in page.inner_text("#about")
        assert "1 row could not be scored" in page.inner_text("#about")
        assert "With only 1 review" in page.inner_text("#summary")


def test_several_files_are_compared_under_clean_names_and_by_place(opened):
    evidence = hotel(noise=lambda day, place: 0.5 if place == "Airport" else 0.1)
    names = ["Quay_House.csv", "Mill_Lane.xlsx"]
    file = pl.lit(pl.Series(names * 300))
    first = dataclasses.replace(evidence.readings[0], name=names[0], group="Hotel")
    several = replaced(
        evidence,
        readings=[first, dataclasses.replace(first, name=names[1], scale=(1, 10))],
        reviews=evidence.reviews.collect().with_columns(file=file, group=file, place="group"),
    )
    with opened(html_of(several)) as page:
        assert page.inner_text("#groups h2") == "Files and hotels compared"
        assert "“Noise” are more common at Airport" in page.inner_text("#groups")
        assert "Rating" not in page.inner_text("#groups")
        listed(page)
        page.click("#groups th a:text-is('Quay House')")
        assert page.inner_text("#count") == "300 of 600 reviews · Files: Quay House"
        assert ".csv" not in page.inner_text("#groups") + page.inner_text("#reviews")


@pytest.mark.parametrize("also_version", [True, False])
def test_groups_that_are_versions_stand_under_that_heading(also_version):
    evidence = notes_app()
    reviews = evidence.reviews.collect().with_columns(
        group="version", version=pl.when(also_version).then("version")
    )
    reading = dataclasses.replace(evidence.readings[0], group="appVersion")
    html = html_of(replaced(evidence, readings=[reading], reviews=reviews))
    assert re.findall(r"<h2>(\w+) compared", html) == ["Versions"]


def test_a_hundred_thousand_reviews_fit_and_can_be_searched(opened):
    html = html_of(crowd(100_000))
    assert len(html.encode()) < 15_000_000
    with opened(html) as page:
        wanted = listed(page)[3]
        assert "of the 100,000 reviews" in page.inner_text("#reviews")
        page.fill("[name=search]", " ".join(wanted.split()[:12]))
        assert listed(page) == [wanted]


def test_short_reviews_are_all_listed():
    assert "the list holds a random" not in html_of(crowd(40_000, words=20))


def test_the_example_tells_its_story(opened, example_analysis):
    html = (example_analysis.folder / "report.html").read_text(encoding="utf-8")
    with opened(html) as page:
        assert "have risen since September 2026" in page.inner_text(".opening")
        assert "more common at Brinemoor Quay" in page.inner_text("#groups")
        listed(page)
        page.locator("#fix .theme h3 a").first.click()
        assert page.locator("#list .review:has(mark)").count() == 10


def test_the_terminal_says_what_the_page_opens_with(example_analysis, capsys):
    printing.analysis(example_analysis)
    printed = " ".join(capsys.readouterr().out.split())
    sentences = re.findall("<dd>(.*?)</dd></div>", example_analysis.page)
    assert len(sentences) == 3
    assert " ".join(re.sub("<.*?>", "", sentence) for sentence in sentences) in printed
    assert (
        "fix first {} ({})".format(*example_analysis.themes["theme", "reviews"].row(0)) in printed
    )


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["positive", "negative", "neutral", None]),
            st.none() | st.dates() | st.dates(date(2024, 1, 1), date(2024, 3, 1)),
            st.sampled_from([None, "", "A", "https://example.com/?a"]),
            st.sampled_from([None, "bed", "view"]),
            st.sampled_from([1, 9, 30]),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_any_mix_of_dates_groups_and_gaps_renders(kinds):
    rows = [kind for *kind, copies in kinds for _ in range(copies)]
    sentiments, dates, groups, aspects = zip(*rows, strict=True)
    texts = [sentiment and f"Review {row}" for row, sentiment in enumerate(sentiments)]
    reviews = reviews_of(text=texts, sentiment=sentiments, date=dates, group=groups)
    said = enumerate(zip(aspects, sentiments, texts, strict=True), 1)
    evidence = evidence_of(reviews, [(record, *rest) for record, rest in said if rest[1]])
    page = html_of(evidence).partition('<script id="data"')[0]
    assert f"What {reviews['sentiment'].count()} review" in page
    assert not re.search(r"\bnan\b|\binf\b|>None<", page)


@pytest.mark.parametrize(("unreadable", "heading"), [(0, "With text"), (2, "Scored")])
def test_the_share_who_commented_is_that_of_the_table_beside_it(unreadable, heading):
    """Everybody gave the same rating on one day, and the same few words."""
    reviews = reviews_of(
        text=["Too slow"] * 6 + ["No complaints."] * 6 + [None] * 8,
        body=["Too slow"] * 6 + [None] * 14,
        sentiment=[None] * unreadable + ["negative"] * (12 - unreadable) + [None] * 8,
        rating=[3] * 20,
        date=days([0] * 20),
    )
    html = html_of(evidence_of(reviews))
    assert f"What {12 - unreadable} reviews say" in html
    assert "from 20 ratings, and 60% of them came with a comment" in html
    assert f'<th scope="col">{heading}</th>' in html


@pytest.mark.parametrize(
    ("accuracy", "baseline", "said"),
    [
        (0.98, 0.999, "Nearly all the reviews that take a side are negative, so accuracy says"),
        (0.55, 0.6, "positive and negative would do as well, at 60%."),
        (0.98, 0.92, "positive and negative would score 92%."),
    ],
)
def test_figures_that_seem_to_contradict_each_other_are_explained(accuracy, baseline, said):
    tones = ["negative"] * 80 + ["neutral"] * 19 + ["positive"]
    evidence = evidence_of(reviews_of(text=list(map(str, range(100))), sentiment=tones))
    assert "probably counted" not in html_of(evidence)
    evidence.trust["expected_accuracy"].update(polarity=accuracy, baseline=baseline)
    evidence.trust["share_intervals"].update(neutral=[0.05, 0.1], negative=[0.88, 0.94])
    html = html_of(evidence)
    assert said in html
    assert "probably counted too many as neutral and too few as negative." in html


def test_the_terminal_accounts_for_text_that_says_nothing(example_model, tmp_path, capsys):
    reviews = ["The room was lovely and quiet.", "The shower was cold all week.", "No comment"]
    printing.analysis(crosstone.analyze(reviews, model=example_model, out=tmp_path))
    printed = capsys.readouterr().out
    assert "3 with text" in printed
    assert "2 reviews scored, leaving out 1 with only words such as" in printed


@pytest.mark.parametrize(("asked", "noun"), [({}, "reviews"), ({"a": LIKE}, "responses")])
def test_files_on_different_scales_are_told_why_they_have_no_score(asked, noun):
    evidence = notes_app(100, survey=True, files=["nps.csv", "shop.csv"])
    shop = dataclasses.replace(evidence.readings[1], scale=(1, 5), is_nps=False, questions=asked)
    evidence = dataclasses.replace(evidence, readings=[evidence.readings[0], shop])
    story = Story(evidence, find(evidence))
    said = str(story.opening["The score"])
    assert "different rating scales (0 to 10 and 1 to 5), so there is no average rating" in said
    assert story.title == f"What 90 {noun} say"
    assert said.startswith(f"Of 90 {noun}, ")


def test_ratings_of_good_or_bad_are_a_percentage():
    good = [True] * 30 + [False] * 10
    reviews = reviews_of(
        text=[f"Ticket {i}" for i in range(40)],
        sentiment=["positive" if is_good else "negative" for is_good in good],
        rating=list(map(float, good)),
    )
    page = html_of(evidence_of(reviews, scale=(0, 1)))
    assert "The share of good ratings is 75%, from 40 ratings" in page
    assert "out of 1" not in page
