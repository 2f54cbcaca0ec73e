"""In a browser: whole jobs, from a dropped file to its downloads and to next month's file."""

import io
import json
import re
import shutil
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from app_pages import analyse, check_accessible, choose, drop, focused, press
from running_app import Served

import crosstone

MARKUP = '<img src=x onerror="alert(1)"> & co'


@pytest.fixture(scope="module")
def finished(served, months):
    return served.finish(served.upload("spring.csv", months[0]))


@pytest.fixture
def report(page, served, finished):
    """The report of that analysis, which has no corrections before or after the test."""
    page.goto(finished)
    page.wait_for_selector("#filters", state="visible")
    yield page
    (results(served, finished) / "corrections.json").write_text("[]")


def results(served, analysis):
    return served.folder / Path(analysis).name / "results"


def listing(served, analysis):
    """Its row on the first page."""
    return served.client.get("").text.split(f'href="{analysis}"')[1].split("</li>")[0]


def complaints(page):
    """The number of reviews by theme, in Fix-first order."""
    return dict(
        page.eval_on_selector_all(
            "#fix .theme",
            "rows => rows.map(row => "
            "[row.dataset.theme, parseInt(row.querySelector('.figure a').textContent)])",
        )
    )


def submit(page, button):
    """Press a button that corrects, and wait for the report to come back and say what it did."""
    if isinstance(button, str):
        button = page.get_by_role("button", name=button, exact=True)
    with page.expect_event("load"):
        button.first.click()
    return page.wait_for_selector("#app-status:not(:empty)").inner_text()


def edit_theme(page, position=0):
    page.locator("#fix .name .app-edit").nth(position).click()


def download(page, name):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    assert started.value.suggested_filename == name
    return Path(started.value.path()).read_bytes()


