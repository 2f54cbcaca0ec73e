"""Input past a limit is refused, in a process that could not hold it."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from crosstone.reviews import read_reviews

READ_UNDER_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000, 1_000_000_000))
from crosstone.errors import CrosstoneError
from crosstone.reviews import read_reviews
for path in sys.argv[1:]:
    try:
        print(read_reviews(path).reading.records)
    except CrosstoneError as error:
        print(error)
"""


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"text\n" + b"a\n" * 5_000_000) * 300)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 210_000_000)


def far_cell(path, cell="XFD1048576"):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "Good"])
        sheet.write(cell, "x")


def repeated_value(path):
    texts = pa.DictionaryArray.from_arrays([0] * 5_000, ["ab " * 1_000_000])
    pq.write_table(pa.table({"text": texts}), path, store_schema=False, write_statistics=False)


def gzipped(content):
    return lambda path: path.write_bytes(gzip.compress(content(), 6))


def shared_text(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column("A1", ["text", *["ab " * 10_000] * 20_000])


def ods_row(text, *, rows=1, columns=1):
    content = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}"{content if text else "/>"}'
        "</table:table-row>"
    )


def ods(*rows):
    def write(path):
        table = "".join([ods_row("text"), ods_row("Good stay"), *rows])
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<table:table table:name="S">{table}</table:table>')

    return write


def sparse_records(path, count=100_000):
    records = ({"text": "Good", f"k{row % 1_500}": "x"} for row in range(count))
    path.write_text("\n".join(map(json.dumps, records)))


def repeated_parent(path):
    place = {"about": "word " * 200_000, "reviews": [{"text": "Good"}] * 50_000}
    path.write_text(json.dumps([place]))


def sparse_objects():
    full = json.dumps({f"k{i}": 1 for i in range(200)})
    lines = [{"text": "Good", "a": full, "b": full, "c": full}] * 200 + [{"text": "Good"}] * 40_000
    return "\n".join(map(json.dumps, lines)).encode()


def long_map():
    zeros = pa.repeat(0, 3_000_000)
    return pa.MapArray.from_arrays([0, len(zeros)], zeros, zeros)


def parquet(columns):
    return lambda path: pq.write_table(pa.table(columns()), path, store_schema=False)


def huge(path):
    with path.open("wb") as file:
        file.truncate(4_100_000_000)


TOO_MUCH = {
    "bomb.csv.gz": (gzip_bomb, "unpacks to more than 200 times"),
    "bomb.xlsx": (zip_bomb, "unpacks to more than 200 times"),
    "far.xlsx": (far_cell, "limit of 50,000,000 cells"),
    "repeated.parquet": (repeated_value, "limit of 4,000 MB"),
    "stray.xlsx": (lambda path: far_cell(path, "AT1048576"), "1,048,576 rows and 46 columns"),
    "shared.xlsx": (shared_text, "200 times"),
    "far.ods": (ods(ods_row("", rows=10**6), ods_row("x", columns=40)), "1 in 20 cells"),
    "repeated.ods": (ods(ods_row("x", rows=10**6, columns=40)), "more values"),
    "long.ods": (ods(ods_row("ab " * 9_000, rows=100_000)), "200 times"),
    "spaces.ods": (ods(ods_row('a<text:s text:c="2000000000"/>')), "200 times"),
    "tiny.json.gz": (gzipped(lambda: b"[" + b"{}," * 15_000_000 + b"{}]"), "more values"),
    "long.json.gz": (gzipped(lambda: '["😀'.encode() + b"ab " * 30_000_000 + b'"]'), "200 times"),
    "tiny.jsonl.gz": (gzipped(lambda: b"{}\n" * 20_000_000), "more cells"),
    "lists.jsonl.gz": (gzipped(lambda: (b"[" + b"[]," * 6_000 + b"[]]\n") * 3_000), "more values"),
    "sparse.jsonl": (sparse_records, "more cells"),
    "parent.json": (repeated_parent, "200 times"),
    "tiny.csv.gz": (gzipped(lambda: b"text\n" + b"a\n" * 20_000_000), "more cells"),
    "short.csv": (
        lambda path: path.write_text("text,rating" + ",note" * 1_900 + "\nGood,5" * 100_000),
        "more cells",
    ),
    "objects.jsonl.gz": (gzipped(sparse_objects), "more cells"),
    "map.parquet": (parquet(lambda: {"text": ["Good"], "x": long_map()}), "more values"),
    "nulls.parquet": (parquet(lambda: {"text": pa.nulls(10_000_000, pa.string())}), "more cells"),
    "list.parquet": (parquet(lambda: {"text": ["Good"], "x": [[0] * 3_000_000]}), "more values"),
    "huge.csv": (huge, "limit of 4,000 MB"),
    "line.csv": (lambda path: path.write_text("text\n" + "ab " * 3_000_000), "limit of 8 MB"),
    "open.csv": (
        lambda path: path.write_text('id,text\n1,"' + "a,b\n" * 2_100_000),
        "limit of 8 MB",
    ),
    "wide.csv": (
        lambda path: path.write_text("text," * 500_000 + "\nGood"),
        "limit of 2,000 columns",
    ),
    "deep.json": (lambda path: path.write_text("[" * 100_000), "limit of 32 levels"),
    "deep.jsonl": (
        lambda path: path.write_text(('{"a":' * 40 + "1" + "}" * 40 + "\n") * 2),
        "32 levels",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_each_limit_is_enforced_under_a_memory_cap(tmp_path):
    for name, (write, _) in TOO_MUCH.items():
        write(tmp_path / name)
    command = [sys.executable, "-c", READ_UNDER_CAP, *TOO_MUCH]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for (name, (_, limit)), message in zip(TOO_MUCH.items(), done.stdout.splitlines(), strict=True):
        assert name in message
        assert limit in message


@pytest.mark.parametrize(
    ("name", "write", "records"),
    [
        ("styled.ods", ods(ods_row("", rows=1_048_000, columns=1_024)), 1),
        ("stray.xlsx", lambda path: far_cell(path, "C90000"), 2),
        ("sparse.jsonl", lambda path: sparse_records(path, 1_200), 1_200),
        ("nested.parquet", parquet(lambda: {"review": [{"text": "Good", "tags": ["a"]}] * 9}), 9),
    ],
)
def test_ordinary_emptiness_and_repetition_are_read(name, write, records, tmp_path):
    write(tmp_path / name)
    assert read_reviews(tmp_path / name).reading.records == records


def test_a_cell_of_millions_of_characters_keeps_its_row_with_a_note():
    fields = read_reviews(["Good", "😀 ab " * 300_000]).fields
    assert fields["note"].to_list() == [None, "longer than the limit of 100,000 characters"]


def test_reading_a_plain_file_imports_nothing_slow(tmp_path):
    (tmp_path / "a.csv").write_text("text,rating,date\nGood,5,5 March 2024\n")
    script = (
        "import sys; from crosstone.reviews import read_reviews; read_reviews('a.csv');"
        "print({'pandas', 'pyarrow', 'dateparser', 'fastexcel', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"
