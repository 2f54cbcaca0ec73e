"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import gzip
import io
import json
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides, estimate_records, read_reviews, stream_reviews

HEADER = ["Id", "Hotel", "Date", "Rating", "Review"]
ROWS = [
    ["007", "Côte d'Azur", "2024-03-14", "5", "Très bien, the café was a délice; we'll be back."],
    ["008", "Old Mill", "2024-04-02", "1", 'So-called "sea view".\nNever again, désolé.'],
    ["009", "Old Mill", "2024-05-21", "3", ""],
    ["010", "Old Mill", "2024-06-09", "4", "The garden was quiet and the crêpes were good."],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FIELDS = [
    (row[4] or None, float(row[3]), date.fromisoformat(row[2]), row[1]) for row in ROWS
]  # fmt: skip


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def as_parquet():
    content = io.BytesIO()
    pl.DataFrame(RECORDS).write_parquet(content)
    return content.getvalue()


def saved(folder, content, name="reviews.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


TYPED = [[i, h, datetime.fromisoformat(d), int(r), t] for i, h, d, r, t in ROWS]
JSON_LINES = "\n".join(map(json.dumps, RECORDS))
FORMS = {
    "plain.csv": as_csv(),
    "it's [a] {name}.csv": as_csv(),
    "semicolon.csv": as_csv(delimiter=";"),
    "tab.tsv": as_csv(delimiter="\t"),
    "tab.txt": as_csv(delimiter="\t").encode("utf-16"),
    "pipe.csv": as_csv(delimiter="|"),
    "sep-line.csv": "sep=;\r\n" + as_csv(delimiter=";"),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "utf-16-without-bom.csv": as_csv().encode("utf-16-le"),
    "windows.csv": as_csv().encode("cp1252"),
    "old-mac.csv": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL).encode("mac_roman"),
    "doubled-returns.csv": as_csv(lineterminator="\r\r\n"),
    "backslashes.csv": as_csv(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "title.csv": "Guest reviews, spring\nHotel,All\nExported,2024-07-01\n\n" + as_csv(),
    "gaps.csv": as_csv([[""] * 7, *(["", *row, ""] for row in (HEADER, *ROWS)), [], [""] * 7]),
    "joined.csv": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "total.csv": as_csv([HEADER, *ROWS, ["Total", "", "", "13", ""]]),
    "ruled.csv": as_csv([HEADER, ["", "", "", "-", ""], *ROWS, ["---"] * 5]),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "units.csv": as_csv([HEADER, ["", "", "(yyyy-mm-dd)", "[stars]", ""], *ROWS]),
    "packed.csv.gz": gzip.compress(as_csv().encode("cp1252")),
    "lines.jsonl": JSON_LINES,
    "lines.json.gz": gzip.compress(JSON_LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"meta": {"tags": list("abcdef")}, "data": {"items": RECORDS}}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "keyed.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "table.parquet": as_parquet(),
    "table.parquet.gz": gzip.compress(as_parquet()),
    "book.xlsx": as_workbook(
        About=[["Notes"], ["These reviews were exported in July."]],
        Data=[["Spring reviews"], [], HEADER, *TYPED],
        Old=[HEADER, *TYPED],
        hidden=["Old"],
    ),
    "misnamed.xls": as_csv(delimiter="\t"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_reviews(name, tmp_path):
    path = saved(tmp_path, FORMS[name], name)
    reviews = read_reviews(path)
    assert reviews.fields.select("text", "rating", "date", "group").rows() == FIELDS
    assert reviews.records["Id"].to_list() == ["007", "008", "009", "010"]
    assert reviews.fields["note"].to_list() == [None, None, "no text", None]
    assert reviews.reading.to_json() == {
        **{"records": 4, "with_text": 3, "text": ["Review"], "title": None, "rating": "Rating"},
        **{"scale": [1, 5], "date": "Date", "first_date": "2024-03-14", "group": "Hotel"},
    }
    chunks = list(stream_reviews(path, chunk_rows=3))
    assert pl.concat(chunk.records for chunk in chunks).equals(reviews.records)
    assert pl.concat(chunk.fields for chunk in chunks)["text"].equals(reviews.fields["text"])


@pytest.mark.parametrize(
    "source", [pl.DataFrame(RECORDS), pd.DataFrame(TYPED, columns=HEADER), RECORDS]
)
def test_frames_read_like_files(source):
    reviews = read_reviews(source)
    assert reviews.reading.name == "frame"
    assert reviews.fields.select("text", "rating", "date", "group").rows() == FIELDS


def test_lists_and_untidy_frames_keep_every_row():
    texts = ["Good", None, float("nan"), "", 10]
    expected = ["Good", None, None, None, "10"]
    assert read_reviews(texts).fields["text"].to_list() == expected
    frame = pd.DataFrame({"text": texts, "*": [[1], {"a": 1}, None, 2.5, b"x"]})
    assert read_reviews(frame).fields["text"].to_list() == expected
    assert read_reviews(["5", "10/10"]).reading.text == ["text"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nGood\n", ["Good"]),
        ("a.csv", 'text\nGood, really\n""\n\n"Bad, sadly"\n', ["Good, really", None, "Bad, sadly"]),
        ("a.csv", "text\nnice,cheap\nugly,dear\n", ["nice,cheap", "ugly,dear"]),
        ("a.csv", "My export\nReview\nGood\nBad", ["Good", "Bad"]),
        ("a.csv", "Lovely, thanks\nAwful, avoid\n", ["Lovely, thanks", "Awful, avoid"]),
        ("a.csv", f'"{"So, " * 30}yes",pos\n"No, no",neg\n', ["So, " * 30 + "yes", "No, no"]),
        ("a.csv", "Unrated,\n" + "Good stay,5\n" * 9, ["Unrated"] + ["Good stay"] * 9),
        ("a.csv", "Unrated,N/A\n" + "Good stay,5\n" * 9, ["Unrated"] + ["Good stay"] * 9),
        ("a.csv", "Spring export\n" + "5,Good stay\n" * 9, ["Good stay"] * 9),
        ("a.csv", "Great product\nBad\n", ["Great product", "Bad"]),
        ("a.csv", ",text\n0,Good\n1,Bad\n", ["Good", "Bad"]),
        ("a.csv", "text, rating\nGood, 5\nBad, 1\n", ["Good", "Bad"]),
        ("a.csv", 'text,rating\n"So" good,5\n5" nails,1\n', ["So good", '5" nails']),
        ("a.csv", 'text,rating\n"One\rTwo",5\nShort\n', ["One\nTwo", "Short"]),
        ("a.csv", "text,text\nGood enough,Good enough\n", ["Good enough"]),
        ("a.csv", "id,text\n1,\n2,\n", [None, None]),
        ("a.csv", "5,Great hotel\n1,Awful\n", ["Great hotel", "Awful"]),
        ("a.csv", "How was your stay?\nGood\nBad\n", ["Good", "Bad"]),
        (
            "a.tsv",
            'text\tlabel\n"Open quote\t0\nFine\t1\n"A" b\t1\n',
            ['"Open quote', "Fine", '"A" b'],
        ),
        ("a.txt", "Good\n", ["Good"]),
        ("a.txt", "👍\n", ["👍"]),
        ("a.txt", "Product\nBad one\n", ["Product", "Bad one"]),
        ("a.txt", '"Great", they said\n\nAwful, 2/10\n', ['"Great", they said', "Awful, 2/10"]),
        (
            "a.txt",
            "Great product,would buy\nBad product,sent back",
            ["Great product,would buy", "Bad product,sent back"],
        ),
        (
            "a.txt",
            "Loved this place.\t1\nCrust is not good.\t0\n",
            ["Loved this place.", "Crust is not good."],
        ),
        ("a.json", '["Good", null, "Bad"]', ["Good", None, "Bad"]),
        ("a.json", '{"text": "Good", "tags": [{"a": 1}, {"a": 2}]}', ["Good"]),
        ("a.jsonl", '{"text": "Half \\ud83d"}\n{"text": 5}\n{}\n', ["Half ?", "5", None]),
    ],
)
def test_the_smallest_files_just_work(name, content, texts, tmp_path):
    assert read_reviews(saved(tmp_path, content, name)).fields["text"].to_list() == texts


def test_reviews_nested_in_places_become_rows(tmp_path):
    places = [
        {
            "name": name,
            "rating": 4.3,
            "reviews": [{"text": "Good", "rating": stars, "by": {"id": 1}}] * 3,
        }
        for name, stars in (("Old Mill", 5), ("Seaview", 2))
    ]
    reviews = read_reviews(saved(tmp_path, json.dumps(places), "places.json"))
    assert (
        reviews.fields.select("rating", "group").rows()
        == [(5, "Old Mill")] * 3 + [(2, "Seaview")] * 3
    )
    assert "reviews.by.id" in reviews.reading.identifying


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (
            [
                ["StartDate", "EndDate", "Q1", "Q2"],
                ["Start Date", "End Date", "How likely are you to recommend us?", "Why is that?"],
                ['{"ImportId":"startDate"}', '{"ImportId":"endDate"}', "{}", "{}"],
            ],
            "Q2",
        ),
        (
            [
                ["Start Date", "End Date", "How likely are you to recommend us?", "Why is that?"],
                ["", "", "Response", "Open-Ended Response"],
            ],
            "Why is that?",
        ),
    ],
)
def test_survey_tools_extra_header_rows_are_not_records(rows, text, tmp_path):
    answers = [
        ["2024-03-01", "2024-03-01", n, f"It went {how} for us"]
        for n, how in ((9, "well"), (6, "badly"))
    ]
    reviews = read_reviews(saved(tmp_path, as_csv(rows + answers)))
    assert (reviews.reading.text, reviews.reading.scale) == ([text], (0, 10))
    assert reviews.fields["stars"].to_list() == ["positive", "negative"]


def test_an_accent_on_the_last_line_decides_the_encoding(tmp_path):
    last = "Le café était très bon, à côté de l'hôtel."
    content = "text\n" + "An ordinary review in plain letters.\n" * 40_000 + last
    assert read_reviews(saved(tmp_path, content.encode("cp1252"))).fields["text"][-1] == last


def test_overrides_replace_the_reading(tmp_path):
    path = saved(tmp_path, as_csv())
    overrides = Overrides(text=["hotel", "4"], rating="RATING", scale=(0, 10), date="none")
    reviews = read_reviews(path, overrides)
    assert reviews.reading.text == ["Hotel", "Review"]
    assert (reviews.reading.date, reviews.reading.group) == (None, None)
    assert reviews.fields["stars"].to_list() == ["neutral", "negative", "negative", "neutral"]


@pytest.mark.parametrize(
    ("content", "overrides", "message"),
    [
        ("", {}, "no records"),
        ("text,rating\n", {}, "no records"),
        ("[]", {}, "no records"),
        ('text,rating\nGood,5\n"Cut sho', {}, "line 3 is never properly closed"),
        ('text,rating\n"Open,5\nNext,4\n"Last",1\n', {}, "line 2 is never properly closed"),
        ("rating,text\n5,Good\n1,Bad, very\n", {}, "line 3 has 3 cells"),
        ('{"text": "a"}\n{"text": \n', {}, "line 2 is not valid JSON"),
        (gzip.compress(as_csv().encode())[:-20], {}, "cut short"),
        (as_parquet()[:-20], {}, "damaged Parquet"),
        (FORMS["book.xlsx"][:-200], {}, "not a workbook"),
        (b"%PDF-1.7 and so on", {}, "not a table"),
        (bytes(range(256)) * 20, {}, "not CSV"),
        (as_workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), {}, '"A", "B".*--sheet'),
        (FORMS["book.xlsx"], {"sheet": "Missing"}, "--sheet Missing.*About, Data"),
        (as_csv(), {"text": ["Body"]}, '--text names the column "Body".*"Review"'),
        (as_csv(), {"rating": "Hotel"}, "are not ratings"),
        (as_csv(), {"date": "Hotel"}, "are not dates"),
        (as_csv(), {"scale": (1, 2)}, "outside --scale 1-2"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(content, overrides, message, tmp_path):
    with pytest.raises(CrosstoneError, match=f"reviews.csv: .*{message}"):
        read_reviews(saved(tmp_path, content), Overrides(**overrides))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(CrosstoneError, match="no such file"):
        read_reviews(tmp_path / "absent.csv")
    with pytest.raises(CrosstoneError, match="not a regular file"):
        read_reviews(tmp_path)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_stream_keeps_one_schema_when_columns_fill_late(suffix, tmp_path):
    records = [{"id": i, "text": f"Review {i}", "date": "01/02/2024"} for i in range(10_500)]
    records.append({"id": "last", "text": "Fine", "date": None, "title": "A late title"})
    path = tmp_path / f"late.{suffix}"
    if suffix == "csv":
        pd.DataFrame(records).to_csv(path, index=False)
    else:
        path.write_text("\n".join(map(json.dumps, records)))
    whole = read_reviews(path, Overrides(day_first=True))
    chunks = list(stream_reviews(path, chunk_rows=4_000))
    assert [chunk.reading.records for chunk in chunks] == [4_000, 4_000, 2_501]
    assert pl.concat(chunk.records for chunk in chunks).equals(whole.records)
    assert chunks[-1].fields["text"][-1] == whole.fields["text"][-1] == "A late title. Fine"
    assert estimate_records(path) == 10_501


def test_real_exports_read_as_expected(shared):
    folder = shared / "exports"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        reading = read_reviews(folder / name).reading.to_json()
        assert reading == {key: expected[key] for key in reading}, name


CELLS = st.text(st.sampled_from("ab é\"',;|\t\r\n\\=👍"), max_size=12)


@settings(max_examples=120)
@given(
    st.lists(CELLS, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_cell_survives_any_separator(tmp_path_factory, cells, separator, encoding):
    rows = [[f"0{i}", "a" + cell, "5"] for i, cell in enumerate(cells)]
    content = as_csv([["id", "text", "rating"], *rows], delimiter=separator).encode(encoding)
    path = saved(tmp_path_factory.getbasetemp(), content)
    assert [list(row) for row in read_reviews(path).records.rows()] == rows


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | CELLS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["text", "reviews", "rating", "date", "0", ""]), inner, max_size=3
        )
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(
    st.binary(max_size=40)
    | st.lists(CELLS, max_size=6).map("\n".join)
    | JSON_VALUES.map(json.dumps)
)
def test_any_content_is_read_or_refused_clearly(tmp_path_factory, content):
    try:
        reviews = read_reviews(saved(tmp_path_factory.getbasetemp(), content))
    except CrosstoneError as error:
        assert "reviews.csv" in str(error)
    else:
        assert reviews.records.height == reviews.fields.height == reviews.reading.records > 0
