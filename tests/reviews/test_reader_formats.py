"""From bytes to records: encodings, header rows, JSON collections and typed files."""

import datetime
import decimal
import io
import json
import uuid
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_reader_files import as_csv, as_workbook, saved

from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides, read_reviews, stream_reviews
from crosstone.reviews.formats import open_tables

FRENCH = ["Hôtel très agréable, le café était bon.", "Déçu par le dîner, trop cher."]
POLISH = ["Świetny hotel, śniadanie było pyszne.", "Są ręczniki, ale pokój głośny."]
PROSE = [
    "Exports time out once a project gets large.",
    "The new planner saves me an hour every Monday.",
    "Tell us about changes before they go live.",
    "The phone app logs me out twice a day.",
    "Clear pricing and no surprises on the invoice.",
    "There is no way to undo a bulk edit.",
]


def texts_of(path, **overrides):
    """The text column, which is the same whether the file is loaded or streamed."""
    records = read_reviews(path, Overrides(**overrides)).records
    assert pl.concat(c.records for c in stream_reviews(path, Overrides(**overrides))).equals(
        records
    )
    return records["text"].to_list()


def table_of(source, **overrides):
    (table,) = open_tables(source, Overrides(**overrides), streaming=False)
    return table, pl.concat(table.blocks)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        *((page, FRENCH) for page in ("cp1252", "cp850", "mac_roman", "utf-16-be", "utf-32")),
        *((page, POLISH) for page in ("cp1250", "iso8859_2", "cp852")),
        ("cp1252", ["It didn’t work — “great”, they said.", "Paid £40, don´t ask."]),
        ("cp1251", ["Чудовий готель, усе сподобалося.", "Ні", "Брудний номер і шумно."]),
        ("gbk", ["酒店很好，服务不错。", "谢谢", "房间很脏，下次不会再来。"]),
        ("cp932", ["とても良いホテルでした。", "部屋が汚かった。"]),
    ],
)
def test_a_code_page_is_read_exactly(encoding, texts, tmp_path):
    path = saved(tmp_path, f"text\n{lines(texts)}".encode(encoding))
    assert texts_of(path) == texts_of(path, encoding=encoding) == texts


@pytest.mark.parametrize(("before", "last"), [(0, "Überall"), (1, "👍"), (5_000, "Très bien")])
def test_utf8_with_a_windows_row_stops_at_it_until_its_encoding_is_named(before, last, tmp_path):
    head, tail = FRENCH[:1] * before, [last]
    content = f"text\n{lines(head)}".encode() + "Hôtel\n".encode("cp1252") + lines(tail).encode()
    path = saved(tmp_path, content)
    with pytest.raises(CrosstoneError, match=f"line {before + 2:,} .*--encoding"):
        read_reviews(path)
    assert texts_of(path, encoding="cp1252") == [*head, "Hôtel", *tail]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"text\nGood\nH\xf4tel\n", "utf-8", "line 3 .*--encoding"),
        (b"text\nGood\nH\x81tel\n", "cp1252", "line 3 .*--encoding"),
        ("text\nGood\nBad".encode("utf-16")[:-1], None, "line 3 .*--encoding"),
        (b"text\nGood\n", "klingon", "--encoding klingon is unknown"),
        (b"text\nGood\n", "zlib", "--encoding zlib is unknown"),
        (b"text\nGood\n", "utf-16", "--encoding"),
    ],
)
def test_bytes_that_do_not_decode_stop_the_reading(content, encoding, message, tmp_path):
    with pytest.raises(CrosstoneError, match=message):
        read_reviews(saved(tmp_path, content), Overrides(encoding=encoding))


