"""Input past a limit is refused, in a process that could not hold it."""

import gzip
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

READ_UNDER_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))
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


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "Good"])
        sheet.write("XFD1048576", "x")


def repeated_value(path):
    texts = pa.DictionaryArray.from_arrays([0] * 5_000, ["ab " * 1_000_000])
    pq.write_table(pa.table({"text": texts}), path, store_schema=False, write_statistics=False)


def huge(path):
    with path.open("wb") as file:
        file.truncate(4_100_000_000)


TOO_MUCH = {
    "bomb.csv.gz": (gzip_bomb, "unpacks to more than 200 times"),
    "bomb.xlsx": (zip_bomb, "unpacks to more than 200 times"),
    "far.xlsx": (far_cell, "limit of 50,000,000 cells"),
    "repeated.parquet": (repeated_value, "limit of 4,000 MB"),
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


def test_reading_a_plain_file_imports_nothing_slow(tmp_path):
    (tmp_path / "a.csv").write_text("text,rating,date\nGood,5,5 March 2024\n")
    script = (
        "import sys; from crosstone.reviews import read_reviews; read_reviews('a.csv');"
        "print({'pandas', 'pyarrow', 'dateparser', 'fastexcel', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"
