"""How the page behaves under a mouse, a keyboard, a phone, a dark theme and a printer."""

import functools
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from made_up import days, evidence_of, hotel, notes_app, own_classes, reviews_of, themed
from pages import html_of, listed, texts

PHONE = {"width": 360, "height": 700}
MADE = {
    "app": notes_app,
    "survey": lambda: notes_app(survey=True, compared=True),
    "periods": lambda: notes_app(files=["Before_update.csv", "After_update.csv"]),
    "hotels": lambda: hotel(
        noise=lambda day, place: 0.1 + 0.4 * (300 <= day < 547) + 0.25 * (place == "Airport"),
        themes=3,
    ),
    "own classes": own_classes,
}


@functools.cache
def html(name):
    return html_of(MADE[name]())


def top(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


def matches(page):
    return int(page.inner_text("#count").split()[0])


def test_back_forward_and_reload_keep_the_place_and_the_filters(opened):
    link = "#more-complaints h3 a"
    with opened(html("hotels")) as page:
        listed(page)
        page.fill("[name=search]", "parking")
        searched = page.inner_text("#count")
        page.click("#more-complaints summary")
        page.locator(link).first.scroll_into_view_if_needed()
        place = top(page, link)
        page.locator(link).first.click()
        assert 0 <= top(page, "#reviews h2") < 100
        page.select_option("[name=group]", "Harbour")
        chosen = page.inner_text("#count"), listed(page)
        page.reload()
        assert (listed(page), page.inner_text("#count")) == chosen[::-1]
        assert 0 <= top(page, "#reviews h2") < 100
        page.go_back()
        assert top(page, link) == pytest.approx(place, abs=2)
        assert page.inner_text("#count") == searched
        assert page.locator(link).first.evaluate("link => link === document.activeElement")
        page.go_forward()
        assert page.inner_text("#count") == chosen[0]
        address = "#" + page.url.partition("#")[2]
    with opened(html("hotels"), address) as page:
        assert listed(page) == chosen[1]
        assert page.input_value("[name=group]") == "Harbour"


def test_a_reload_returns_to_a_review_far_down_the_list(opened):
    with opened(html("app"), "#reviews?tone=negative") as page:
        listed(page)
        page.click("#more")
        review = "#list .review:nth-child(40)"
        page.click(review)
        place = top(page, review)
        page.reload()
        listed(page)
        assert top(page, review) == pytest.approx(place, abs=2)
        page.click("button:text('Clear')")
        assert (matches(page), page.url.partition("#")[2]) == (540, "reviews")


def test_a_change_and_its_sentence_open_the_reviews_since_then(opened):
    with opened(html("hotels")) as page:
        listed(page)
        sentence = page.locator("#time .claims li", has_text="have fallen since").first
        after = int(sentence.locator("a").last.inner_text())
        sentence.locator("strong a").click()
        assert matches(page) == after
        assert page.input_value("[name=from]") in ("2025-07-01", "2025-08-01")
    later = np.arange(400) >= 200
    slow = np.arange(400) % 10 < np.where(later, 4, 1)
    with opened(html_of(themed({"Slow": slow}, date=days(274 * later)))) as page:
        listed(page)
        page.click(".badge:has-text('Up since October')")
        assert (matches(page), page.input_value("[name=from]")) == (80, "2024-10-01")


@pytest.mark.parametrize("name", ["survey", "periods", "hotels", "own classes"])
def test_every_figure_agrees_with_the_list_that_it_opens(opened, name):
    # Each link's own figure, the total that a share is of, and the size of its list.
    follow = """links => links.map(link => {
        const figure = link.title.split(": ")[1] ?? link.querySelector("b")?.textContent;
        const total = link.closest(".figures tr")?.querySelector("td").textContent;
        const filters = link.getAttribute("href");
        history.replaceState(null, "", filters);
        dispatchEvent(new PopStateEvent("popstate"));
        return [figure ?? link.textContent, total, document.querySelector("#count b").textContent];
    })"""
    with opened(html(name)) as page:
        listed(page)
        page.add_style_tag(content="section { display: none !important }")
        figures = page.locator("a[href^='#reviews?']").evaluate_all(follow)
    checked = 0
    for figure, total, found in figures:
        size = int(found.split()[0])
        if share := re.fullmatch(r"(\d+)%", figure):
            assert int(share[1]) == pytest.approx(100 * size / int(total), abs=0.5)
        elif number := re.match(r"(\d+)( [a-z]|$)", figure):
            assert int(number[1]) == size
        checked += bool(share or number)
    assert checked > 40


def test_search_finds_whole_words_and_phrases(opened):
    said = [
        *("A rat!", "Well decorated", "Rather good", "No hot\nwater.", "Hot room, cold water"),
        *("The café didn’t open", "Cafés nearby", "这个房间很脏"),
    ]
    searches = {
        "rat": [0],
        "RAT*": [0, 2],
        '"hot water"': [3],
        "“hot  water": [3],
        "hot water": [3, 4],
        "café": [5],
        "didn't": [5],
        "房间": [7],
        "(*[ -": [],
        '"" ': range(8),
    }
    with opened(html_of(evidence_of(reviews_of(text=said, sentiment=["neutral"] * 8)))) as page:
        for typed, found in searches.items():
            page.fill("[name=search]", typed)
            assert listed(page) == [said[at] for at in found], typed


def test_the_keyboard_goes_where_the_eye_does(opened):
    within = "id => Boolean(document.activeElement.closest('#' + id))"
    with opened(html("app")) as page:
        listed(page)
        for section in ("praise", "time", "reviews", "fix"):
            page.press(f"nav a[href='#{section}']", "Enter")
            page.keyboard.press("Tab")
            assert page.evaluate(within, section)
        page.locator(".plot a:not([tabindex])").first.press("ArrowLeft")
        page.keyboard.press("Enter")
        dates = page.input_value("[name=from]"), page.input_value("[name=to]")
        assert dates == ("2024-11-01", "2024-11-30")
        assert page.evaluate(within, "reviews")


def test_a_complaint_in_a_happy_review_is_shown_as_a_complaint(opened):
    with opened(html("app"), "#reviews?kind=complaint&aspect=search&tone=positive") as page:
        assert len(listed(page)) == 10
        assert texts(page, "#list .opinion b") == ["Complaint"] * 10
        assert all("search" in text.lower() for text in texts(page, "#list mark"))
        assert texts(page, "#list .badge") == []
        assert "The review as a whole is positive" in page.inner_text("#list")


def test_each_bar_shows_its_own_share(opened):
    slow = np.isin(np.arange(360), [90, 91, 92, *range(270, 315)])
    with opened(html_of(themed({"Slow": slow}, date=days(np.arange(360) // 90 * 92)))) as page:
        assert texts(page, ".plot b") == ["0%", "3%", "0%", "50%"]
        heights = [bar.bounding_box()["height"] for bar in page.locator(".plot i").all()]
        assert heights[1] / heights[3] == pytest.approx(3 / 45, abs=0.01)


# Words that are cut off, split between lines or drawn over their neighbour in a chart.
BROKEN = """() => {
    const broken = [];
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    for (let node; (node = walker.nextNode()); ) {
        const parent = node.parentElement;
        if (parent.closest("option, #list") || !parent.checkVisibility()) continue;
        for (const word of node.data.matchAll(/[\\p{L}\\p{N}]{2,20}/gu)) {
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const [box, ...others] = range.getClientRects();
            const outside = box && (box.left < 0 || box.right > innerWidth);
            if (others.length || outside) broken.push(word[0]);
        }
    }
    for (const row of document.querySelectorAll(".plot, .ticks")) {
        const labels = Array.from(row.querySelectorAll(".plot b, .ticks span:first-child"));
        const boxes = labels.map(label => label.getBoundingClientRect());
        const overlaps = (_, at) => at && boxes[at].left < boxes[at - 1].right - 0.5;
        broken.push(...labels.filter(overlaps).map(label => label.textContent));
    }
    return broken;
}"""


@pytest.mark.parametrize("name", ["survey", "hotels", "own classes"])
def test_words_stay_whole_on_a_phone(opened, name):
    with opened(html(name), viewport=PHONE) as page:
        listed(page)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.evaluate(BROKEN) == []


@pytest.mark.parametrize(("name", "scheme"), [("survey", "light"), ("periods", "dark")])
def test_it_follows_the_systems_theme_and_axe_finds_nothing(opened, name, scheme):
    with opened(html(name), "#reviews?search=notes", color_scheme=scheme) as page:
        listed(page)
        page.locator("details").evaluate_all("all => all.forEach(fold => fold.open = true)")
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", colour)[0]) < 50) == (scheme == "dark")
        violations = Axe().run(page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []


def test_print_has_legible_text_and_the_chosen_reviews(opened):
    smallest = """() => Math.min(...Array.from(document.querySelectorAll("main *"))
        .filter(one => one.checkVisibility() && one.textContent.trim())
        .map(one => parseFloat(getComputedStyle(one).fontSize) * one.currentCSSZoom))"""
    paper = {"viewport": {"width": 688, "height": 1017}, "color_scheme": "dark"}
    with opened(html("hotels"), **paper) as page:
        listed(page)
        page.emulate_media(media="print")
        assert not page.is_visible("#reviews")
        page.locator("#fix h3 a").first.click()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("#list .review:visible").count() == matches(page) > 10
        assert page.evaluate(smallest) * 72 / 96 == pytest.approx(10, abs=0.01)
        assert page.evaluate(BROKEN) == []
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 35, 41)"


def test_no_printed_heading_is_parted_from_what_it_heads(opened):
    # Columns break by the same rules as pages, and can be measured.
    stranded = """height => {
        const main = document.querySelector("main");
        main.style = `height: ${height}px; columns: 688px; column-gap: 0; column-fill: auto`;
        const sheet = one => Math.floor(one.getClientRects()[0].left / 688);
        const parts = "h2, .theme, .plot, table, .topic, dl, h2 + p";
        const all = Array.from(main.querySelectorAll(parts));
        const after = at => all.slice(at + 1).find(one => !one.matches("section:not(#trust) p"));
        return all.filter((one, at) => one.matches("h2") && one.checkVisibility()
            && sheet(one) !== sheet(after(at))).map(heading => heading.textContent);
    }"""
    with opened(html("periods"), viewport={"width": 688, "height": 1017}) as page:
        page.emulate_media(media="print")
        for height in range(800, 1100, 20):
            assert page.evaluate(stranded, height) == [], height


def test_a_browser_without_scripts_shows_the_findings(opened):
    with opened(html("app"), java_script_enabled=False) as page:
        page.click("nav a:text('Versions')")
        assert 0 <= top(page, "#versions") < 100
        assert page.locator(".plot i:visible").count() == 60


def test_links_work_inside_a_notebook_frame(opened):
    frame = '<iframe sandbox="allow-scripts" width="900" height="600">'
    with opened('<link rel="icon" href="data:,">' + frame) as page:
        page.evaluate("html => document.querySelector('iframe').srcdoc = html", html("app"))
        frame = page.frame_locator("iframe")
        frame.locator("#list .review").first.wait_for()
        frame.locator("#fix h3 a").first.click()
        assert frame.locator("#count").inner_text().startswith("55 of 540 reviews")


def test_a_bookmark_of_a_theme_that_has_gone_says_so(opened):
    with opened(html("app"), "#reviews?theme=Old%20name") as page:
        page.wait_for_selector("#count b")
        assert "No theme has this name now" in page.inner_text("#count")
        page.select_option("[name=theme]", "Sync is slow")
        assert "No theme" not in page.inner_text("#count")