@settings(max_examples=60)
@given(st.lists(st.text("aé€ô’ß", min_size=1, max_size=6), min_size=1, max_size=4), st.data())
def test_no_byte_is_dropped(tmp_path_factory, words, data):
    pages = st.sampled_from(["utf-8", "cp1252"])
    content = b"text\n" + b"".join(f"a{word}\n".encode(data.draw(pages)) for word in words)
    try:
        texts = texts_of(saved(tmp_path_factory.getbasetemp(), content))
    except CrosstoneError as error:
        assert "--encoding" in str(error) or "not CSV" in str(error)
    else:
        assert len(texts) == len(words)
        assert not any("\ufffd" in text or text == "a" for text in texts)


ANSWERS = [[f"2025-03-1{i}", str(i + 4), text, "Usability"] for i, text in enumerate(PROSE)]
WHY = "What should we improve?"


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_workbook(A=rows), json.dumps])
@pytest.mark.parametrize(
    ("header", "names", "wording"),
    [
        (
            [["When", "How likely?", "Why?", ""], ["", "Score", "Answer", "Insight"]],
            ["When", "How likely?", "Why?", "Insight"],
            None,
        ),
        (
            [["Visit", "", "Opinion", ""], ["Date", "Stars", "Text", "Topic"]],
            ["Date", "Stars", "Text", "Topic"],
            None,
        ),
        (
            [["When", "Wie gut?", "Warum?", "Kind"], ["", "", "Open-Ended Response", ""]],
            ["When", "Wie gut?", "Warum?", "Kind"],
            None,
        ),
        (
            [["When", "Name three things", "", ""], ["", "1", "2", "N/A"]],
            ["When", "Name three things", "2", "N/A"],
            "Name three things (2)",
        ),
        (
            [["Zeit", "F1", "F2", "F3"], ["Beginn", "Wie gut?", WHY, "Thema"]],
            ["Zeit", "F1", "F2", "F3"],
            WHY,
        ),
        (
            [
                ["Spring survey"],
                ["StartDate", "Q1", "Q2", "Q2_TOPIC"],
                ["Start Date", "Rate us", "Tell us more.", "Topic"],
                [json.dumps({"id": name}) for name in "abcd"],
            ],
            ["StartDate", "Q1", "Q2", "Q2_TOPIC"],
            "Tell us more.",
        ),
        (
            [["Sent on", "How likely?", WHY, "Kind of issue"], ["sent_on", "q1", "q2", "q3"]],
            ["Sent on", "How likely?", WHY, "Kind of issue"],
            None,
        ),
    ],
)
def test_further_header_rows_are_no_records(header, names, wording, save, tmp_path):
    table, records = table_of(saved(tmp_path, save(header + ANSWERS)))
    assert (records.columns, records.rows()) == (names, list(map(tuple, ANSWERS)))
    assert table.questions.get(names[2]) == wording


def test_an_upper_header_that_is_mostly_blank_still_names_its_columns(tmp_path):
    options = [f"Craft {letter}" for letter in "ABCDEFGHIJKL"]
    rows = [
        ["Kennung", "Welche Kurse?", *[""] * 11, "Wie gut?", "Warum?"],
        ["", *options, "Antwort", "Freitext"],
        *([str(i), *options[:i], *[""] * (12 - i), "4", text] for i, text in enumerate(PROSE)),
    ]
    _, records = table_of(saved(tmp_path, as_csv(rows)))
    assert records.columns == ["Kennung", "Welche Kurse?", *options[1:], "Wie gut?", "Warum?"]
    assert records["Warum?"].to_list() == PROSE


@pytest.mark.parametrize("title", [["Guest survey"], ["sep=,"], ["Exported", "today"]])
def test_a_title_above_two_header_rows_changes_nothing(title, tmp_path):
    rows = [["When", "How likely?", WHY, "Topic"], ["", "Response", "Response", "Response"]]
    _, plain = table_of(saved(tmp_path, as_csv(rows + ANSWERS)))
    _, titled = table_of(saved(tmp_path, as_csv([title, *rows, *ANSWERS])))
    assert titled.equals(plain)
    assert titled.columns == rows[0]


