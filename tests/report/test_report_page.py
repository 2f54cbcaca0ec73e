import dataclasses
import re
import shutil
from contextlib import contextmanager
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import HOSTILE, crowd, evidence_of, hostile, hotel, own_classes, reviews_of

from crosstone.insights.findings import find
from crosstone.report import render_page


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a page, and fail if it logs anything or asks for anything but itself."""

    @contextmanager
    def open_page(html, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        problems, requests = [], []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert problems == []
        assert requests == [path.as_uri()]

    return open_page


@pytest.fixture(scope="module")
def rising():
    return hotel(noise=lambda day, place: 0.1 + 0.4 * (day >= 547) + 0.25 * (place == "Airport"))


def html_of(evidence):
    return render_page(evidence, find(evidence))


def listed(page):
    page.wait_for_selector("#filters:visible")
    return page.locator("#list .words").all_text_contents()


def test_the_first_screen_answers_the_questions(opened, rising):
    with opened(html_of(rising), viewport={"width": 1280, "height": 720}) as page:
        assert page.inner_text("h1") == "What 600 reviews say"
        first = page.locator(".fix .item").first.inner_text()
        assert "Noise" in first
        assert "Up since July 2025" in first
        assert "More common for Airport" in first
        assert "Parking" in page.inner_text(".like")
        assert "93%" in page.inner_text(".trust")
        assert "noise have risen since July 2025" in page.inner_text(".answer")
        box = page.locator("#summary").bounding_box()
        assert box["y"] + box["height"] <= 720


def test_charts_draw_the_figures(opened, rising):
    with opened(html_of(rising)) as page:
        bars = [bar.bounding_box() for bar in page.locator(".topic .negative .track span").all()]
        complaints = find(rising).aspects["complaints"]
        widths = [bar["width"] / bars[0]["width"] for bar in bars]
        assert widths == pytest.approx((complaints / complaints[0]).to_list(), abs=0.01)
        noise = page.locator("figure", has_text="noise").first
        heights = [bar.bounding_box()["height"] for bar in noise.locator(".bar").all()]
        assert len(heights) == 24
        assert min(heights[18:]) > sum(heights[:18]) / 18
        assert noise.locator("line").count() == 2


def test_clicking_filters_and_typing_searches(opened, rising):
    complaints = rising.opinions.filter(aspect="noise", sentiment="negative")
    at_harbour = complaints.join(rising.reviews.filter(group="Harbour"), on="record").height
    with opened(html_of(rising)) as page:
        assert len(listed(page)) == 10
        page.click(".fix a:text('Noise')")
        assert page.inner_text("#count").startswith(f"{complaints.height} of 600 reviews")
        assert 0 <= page.locator("#reviews").bounding_box()["y"] < 100
        assert page.locator("#list mark").first.inner_text().startswith("The noise spoilt")
        page.select_option("[name=group]", "Harbour")
        assert page.inner_text("#count").startswith(f"{at_harbour} of 600")
        page.click("#more")
        assert len(listed(page)) == min(60, at_harbour)
        page.click("button:text('Clear')")
        page.fill("[name=search]", "BOOKING 417.")
        assert listed(page) == [rising.reviews["text"][417]]
        page.fill("[name=search]", "(*[")
        assert listed(page) == []


def test_markup_stays_text(opened):
    with opened(html_of(hostile())) as page:
        listed(page)
        page.click("#more")
        assert set(listed(page)) == set(HOSTILE)
        assert set(page.locator("#groups tbody th").all_text_contents()) >= set(HOSTILE[2:])
        for link in page.locator(".topic h3 a").all():
            link.click()
            assert len(listed(page)) == 6
        page.click("a:text('Read them all.')")
        assert page.is_checked("[name=disagree]")
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, r, .review b").count() == 0


@pytest.mark.parametrize("made", [hostile, own_classes, hotel])
def test_nothing_sticks_out_on_a_phone(opened, made):
    with opened(html_of(made()), viewport={"width": 360, "height": 700}) as page:
        listed(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_and_a_browser_without_scripts_keep_the_findings(opened, rising):
    with opened(html_of(rising), java_script_enabled=False) as page:
        page.emulate_media(media="print")
        shown = [part.get_attribute("id") for part in page.locator("section:visible").all()]
        assert shown == ["summary", "topics", "time", "groups", "about"]


def test_links_work_inside_a_notebook_frame(opened, rising):
    with opened(
        '<link rel="icon" href="data:,"><iframe sandbox="allow-scripts" width="900" height="600">'
    ) as page:
        page.evaluate("html => document.querySelector('iframe').srcdoc = html", html_of(rising))
        frame = page.frame_locator("iframe")
        frame.locator("#list .review").first.wait_for()
        frame.locator(".fix a").first.click()
        assert " of 600 reviews" in frame.locator("#count").inner_text()


def test_own_classes_are_never_called_complaints(opened):
    with opened(html_of(own_classes())) as page:
        text = page.inner_text("main").lower()
        assert "“bug, crash” have risen since july 2025" in text
        assert not any(word in text for word in ("complain", "negative", "fix first", "worse"))
        listed(page)
        page.click(".legend a:text('bug, crash')")
        assert set(page.locator("#list .badge").all_text_contents()) == {"bug, crash"}


def test_sections_without_data_are_left_out(opened):
    long = "The same long review, which this export has listed twice over."
    reviews = reviews_of(text=[long, long, None], sentiment=["positive", "positive", None])
    with opened(html_of(evidence_of(reviews))) as page:
        assert listed(page) == [long]
        shown = [part.get_attribute("id") for part in page.locator("section").all()]
        assert shown == ["summary", "reviews", "about"]
        assert "1 row repeated an earlier review" in page.inner_text("#about")
        assert "1 row could not be scored" in page.inner_text("#about")
        assert "With only 1 review" in page.inner_text(".trust")


def test_several_files_are_compared_by_file_and_by_place(opened):
    evidence = hotel(noise=lambda day, place: 0.5 if place == "Airport" else 0.1)
    file = pl.format("{}.csv", pl.col("record") % 2)
    first = dataclasses.replace(evidence.readings[0], name="0.csv", group="Hotel")
    several = dataclasses.replace(
        evidence,
        readings=[first, dataclasses.replace(first, name="1.csv", scale=(1, 10))],
        reviews=evidence.reviews.with_columns(file=file, group=file, place="group"),
    )
    with opened(html_of(several)) as page:
        assert page.inner_text("#groups h2") == "Files and hotels compared"
        assert "noise are more common at Airport" in page.inner_text("#groups")
        assert "Average rating" not in page.inner_text("#groups")
        listed(page)
        page.click("#groups th a:text('Airport')")
        assert page.inner_text("#count").startswith("188 of 600")


def test_a_hundred_thousand_reviews_fit_and_can_be_searched(opened):
    evidence = crowd(100_000)
    html = html_of(evidence)
    assert len(html.encode()) < 15_000_000
    with opened(html) as page:
        wanted = listed(page)[3]
        assert "of the 100,000 reviews" in page.inner_text("#reviews")
        page.fill("[name=search]", wanted[:60])
        assert listed(page) == [wanted]


def test_short_reviews_are_all_listed():
    assert "the list holds a random" not in html_of(crowd(40_000, words=20))


def test_the_example_tells_its_story(opened, example_analysis):
    html = (example_analysis.folder / "report.html").read_text(encoding="utf-8")
    with opened(html) as page:
        assert "Noise" in page.locator(".fix .item").first.inner_text()
        assert "noise have risen since September 2026" in page.inner_text(".answer")
        assert "cleanliness are more common at Brinemoor Quay" in page.inner_text("#groups")
        listed(page)
        page.click(".fix a:text('Noise')")
        assert page.locator("#list .review:has(mark)").count() == 10


@settings(max_examples=60)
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
