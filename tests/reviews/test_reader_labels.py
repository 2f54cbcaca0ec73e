"""Labels as people have them, labelled files, and our own files written and read back."""

import csv

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.errors import CrosstoneError
from crosstone.reviews import (
    Overrides,
    canonical_labels,
    csv_bytes,
    join_columns,
    read_labelled,
    read_reviews,
    write_table,
)

NEG, NEU, POS = "negative", "neutral", "positive"


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["pos", "NEG", " Neutral ", "Mixed", "négatif"], [POS, NEG, NEU, "mixed", NEG]),
        (np.array([0, 1]), [NEG, POS]),
        ([1.0, float("nan"), -1.0, None, ""], [POS, None, NEG, None, None]),
        ([-1, 0, 1], [NEG, NEU, POS]),
        ([True, False], [POS, NEG]),
        (["1", "positive", "0"], [POS, POS, NEG]),
        ([1, 2, 3, 4, 5], [NEG, NEG, NEU, POS, POS]),
        ([4, 5, 6, 7, 10], [NEG, NEU, NEU, POS, POS]),
        (["2/5", "1 star"], [NEG, NEG]),
        ([0, 4], [NEG, POS]),
        ([0, 2, 4], [NEG, NEU, POS]),
        ([0, 3, 5, 10], [NEG, NEG, NEU, POS]),
        ([0, 1, 2, 3, 4], ["0", "1", "2", "3", "4"]),
        ([0, 2, 3, 5], ["0", "2", "3", "5"]),
        (["Bug", "bug", "Bug", "idea"], ["Bug", "Bug", "Bug", "idea"]),
        (["POSITIVE", "spam"], [POS, "spam"]),
        (["good", "bad", "none"], ["good", "bad", "none"]),
        ([0, 1, 2.0, 2], ["0", "1", "2", "2"]),
    ],
)
def test_canonical_labels(values, labels):
    assert canonical_labels(values) == labels
    assert canonical_labels(labels) == labels


def test_a_label_column_comes_before_stars_and_empty_rows_are_dropped():
    frame = pl.DataFrame(
        {
            "text": ["Good", "Bad", "Odd", ""],
            "Sentiment": ["POS", "neg", None, "pos"],
            "stars": [1, 5, 3, 5],
            "aspect": ["food", None, "food", "food"],
            "expression": ["explicit", "implicit", None, None],
        }
    )
    labelled = read_labelled(frame)
    assert (labelled.texts, labelled.labels) == (["Good", "Bad"], [POS, NEG])
    assert (labelled.aspects, labelled.implicit) == (["food", None], [False, True])
    assert (labelled.from_stars, labelled.records.height) == (False, 2)
    starred = read_labelled(frame, Overrides(rating="stars"))
    assert (starred.from_stars, starred.labels) == (True, [NEG, POS, NEU])
    assert read_labelled(frame.drop("Sentiment")).labels == starred.labels
    assert read_reviews(frame).reading.label == "Sentiment"


def test_a_file_without_labels_says_so():
    scored = pl.DataFrame(
        {"text": ["Good"], "sentiment": [POS], "confidence": [0.9], "p_positive": [0.9]}
    )
    with pytest.raises(CrosstoneError, match=r"no label or rating column.*--label"):
        read_labelled(scored)


def to_check(labels):
    return pl.DataFrame(
        {
            "record": [4, 9, 12],
            "text": ["=Good", "-Meh", "Bad"],
            "predicted": [NEG, NEG, NEG],
            "confidence": [0.5, 0.6, 0.7],
            "reason": ["The model is least sure of this one"] * 3,
            "label": pl.Series(labels, dtype=pl.String),
        }
    )


@pytest.mark.parametrize("name", ["to-check.csv", "reviews.xlsx"])
def test_rows_to_check_come_back_with_the_users_labels_only(name, tmp_path):
    def save(frame):
        if name.endswith(".csv"):
            return write_table(frame, tmp_path / name)
        with xlsxwriter.Workbook(tmp_path / name, {"strings_to_formulas": False}) as book:
            pl.DataFrame({"text": ["Fine"] * 9, "rating": [5] * 9}).write_excel(book, "Reviews")
            return frame.write_excel(book, "To check")

    save(to_check(["Positive", None, "neg"]))
    labelled = read_labelled(tmp_path / name)
    assert (labelled.texts, labelled.labels) == (["=Good", "Bad"], [POS, NEG])
    assert labelled.records["record"].to_list() == ["4", "12"]
    save(to_check([None] * 3))
    with pytest.raises(CrosstoneError, match='"label" column is empty'):
        read_labelled(tmp_path / name)


def test_formulas_stay_text_and_numbers_stay_numbers():
    cells = ["=1+1", "+x", "-x", "@x", "\tx", " =x", "-3", "-0,5", "it's"]
    content = csv_bytes(pl.DataFrame({"=head": cells, "n": [-1.5] * 9}), header=True)
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(content.decode("utf-8-sig").splitlines()))
    assert [row[0] for row in rows] == ["'=head", *("'" + cell for cell in cells[:6]), *cells[6:]]
    assert rows[1][1] == "-1.5"


@settings(max_examples=80)
@given(
    st.lists(st.text("a1'=+-@\t\r\n\",é ", min_size=1, max_size=6), min_size=1, max_size=4),
    st.sampled_from([".csv", ".jsonl", ".parquet"]),
)
def test_our_own_files_read_back_the_same(tmp_path_factory, cells, suffix):
    frame = pl.DataFrame({"id": "007", "text": "Fine", "=other": cells})
    path = tmp_path_factory.getbasetemp() / f"[own]{suffix}"
    write_table(frame, path)
    assert read_reviews(path).records.equals(frame)


def test_chunks_append_to_the_whole_file():
    frame = to_check([POS, None, NEG])
    parts = csv_bytes(frame[:1], header=True) + csv_bytes(frame[1:], header=False)
    assert parts == csv_bytes(frame, header=True)


def test_no_input_column_is_lost_to_one_of_ours():
    records = pl.DataFrame({"Note": [1], "input_note": [2], "text": [3]})
    joined = join_columns(records, pl.DataFrame({"note": [4]}))
    assert joined.to_dicts() == [{"input_input_Note": 1, "input_note": 2, "text": 3, "note": 4}]


def test_an_unknown_output_format_is_refused(tmp_path):
    with pytest.raises(CrosstoneError, match=r"\.csv, \.jsonl, \.parquet"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "out.pdf")