def test_numbered_boxes_ask_the_question_above_them(tmp_path):
    asked = "Name two things that we should improve"
    rows = ["1,the wait at the till,a door that sticks", "2,more vegan dishes,longer opening hours"]
    rows += ["3,parking is hard to find,the music is loud", "4,lower prices please,"]
    content = "\n".join([f"Respondent ID,{asked},", ",1,2", *rows])
    reading = read_reviews(saved(tmp_path, content.encode())).reading
    assert list(reading.questions.values()) == [asked, f"{asked} (2)"]
    assert reading.disliked == reading.text


def test_joined_exports_repeat_every_header_row(tmp_path):
    header = [["Date", "Q1", "Q2", "Q3"], ["Date", "How likely?", WHY, "About what?"]]
    _, records = table_of(saved(tmp_path, as_csv((header + ANSWERS) * 2)))
    assert records["Q2"].to_list() == PROSE * 2


@pytest.mark.parametrize(
    "first",
    [
        ["", "", "Why so slow?", ""],
        ["yesterday", "NA", "Product", "Usability"],
        ["unknown", "Not rated", "Is this a joke?", "Usability"],
        ["", "", "(no comment)", "Billing"],
    ],
)
def test_an_odd_first_record_is_kept(first, tmp_path):
    rows = [["date", "rating", "text", "topic"], first, *ANSWERS]
    assert table_of(saved(tmp_path, as_csv(rows)))[1].height == 7


@pytest.mark.parametrize(
    ("first", "is_header"),
    [
        (["Desk Tickets Comment Body", "Desk Tickets Reason"], True),
        (["Things that went well or badly", "Part of the service"], True),
        (["Great product and friendly staff", "Billing"], False),
        (["The reviews were right about it.", "Something else entirely"], False),
    ],
)
def test_long_headers_over_columns_of_text(first, is_header, tmp_path):
    rows = [first, *([text, ("Billing", "Usability")[i % 2]] for i, text in enumerate(PROSE))]
    table, records = table_of(saved(tmp_path, as_csv(rows)))
    assert (table.has_header, records.height) == (is_header, 7 - is_header)


LOW_HEADER = [
    ["1", "Two\nlines", "3"],
    [],
    ["4", "5", "6"],
    ["2024", "text", "7"],
    ["1", "Ok", "2"],
]


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_workbook(A=rows, B=[["x"]]), json.dumps])
def test_header_row_counts_as_a_spreadsheet_does(save, tmp_path):
    assert texts_of(saved(tmp_path, save(LOW_HEADER)), header_row=4) == ["Ok"]


def test_header_row_counts_empty_rows_at_the_top_and_names_of_typed_columns(tmp_path):
    path = saved(tmp_path, as_workbook(A=[[], [], ["text"], ["Ok"]]))
    assert texts_of(path, header_row=3) == ["Ok"]
    assert texts_of(pl.DataFrame({"a": ["text", "Ok"], "b": [None, 1]}), header_row=2) == ["Ok"]


def test_header_row_0_keeps_the_first_row(tmp_path):
    table, records = table_of(saved(tmp_path, "Review,Service\nGood,Food\n"), header_row=0)
    assert (table.has_header, records.height) == (False, 2)


@pytest.mark.parametrize("row", [-1, 2, 9])
def test_header_row_must_have_cells(row, tmp_path):
    with pytest.raises(CrosstoneError, match=f"--header-row {row} names no row"):
        read_reviews(saved(tmp_path, as_csv(LOW_HEADER)), Overrides(header_row=row))


A, B = (
    [{"text": text, "stars": 4, "tags": ["x"]} for text in part] for part in (PROSE[:4], PROSE[4:])
)
GROUPS = ["Owl"] * 4 + ["Fox"] * 2


