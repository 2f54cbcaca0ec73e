"""A table in parts behaves as one frame does, in memory and on disk."""

import datetime
import decimal
import gc
import os
import stat
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from crosstone import CrosstoneError
from crosstone.files.spool import Spool
from crosstone.parts import Parts
from crosstone.reviews import read, read_in_parts, read_reviews

TABLE = pl.DataFrame(
    {
        "n": range(12),
        "^t.*$": [f"a text that is longer than a view, {n}" if n % 3 else None for n in range(12)],
        "*": [datetime.date(2024, 1, n + 1) for n in range(12)],
        "kind": pl.Series(["b", "a"] * 6, dtype=pl.Categorical),
        "price": [decimal.Decimal("1.50")] * 12,
        "nothing": [None] * 12,
    }
)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSTONE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@settings(max_examples=15)
@given(st.integers(1, 12), st.sampled_from([0, 500, 1e9]), st.lists(st.integers(0, 11)))
def test_parts_give_what_the_whole_frame_gives(size, room, rows):
    parts = Parts.of(TABLE.iter_slices(size), Spool(room))
    assert parts.collect().equals(TABLE)
    assert parts.collect().schema == TABLE.schema
    assert parts.gather(rows).rows() == [TABLE.row(row) for row in rows]
    assert parts.head(5).rows() == TABLE.rows()[:5]
    assert parts.filter(pl.col("n").is_in(rows))["n"].to_list() == sorted(set(rows))
    assert parts["^t.*$"].equals(TABLE.to_series(1))
    more = pl.DataFrame({"n": TABLE["n"] / 2, "new": TABLE["n"]})
    wider = parts.beside(more.iter_slices(5), Spool(room)).select("new", "kind", "n")
    assert_frame_equal(wider.collect(), TABLE.select(more["new"], "kind", more["n"]))


def test_tables_with_other_columns_join_end_to_end():
    frames = [pl.DataFrame({"a": [1], "b": ["x"]}), pl.DataFrame({"a": ["two"], "c": [0.5]})]
    joined = Parts.concat(Parts.of([frame], Spool(0)) for frame in frames)
    assert_frame_equal(joined.collect(), pl.concat(frames, how="diagonal_relaxed"))


@pytest.mark.skipif(sys.platform != "linux", reason="It looks at the process's open files.")
def test_the_file_is_private_has_no_name_and_goes_with_its_table(cache):
    def open_files():
        links = (entry.path for entry in os.scandir("/proc/self/fd"))
        return [link for link in links if str(cache) in os.path.realpath(link)]

    assert Parts.of([TABLE]).height == 12
    assert not cache.exists()
    parts = Parts.of([TABLE], Spool(0))
    [file] = open_files()
    assert stat.S_IMODE(os.stat(file).st_mode) == 0o600  # noqa: PTH116
    assert list((cache / "scratch").iterdir()) == []
    del parts
    gc.collect()
    assert open_files() == []


def test_a_full_disk_is_named_as_the_cause(example, cache):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(CrosstoneError, match=r"^Can't write .*scratch: .* free some space"):
            read_in_parts(example, None, Spool(0))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_file_is_read_alike_in_parts_on_disk(example, monkeypatch):
    whole = read_reviews(example)
    monkeypatch.setattr(read, "BLOCK_ROWS", 50)
    reading, records, fields = read_in_parts(example, None, Spool(0))
    assert len(fields.bounds()) > 3
    assert reading == whole.reading
    assert_frame_equal(records.collect(), whole.records)
    assert_frame_equal(fields.collect(), whole.fields)
