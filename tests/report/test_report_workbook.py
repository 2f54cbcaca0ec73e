import datetime
import zipfile

import fastexcel
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import HOSTILE, evidence_of, hostile, hotel, notes_app, own_classes, reviews_of

from crosstone.insights.findings import find
from crosstone.report import render_page, workbook, write_workbook
from crosstone.report.privacy import masked
from crosstone.report.sheets import Sheets
from crosstone.reviews import clean_texts, read_labelled


@pytest.fixture
def path(tmp_path):
    return tmp_path / "reviews.xlsx"


def written(evidence, path):
    write_workbook(evidence, find(evidence), path)
    return openpyxl.load_workbook(path)


def column(sheet, name):
    return next(cells[1:] for cells in sheet.columns if cells[0].value == name)


def summary(book):
    return " ".join(value for row in book["Summary"].values for value in row if value)


def test_tables_have_filters_frozen_headers_and_real_dates(path):
    evidence = hotel(300, noise=lambda day, place: 0.6 if day >= 547 else 0.1)
    book = written(evidence, path)
    shown = [sheet for sheet in book if sheet.sheet_state == "visible"]
    names = ["Summary", "Themes", "Topics", "Groups", "Reviews", "Opinions", "To check"]
    assert [sheet.title for sheet in shown] == names
    for sheet in shown[1:]:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    dates = [cell.value.date() for cell in column(book["Reviews"], "date")]
    assert dates == evidence.reviews["date"].to_list()
    assert book["Opinions"].max_row == evidence.opinions.height + 1
    assert "Complaints like “Noise” have risen since July 2025" in summary(book)


@pytest.mark.parametrize(("made", "label"), [(hotel, "negative"), (own_classes, "bug, crash")])
def test_the_filled_in_sheet_is_read_back_as_labels(made, label, path):
    evidence = made()
    book = written(evidence, path)
    sheet = book["To check"]
    assert [cell.value for cell in sheet[1]] == evidence.to_check.columns
    (rule,) = sheet.data_validations.dataValidation
    assert str(rule.sqref) == "F2:F21"
    choices, cells = rule.formula1.split("!")
    assert [cell.value for (cell,) in book[choices][cells]] == evidence.classes
    assert sheet["F2"].fill.fgColor.rgb == sheet["F21"].fill.fgColor.rgb == "FFFFF5D1"
    sheet["F3"] = sheet["F6"] = label
    book.save(path)
    labelled = read_labelled(path)
    assert labelled.texts == evidence.to_check["text"].gather([1, 4]).to_list()
    assert labelled.labels == [label, label]
    assert labelled.records["record"].cast(int).to_list() == [2, 5]


def test_themes_last_time_and_versions_have_their_sheets(path):
    evidence = notes_app(files=["before.csv", "after.csv"])
    book, themes = written(evidence, path), find(evidence).themes
    assert [book["Summary"].cell(row, 1).value for row in (5, 6, 7)] == [
        *("The score", "What to fix", "What changed")
    ]
    assert "“Crashes on launch” first appear in version 2.0" in summary(book)
    for name, values in (("theme", themes["theme"]), ("reviews", themes["reviews"])):
        assert [cell.value for cell in column(book["Themes"], name)] == values.to_list()
    assert column(book["Themes"], "gain without it")[0].value == pytest.approx(themes["impact"][0])
    first = [column(book["Last time"], name)[0].value for name in ("theme", "change", "before")]
    assert first == ["Crashes on launch", "new", 0]
    versions = [cell.value for cell in column(book["Versions"], "version")]
    assert versions[:5] == ["1.8", "1.9", "1.10", "2.0", "2.1"]


def test_formulas_and_markup_stay_text(path):
    book = written(hostile(), path)
    assert {cell.value.strip() for cell in column(book["Reviews"], "text")} == set(HOSTILE)
    kinds = {cell.data_type for sheet in book for row in sheet for cell in row}
    assert kinds == {"s", "n", "d"}


def test_nothing_that_identifies_a_reviewer_is_forwarded(path):
    signed = "Dirty room. Write to zelda.q@example.org or ring +44 7700 900123. Zelda Quorn"
    texts = [signed, *(f"Stay {row} was bad.Dear Yorick, we are sorry." for row in range(29))]
    texts = clean_texts(texts)
    reviews = reviews_of(
        text=texts, sentiment=["negative"] * 30, stars=["positive"] * 30, rating=[5] * 30
    )
    records = pl.DataFrame(
        {
            "text": texts,
            "Who": ["Zelda Quorn"] * 30,
            "Booking": ["BK7731"] * 30,
            "Notes": [f"Sorry, Mr Xavier{row}" for row in range(30)],
            "Hotel response": ["Dear Yorick"] * 30,
            "Contact": ["yorick@example.org"] * 30,
            "Room type": ["Twin", "Suite"] * 15,
            "Sentiment": ["7.5", "10"] * 15,
        }
    )
    opinions = [(row, "room", "negative", text) for row, text in enumerate(texts[:2], 1)]
    evidence = evidence_of(reviews, opinions, records, identifying=["Who", "Booking"], author="Who")
    book = written(evidence, path)
    with zipfile.ZipFile(path) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    for output in (everything, render_page(evidence, find(evidence))):
        assert "Write to [e-mail removed] or ring [number removed]. [name removed]" in output
        assert "Stay 0 was bad." in output
        for secret in ("zelda", "quorn", "900123", "bk7731", "xavier", "yorick", "example.org"):
            assert secret not in output.lower()
    assert column(book["Reviews"], "Room type")[1].value == "Suite"
    assert column(book["Reviews"], "input_Sentiment")[0].value == 7.5