@pytest.mark.parametrize(
    "document",
    [
        {"Owl": A, "Fox": B, "Elk": []},
        {"count": 6, "apps": {"Owl": {"id": 1, "reviews": A}, "Fox": {"id": 2, "reviews": B}}},
        {
            "Owl": {"days": {"2025-08-20": A[:1], "2025-08-19": A[1:]}},
            "Fox": {"days": {"2025-08-20": B}},
        },
        {"2025-08-20": {"Owl": A[:1]}, "2025-08-21": {"Owl": A[1:], "Fox": B}},
        {"Owl": dict(zip("1234", A, strict=True)), "Fox": dict(zip("56", B, strict=True))},
        {"Owl": PROSE[:4], "Fox": PROSE[4:], "tags": ["a", "b"]},
    ],
)
def test_sibling_collections_are_all_read_with_their_key_as_the_group(document, tmp_path):
    reviews = read_reviews(saved(tmp_path, json.dumps(document), "a.json"))
    assert reviews.fields.select("text", "group").rows() == list(zip(PROSE, GROUPS, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([A, B]),
        json.dumps([{"data": {"items": A}}, {"data": {"items": B}}]),
        lines(json.dumps({"page": 1, "results": part}) for part in (A, B)),
        json.dumps({"data": A}, indent=1) + json.dumps({"data": B}, indent=1),
        json.dumps([{"positive_reviews": A, "negative_reviews": B}]),
        json.dumps({"page_1": A, "page_2": B}),
        json.dumps({"content": "ok", "data": A + B}),
        json.dumps({f"r{i}": record for i, record in enumerate(A + B)}),
    ],
    ids=range(8),
)
def test_pages_and_parts_are_all_read(content, tmp_path):
    reviews = read_reviews(saved(tmp_path, content, "a.json"))
    assert reviews.fields["text"].to_list() == PROSE


def test_a_keyed_record_without_words_is_kept(tmp_path):
    document = {"r1": A[0], "r2": {"stars": 2, "tags": ["x"]}, "r3": A[1]}
    records = read_reviews(saved(tmp_path, json.dumps(document), "a.json")).records
    assert records.select("key", "stars").rows() == [("r1", 4), ("r2", 2), ("r3", 4)]


@pytest.mark.parametrize(("score", "read"), [(2, 2), (9, None)])
def test_siblings_may_name_their_fields_differently(score, read, tmp_path):
    ios = [{"body": text, "stars": 5, "date": "2024-03-15"} for text in PROSE[:3]]
    web = [{"content": text, "rating": score, "at": "2024-04-20"} for text in PROSE[3:5]]
    fields = read_reviews(saved(tmp_path, json.dumps({"ios": ios, "web": web}), "a.json")).fields
    assert fields["text"].to_list() == PROSE[:5]
    assert fields["rating"].to_list() == [5, 5, 5, read, read]
    assert fields["date"].dt.month().to_list() == [3, 3, 3, 4, 4]


def test_records_of_another_kind_are_named_in_a_note(tmp_path):
    document = {"reviews": A, "faq": [{"asked": PROSE[5], "votes": 2}] * 9}
    reading = read_reviews(saved(tmp_path, json.dumps(document), "a.json")).reading
    assert reading.records == 4
    assert any("9 item(s)" in note and '"faq"' in note for note in reading.notes)


@pytest.mark.parametrize("printed", [json.dumps, repr])
def test_objects_in_cells_become_columns(printed, tmp_path):
    objects = [{"by": {"name": None}, "text": f'{text} It\'s "so".', "ok": True} for text in PROSE]
    cells = [*map(printed, objects), "{'cut sho", ""]
    _, records = table_of(saved(tmp_path, as_csv([["id", "data"], *enumerate(cells)])))
    assert records.columns == ["id", "data", "data.by.name", "data.text", "data.ok"]
    assert records["data"].to_list() == [*cells[:-1], None]
    assert records["data.text"].to_list() == [*(o["text"] for o in objects), None, None]


def test_a_printed_object_is_never_run(tmp_path):
    call = f"open({str(tmp_path / 'ran')!r}, 'w')"
    frame = pl.DataFrame({"a": [f"{{'text': 'Good', 'at': {call}, 'n': nan}}", "{'x':" * 9_000]})
    assert table_of(frame)[1].row(0)[1:] == ("Good", call, None)
    assert not (tmp_path / "ran").exists()


