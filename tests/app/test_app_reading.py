"""In a browser: dropping files, and settling how they are read."""

import io
import json
import shutil
from pathlib import Path

import openpyxl
from app_pages import check_accessible, choose, drop, focused, press, settled

AMBIGUOUS = (
    "Date,Stars,Author,Comment,Branch\n"
    "01/02/2026,5,Ann Example,Lovely room and friendly staff all round,North\n"
    "03/04/2026,1,Bob Example,The café was cold and nobody came to help,South\n"
)
MARKUP = "<img src=x onerror=alert(1)>"


def cells(page, role):
    return page.locator(f".rows td.{role}").all_inner_texts()


def test_an_ambiguous_file_asks_and_one_answer_serves_its_twins(page):
    check_accessible(page)
    drop(page, {"north.csv": AMBIGUOUS.encode(), "south.csv": AMBIGUOUS.encode()})
    question = page.locator(".question").first.inner_text()
    assert "the day or the month may come first" in question
    assert "--" not in question
    assert page.get_by_role("button", name="Analyse").is_disabled()
    page.get_by_text("Change how this file is read").first.click()
    check_accessible(page)
    choose(page, "Order of dates", "true")
    press(page, "Read it this way")
    assert cells(page, "date") == ["1 Feb 2026", "3 Apr 2026"] * 2
    assert page.get_by_role("button", name="Analyse").is_enabled()

    page.get_by_label("Also change the other file").first.uncheck()
    choose(page, "Order of dates", "false")
    page.reload()
    assert cells(page, "date") == ["2 Jan 2026", "4 Mar 2026", "1 Feb 2026", "3 Apr 2026"]
    press(page, "Remove")
    assert page.locator(".file h2").all_inner_texts() == ["south.csv"]
    assert focused(page) == "Add another file"


def test_every_choice_changes_the_rows_shown(page):
    drop(page, {"dos.csv": AMBIGUOUS.replace("/02/", "/22/").encode("cp850")})
    page.get_by_text("Change how this file is read").click()
    choose(page, "Encoding", "cp850")
    assert "café" in page.inner_text(".rows")
    page.get_by_label("Best rating").fill("10")
    page.keyboard.press("Enter")
    settled(page)
    assert cells(page, "rating") == ["5 out of 10", "1 out of 10"]
    assert focused(page) == "Best rating"
    choose(page, "Place or product column", "Branch")
    assert cells(page, "group") == ["North", "South"]
    choose(page, "Date column", "none")
    assert cells(page, "date") == []
    personal = page.get_by_role("group", name="Personal columns").get_by_label("Author")
    for is_withheld in (False, True):
        personal.set_checked(is_withheld)
        settled(page)
        assert ("as personal: “Author”" in page.inner_text(".file")) == is_withheld
    choose(page, "Rating column", "Comment")
    assert "One question about this file" in page.inner_text(".question")
    press(page, "Back to automatic")
    assert cells(page, "rating") == ["5 out of 5", "1 out of 5"]


def test_a_workbook_asks_for_its_sheet_and_takes_a_header_row(page):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name in ("May", "June"):
        sheet = book.create_sheet(name)
        sheet.append(["Review"])
        for dish in ("soup", "fish", "cake"):
            sheet.append([f"The {dish} that we had in {name} was very good"])
    book.save(content)
    drop(page, {"months.xlsx": content.getvalue()})
    choose(page, "Sheet", "June")
    press(page, "Read it this way")
    assert "soup that we had in June" in page.inner_text(".rows")
    page.get_by_text("Change how this file is read").click()
    page.get_by_label("Header row").fill("0")
    page.keyboard.press("Enter")
    settled(page)
    assert "4 rows" in page.inner_text(".file header")


def test_names_and_cells_stay_text_and_a_bad_file_is_explained(page, served):
    hostile = f'Review,{MARKUP}\n"</td>{MARKUP} the staff were very rude to us",1\n'
    page.set_input_files("#picker", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b""})
    assert "Can't read empty.csv" in page.wait_for_selector("#app-alert:not(:empty)").inner_text()
    assert not list(served.folder.rglob("empty.csv"))
    drop(page, {"notes.pdf": b"%PDF-1.7", f"{MARKUP}.csv": hostile.encode()})
    assert "not a table" in page.inner_text(".question")
    assert page.locator("main img").count() == 0
    press(page, "Remove")
    page.goto(served.address)
    press(page, "Delete")
    assert f"{MARKUP}.csv" in page.inner_text("dialog")
    assert focused(page) == "Keep it"
    check_accessible(page)
    press(page, "Delete for good")
    assert MARKUP not in page.inner_text("main")
    assert not list(served.folder.rglob("*onerror*"))


def test_a_comparison_takes_the_answers_stored_in_format_1(page, served):
    earlier = served.folder / "20270104-153027-2aacece7"
    shutil.copytree(Path(__file__).with_name("format-1"), earlier)
    page.goto(f"analyses/{earlier.name}/")
    assert cells(page, "date") == ["2 Jan 2026", "4 Mar 2026"]
    assert cells(page, "rating") == ["5 out of 10", "1 out of 10"]

    (earlier / "results").mkdir()
    summary = {"reading": {"with_text": 2}, "shares": {}}
    (earlier / "results" / "summary.json").write_text(json.dumps(summary))
    page.goto(served.address)
    drop(page, {"next.csv": AMBIGUOUS.encode()})
    assert page.locator("#compare-hint").count() == 0
    choose(page, "Compare with", earlier.name)
    assert page.is_visible("#compare-hint")
    assert cells(page, "date") == ["2 Jan 2026", "4 Mar 2026"]
    assert "“Branch”" in page.inner_text(".notes")