def test_a_job_from_a_dropped_file_to_its_downloads(page, served, months):
    drop(page, {"winter.csv": months[0]})
    page.get_by_text("Change how this file is read").click()
    choose(page, "Rating column", "none")
    page.get_by_role("button", name="Analyse", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("The analysis is cancelled").wait_for()
    assert focused(page) == "Analyse"
    assert page.get_by_text("with your choices").is_visible()
    analyse(page)
    assert "Did we read" not in page.inner_text("main")
    assert "out of 5" not in page.inner_text("#summary")
    check_accessible(page, ".app-bar, #fix, #list")

    reviews = pl.read_csv(download(page, "reviews.csv"), infer_schema=False)
    assert reviews["Review"].equals(pl.read_csv(months[0], infer_schema=False)["Review"])
    assert {"positive", "negative"} <= set(reviews["sentiment"])
    assert set(complaints(page)) <= set(pl.read_csv(download(page, "aspects.csv"))["theme"])
    assert openpyxl.load_workbook(io.BytesIO(download(page, "reviews.xlsx"))).sheetnames
    sent_on = download(page, "report.html").decode()
    assert page.inner_text("h1") in sent_on
    assert served.address.split("/")[3] not in sent_on

    # Every stage had the same address, so one step back is the list.
    page.go_back()
    page.get_by_role("link", name="winter.csv").wait_for()
    check_accessible(page)


def test_corrections_last_into_a_second_file(report, served, finished, months):
    page, (first, second, *_) = report, complaints(report)
    edit_theme(page)
    page.get_by_label("Name").first.fill(MARKUP)
    submit(page, "Rename")
    edit_theme(page, list(complaints(page)).index(second))
    submit(page, "Remove")
    assert MARKUP in complaints(page)
    assert not {first, second} & set(complaints(page))
    assert page.locator("main img, dialog img").count() == 0
    assert MARKUP in pl.read_csv(download(page, "aspects.csv"))["theme"]
    assert len(json.loads(download(page, "corrections.json"))["corrections"]) == 2
    assert len(crosstone.open_analysis(results(served, finished)).corrections) == 2

    page.get_by_role("link", name="All analyses").click()
    with page.expect_file_chooser() as chooser:
        page.locator("li", has_text="spring.csv").get_by_text("Compare a new file").click()
    chooser.value.set_files({"name": "summer.csv", "mimeType": "text/csv", "buffer": months[1]})
    analyse(page)
    assert MARKUP in complaints(page)
    assert not {first, second} & set(complaints(page))
    assert "2 corrections applied" in page.inner_text("#corrections")
    assert page.locator("#last-time").count() == 1
    assert "Compared with spring.csv" in page.inner_text(".app-bar")


def test_each_kind_of_correction_changes_the_counts_and_is_undone(report):
    page, before = report, complaints(report)
    first, second, *_ = before

    def undo():
        submit(page, "Undo")
        assert complaints(page) == before

    edit_theme(page)
    page.get_by_label("Merge it into").select_option(second)
    submit(page, "Merge")
    assert first not in complaints(page)
    assert complaints(page)[second] > before[second]
    undo()

    pencil = page.locator("#fix .theme blockquote .app-edit").first
    pencil.click()
    check_accessible(page, "#quote-dialog")
    page.locator("#move-to").select_option(second)
    submit(page, "Move")
    assert complaints(page)[second] > before[second]
    undo()

    pencil.click()
    assert "as praise" in submit(page, "Praise")
    assert complaints(page).get(first, 0) < before[first]
    undo()

    press(page, "Add a theme")
    page.locator("#added-name").fill("Zebra crossings")
    press(page, "Add the theme")
    assert "Nothing was changed" in page.inner_text("#add-dialog")
    page.keyboard.press("Escape")
    pencil.click()
    press(page, "start a new theme with it")
    page.locator("#added-name").fill("Mine")
    submit(page, "Add the theme")
    assert complaints(page)["Mine"] >= 1
    assert focused(page) == "Correct the theme “Mine”"
    press(page, "Corrections (1)")
    undo()


def test_a_label_counts_and_the_focus_moves_to_the_next_review(report):
    page = report
    negative = page.locator(".tones .negative a")
    before = int(negative.inner_text())
    press(page, "Check reviews")
    row = page.locator(".to-check[data-predicted=positive]").first
    row = page.locator(f".to-check[data-record='{row.get_attribute('data-record')}']")
    submit(page, row.get_by_role("button", name="Negative"))
    assert int(negative.inner_text()) == before + 1
    assert row.get_by_role("button", pressed=True).inner_text() == "Negative"
    assert row.evaluate("row => row.nextElementSibling.contains(document.activeElement)")


def test_a_correction_counts_only_if_it_changes_something(served, finished):
    def correct(**fields):
        return served.client.post(f"{finished}corrections", json=fields).json()

    analysis = crosstone.open_analysis(results(served, finished))
    theme = analysis.themes.select("theme", "kind").row(0, named=True)
    renamed = correct(action="rename", **theme, to="Noisy")
    assert renamed["message"] == f'Rename "{theme["theme"]}" to "Noisy".'
    theme["theme"] = "Noisy"
    assert correct(action="rename", **theme, to="Noisy")["detail"].startswith("Nothing was changed")
    assert correct(action="rename", **theme, to="  ")["detail"] == "Type a name for the theme."
    assert correct(action="add", theme="  ")["detail"] == "Type a name for the theme."
    assert 'already a theme "Noisy"' in correct(action="add", **theme)["detail"]
    first, second = analysis.to_check["record"][:2]
    for record, label in ((first, "negative"), (second, "negative"), (first, "neutral")):
        correct(action="label", record=record, to=label)
    _, *labels = crosstone.open_analysis(results(served, finished)).corrections
    assert [(each.record, each.to) for each in labels] == [(second, "negative"), (first, "neutral")]

    draft = served.upload("later.csv", b"Review\nA lovely meal, served fast.\n")
    home = served.client.get("").text
    assert home.index(finished) < home.index("Not analysed yet") < home.index(draft)
    tones = re.findall(r"(\d+%) (positive|neutral|negative)</span>", listing(served, finished))
    table = served.client.get(finished).text.split('class="spread tones"')[1]
    in_report = re.findall(r'<tr class="(\w+)">.*?<td>(\d+%)</td>', table, re.S)
    assert {name: share for share, name in tones} == dict(in_report[:3])
    (results(served, finished) / "corrections.json").write_text("[]")


def test_the_keyboard_corrects_and_history_keeps_the_place(report):
    page = report
    page.keyboard.press("Tab")
    assert focused(page) == "crosstone"
    page.locator("#fix .name a").first.click()
    listed = page.inner_text("#count b")
    bar, links, heading = (
        page.locator(part).first.bounding_box() for part in (".app-bar", "nav", "h2:focus")
    )
    assert (bar["y"], links["y"]) == (0, bar["height"])
    assert heading["y"] >= links["y"] + links["height"]
    page.go_back()
    page.keyboard.press("Tab")
    pencil = focused(page)
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    assert focused(page) == pencil

    page.go_forward()
    page.locator("#fix .name .app-edit").first.focus()
    page.keyboard.press("Enter")
    page.keyboard.type("My own name")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    page.wait_for_selector("#undo-last")
    assert focused(page) == "Correct the theme “My own name”"
    assert page.inner_text("#count b") == listed
    page.go_back()
    assert "My own name" in complaints(page)


def test_a_page_that_is_out_of_date_undoes_nothing(report, served, finished):
    first, second, *_ = complaints(report)
    edit_theme(report)
    submit(report, "Remove")
    other = [{"action": "remove", "theme": second, "kind": "complaint"}]
    (results(served, finished) / "corrections.json").write_text(json.dumps(other))
    press(report, "Undo")
    assert "changed elsewhere" in report.inner_text("#app-alert")
    report.reload()
    assert (first in complaints(report), second in complaints(report)) == (True, False)


def test_a_copy_is_read_another_way_and_keeps_the_corrections(report):
    edit_theme(report)
    report.get_by_label("Name").first.fill("Kept")
    submit(report, "Rename")
    press(report, "Corrections (1)")
    report.get_by_role("button", name="Change the reading").click()
    report.get_by_text("Change how this file is read").click()
    choose(report, "Date column", "none")
    analyse(report)
    assert "Kept" in complaints(report)
    assert report.locator("#time").count() == 0
    assert report.title().startswith("spring.csv (copy)")


def test_a_correction_survives_a_kill_and_a_move_of_the_folder(served, finished, tmp_path):
    shutil.copytree(results(served, finished).parent, tmp_path / Path(finished).name)
    theme = crosstone.open_analysis(results(served, finished)).themes.row(0, named=True)
    rename = {"action": "rename", "theme": theme["theme"], "kind": theme["kind"], "to": "Lasting"}
    with Served(tmp_path) as app:
        app.client.post(f"{finished}corrections", json=rename).raise_for_status()
        app.process.kill()
    with Served(tmp_path) as app:
        assert finished in app.client.get("").text
        assert "Lasting" in app.client.get(f"{finished}downloads/aspects.csv").text