INDIA = pa.timestamp("ns", "+05:30")
EVENING = 1_710_450_000 * 10**9 + 1  # 14 March 2024 in UTC, and the 15th in India
ARROW = {
    "map": (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int32())), '{"a": 1}'),
    "decimal256": (pa.array([decimal.Decimal("1.5")], pa.decimal256(50, 1)), "1.5"),
    "json": (pa.array(['{"a":1}'], pa.json_()), '{"a":1}'),
    "uuid": (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), str(uuid.UUID(int=1))),
    "view": (pa.array(["a"], pa.string_view()), "a"),
    "list_view": (pa.array([[1]], pa.list_view(pa.int8())), "[1]"),
    "list": (pa.array([["a"]]), '["a"]'),
    "bytes": (pa.array([b"a\xff"]), "a\\xff"),
    "inside": (
        pa.array([{"at": [0]}], pa.struct({"at": pa.list_(INDIA)})),
        '["1970-01-01 05:30:00+05:30"]',
    ),
}


@pytest.mark.parametrize("kind", ARROW)
def test_parquet_columns_of_any_type_are_kept(kind, tmp_path):
    column, cell = ARROW[kind]
    table = pa.table({"text": ["Good"], "other": column, "date": pa.array([EVENING], INDIA)})
    pq.write_table(table, tmp_path / "a.parquet")
    reviews = read_reviews(tmp_path / "a.parquet")
    assert reviews.records.row(0)[:2] == ("Good", cell)
    assert reviews.reading.first_date == datetime.date(2024, 3, 15)


def test_frames_with_such_types_are_read_too():
    frame = pd.DataFrame({"text": ["Good"], "date": pd.to_datetime(["2024-03-15T02:30+05:30"])})
    assert read_reviews(frame).reading.first_date == datetime.date(2024, 3, 15)
    table = pa.table({"text": ["Good"], "a": ARROW["map"][0], "b": ARROW["json"][0]})
    assert read_reviews(pl.DataFrame(table)).fields["text"].to_list() == ["Good"]


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA", "#DIV/0!", "#NAME?"])
def test_an_error_cell_is_empty(error, tmp_path):
    book = as_workbook(A=[["text", "sum"], ["Good", "=1+1"], ["#SPILL!", 3]])
    path = tmp_path / "a.xlsx"
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            cell = f' t="e"><f>1+1</f><v>{error}</v>'.encode()
            new.writestr(name, old.read(name).replace(b"><f>1+1</f><v>0</v>", cell))
    assert read_reviews(path).records.rows() == [("Good", None), ("#SPILL!", "3")]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ("1/7/2025 1/6/2025 1/3/2025 1/6/2025", "2025-07-01"),
        ("7/1/2025 6/1/2025 3/1/2025", "2025-07-01"),
        ("1/7/2025T09:12 1/6/2025T10:40 1/3/2025T17:05", "2025-01-07"),
        ("04/03/2025 09/03/2025 06/03/2025", "2025-03-04"),
        ("03/04/2025 03/09/2025 03/06/2025", "2025-03-04"),
        ("02/05/2025 10/05/2025 03/06/2025 11/06/2025 04/07/2025", "2025-05-02"),
        ("9/2/2021 3/8/2021 11/4/2022 2/9/2022 5/1/2023 6/7/2023", "2021-02-09"),
        ("02/05/2025 10/03/2025 07/11/2025 04/09/2025", None),
        ("02/03/2025 04/05/2025 06/07/2025", None),
        ("01/02/2025 01/03/2025", None),
    ],
)
def test_order_and_spread_settle_dates_that_read_both_ways(cells, first):
    frame = pl.DataFrame({"date": cells.split()}).with_columns(text=pl.lit("Good"))
    if first:
        assert read_reviews(frame).reading.first_date.isoformat() == first
    else:
        with pytest.raises(CrosstoneError, match="--day-first"):
            read_reviews(frame)