@pytest.mark.parametrize(
    "contact",
    [
        "o'neil+hotel@mail.example.co.uk",
        "józef(at)example.pl",
        "+1 (415) 555-0132",
        "(415) 555-0132",
        "415.555.0132",
        "555-0132",
        "07700900123",
        "06 39 98 12 34",
        "06.39.98.12.34",
        "06-39-98-12-34",
        "030/1234567",
        "+49 30 1234567",
        "612 345 678",
    ],
)
def test_contact_details_are_removed(contact):
    kind = "number" if contact[-1].isdigit() else "e-mail"
    assert masked(pl.Series([f"Me: {contact}.", None])).to_list() == [
        f"Me: [{kind} removed].",
        None,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "We stayed 2024-05-12 to 2024-05-14.",
        "From 12.05.2024 - 14.05.2024 (2 nights)",
        "12/05/2024-14/05/2024",
        "12-05-2024 10:30",
        "Open 07.30-10.30 (11.00)",
        "Paid 1.500.000 or 250.000.000 IDR, not $1,299.99",
        "In 2019-2020 it cost 500-1000 @ night",
        "10/10 10/10 10/10",
        "Wait 1...2...3...4...5...6...7...8...9",
    ],
)
def test_dates_and_prices_are_kept(text):
    assert masked(pl.Series([text])).item() == text


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1) | st.sampled_from(HOSTILE), min_size=1, max_size=4))
def test_any_text_gives_a_workbook_that_opens(tmp_path_factory, texts):
    reviews = reviews_of(text=texts, group=texts, sentiment=["negative"] * len(texts))
    book = written(evidence_of(reviews), tmp_path_factory.getbasetemp() / "any.xlsx")
    assert book["Reviews"].max_row == len(texts) + 1


AWKWARD = [*HOSTILE, " padded\t", "a\r\nb\x00\x1b\uffff", "_x0041_x0042_", "IMG_x1080 &amp;", "1"]


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1), max_size=4))
def test_any_text_is_read_back_as_it_was_written(tmp_path_factory, texts):
    path, sheets = tmp_path_factory.getbasetemp() / "exact.xlsx", Sheets()
    sheets.table("Texts", pl.DataFrame({"*": AWKWARD + texts}), {})
    sheets.save(path)
    read = fastexcel.read_excel(path).load_sheet(0, dtypes="string").to_polars()
    assert read.to_dict(as_series=False) == {"*": AWKWARD + texts}


def test_each_type_keeps_its_value_and_format_past_the_first_batch(path):
    rows, day = 5_002, datetime.date(1900, 3, 1)
    shares = [0.25] * (rows - 3) + [None, float("nan"), 1e-9]
    table, sheets = pl.DataFrame({"share": shares, "n": range(rows), "day": day}), Sheets()
    sheets.table("Figures", table, {"share": "percent"})
    sheets.save(path)
    sheet, midnight = openpyxl.load_workbook(path).active, datetime.datetime(1900, 3, 1)
    assert list(sheet.values)[-3:] == [
        (None, 4_999, midnight),
        ("#NUM!", 5_000, midnight),
        (1e-9, 5_001, midnight),
    ]
    assert [cell.number_format for cell in sheet[rows + 1]] == ["0%", "General", "yyyy-mm-dd"]


def test_what_excel_cannot_hold_is_cut_and_said_to_be(path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    reviews = reviews_of(
        text=["😀" * 20_000, "b", "c"],
        sentiment=["positive"] * 3,
        date=[datetime.date(1, 1, 1), datetime.date(2024, 1, 1), None],
    )
    book = written(evidence_of(reviews), path)
    long, _ = (cell.value for cell in column(book["Reviews"], "text"))
    assert long.endswith("😀 [… cut here]")
    assert len(long.encode("utf-16-le")) // 2 <= 32_767
    assert column(book["Reviews"], "date")[0].value == "0001-01-01"
    assert "The Reviews sheet holds the first 2 of 3 rows" in summary(book)


def test_a_new_theme_has_no_count_for_last_time(path):
    book = written(notes_app(compared=True), path)
    first = [column(book["Last time"], name)[0].value for name in ("theme", "before", "note")]
    assert first == ["Crashes on launch", None, "not a theme then"]
    assert "not a theme then" in summary(book)
