"""Corrections in a folder, on a rerun, on the next file and in a saved model."""

import json
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest
from correction_aids import BED, DIRT, WIFI, counts, inside, records, theme_of

import crosstone
from crosstone import Correction, CrosstoneError, open_analysis
from crosstone.cli import printing
from crosstone.jobs import analysis as analysis_job
from crosstone.jobs.scorer import Scorer

MOULD, TOAST = "Black mould all round the shower tray.", "the toast took ages."


@pytest.fixture(scope="module")
def corrected(first, names, tmp_path_factory):
    done = first.correct(
        Correction("rename", names["wifi"], "Internet", "complaint"),
        Correction("remove", names["bed"], kind="complaint"),
        Correction("add", "Mould", examples=[MOULD]),
        Correction("tone", quote=TOAST, to="request"),
        Correction("label", record=3, to="positive"),
    )
    done.save(tmp_path_factory.mktemp("corrected"))
    return done


def assert_themes_hold(analysis):
    assert theme_of(analysis, WIFI) == "Internet"
    assert theme_of(analysis, BED) is None
    assert theme_of(analysis, MOULD) == "Mould"


def test_an_analysis_opens_as_it_was_saved_and_can_be_undone(corrected, first):
    again = open_analysis(corrected.folder)
    assert (again.summary, again.page) == (corrected.summary, corrected.page)
    assert again.reviews.equals(corrected.reviews)
    for _ in corrected.corrections:
        again = again.undo()
    assert again.summary == first.summary


def test_saving_updates_the_folder_and_the_corrections_alone_are_enough(folder, names):
    before = sorted(path.name for path in folder.glob("[!.]*"))
    done = open_analysis(folder).correct(
        Correction("rename", names["wifi"], "Wi-Fi ☹", "complaint")
    )
    assert "Wi-Fi ☹" in done.save_corrections().read_text(encoding="utf-8")
    open_analysis(folder).save()
    assert sorted(p.name for p in folder.glob("[!.]*")) == sorted([*before, "corrections.json"])
    assert "Wi-Fi ☹" in pl.read_csv(folder / "aspects.csv")["theme"]
    done.undo().save_corrections()
    assert open_analysis(folder).corrections == []


def test_they_hold_on_a_rerun_that_names_its_themes_anew(corrected, example, tmp_path):
    folder = shutil.copytree(corrected.folder, tmp_path / "again")
    content = json.loads((folder / "corrections.json").read_bytes())
    for entry in content["corrections"][:2]:
        entry["theme"] = f"What it was called then: {entry['action']}"
    (folder / "corrections.json").write_text(json.dumps(content))
    again = crosstone.analyze(example, out=folder)
    assert_themes_hold(again)
    assert counts(again) == (5, 0)
    assert again.reviews["sentiment"][2] == "positive"
    text = again.evidence.reviews["text"][2]
    assert text not in again.to_check["text"]
    assert again.undo().reviews["sentiment"][2] == "negative"
    assert json.loads((folder / "corrections.json").read_bytes()) == content


def test_they_hold_on_the_next_file_unless_undone_there(corrected, february, tmp_path):
    arguments = {"model": corrected.folder / "model", "out": tmp_path}
    later = crosstone.analyze(
        pl.concat([february, corrected.evidence.records.head(45)]), **arguments
    )
    assert_themes_hold(later)
    assert set(later.opinions.filter(quote=TOAST)["kind"]) == {"request"}
    assert later.reviews["note"][february.height + 2] == "checked by you"
    assert later.corrections == corrected.corrections
    later.undo(0).save_corrections()
    assert crosstone.analyze([WIFI], **arguments).corrections == corrected.corrections[1:]


def test_a_label_never_goes_to_another_review_of_the_same_number(corrected, folder):
    labels = [
        corrected.corrections[-1].to_dict(),
        {"action": "label", "record": 1, "to": "neutral"},
    ]
    (folder / "corrections.json").write_text(json.dumps(labels))
    later = crosstone.analyze(["Fine.", "Good.", "Awful."], model=folder / "model")
    assert later.reviews["note"].null_count() == 3
    assert [outcome.from_earlier_file for outcome in later.outcomes] == [True] * 2


def test_corrections_of_an_earlier_files_quotes_are_not_told_as_failures(
    corrected, tmp_path, capsys
):
    later = crosstone.analyze([WIFI, BED], model=corrected.folder / "model", out=tmp_path)
    assert counts(later) == (2, 3)
    printing.analysis(later)
    said = " ".join(capsys.readouterr().out.split())
    assert "3 matched nothing, as expected: they are about an earlier file's reviews." in said
    assert "Mould" not in said


def test_last_times_counts_follow_names(corrected, first, february, names):
    def shares(analysis):
        table = analysis.findings.last_time.shares.filter(kind="complaint").drop_nulls("theme")
        return {row["theme"]: row for row in table.to_dicts()}

    later = crosstone.analyze(february, model=corrected.folder / "model")
    total = first.findings.counted
    renamed = shares(later.correct(Correction("rename", "Internet", "Broadband")))["Broadband"]
    undone = shares(later.undo(0))[names["wifi"]]
    for row in (shares(later)["Internet"], renamed, undone):
        assert row["direction"] is None
        assert row["before"] == pytest.approx(len(records(first, names["wifi"])) / total)
    merged = shares(later.correct(Correction("merge", "Internet", names["dirt"], "complaint")))
    both = records(corrected, "Internet") | records(corrected, names["dirt"])
    assert merged[names["dirt"]]["before"] == pytest.approx(len(both) / total, abs=0.015)
    # Last time counted neither of these, which is no reason to call them new.
    assert names["bed"] not in shares(later.undo(1))
    complaints = later.evidence.opinions.collect().filter(kind="complaint", vague=False)
    stray = complaints.sort("typicality")["quote"][0]
    added = later.correct(Correction("add", "Something else", examples=[stray]))
    assert records(added, "Something else")
    assert "Something else" not in shares(added)


def test_a_model_alone_gives_the_corrected_themes_in_any_batch(corrected, tmp_path, caplog):
    model = shutil.copytree(corrected.folder / "model", tmp_path / "copy")
    texts, scorer = [WIFI, BED, "There was mould in the shower.", ""], Scorer(model, opinions=True)
    assert scorer(texts)["themes"].to_list() == ["Internet", None, "Mould", None]
    assert pl.concat([scorer([text]) for text in texts]).equals(scorer(texts))
    assert theme_of(crosstone.analyze(texts, model=model), WIFI) == "Internet"
    assert "corrections.json" in caplog.text
    whole = crosstone.analyze(texts, model=model, corrections=corrected.folder)
    assert whole.corrections == corrected.corrections


def test_a_model_holds_no_quote_and_no_single_reviews_vector(first, tmp_path):
    quote = "The decor is dated."
    done = first.correct(Correction("add", "Taxidermy", examples=[quote]))
    assert quote in inside(done, "Taxidermy")["quote"]
    assert len(records(done, "Taxidermy")) < 3
    by_name = first.correct(Correction("add", "Taxidermy"))
    np.testing.assert_array_equal(
        *(each.model.attachments["corrections"].arrays["0"] for each in (done, by_name))
    )
    done.model.save(tmp_path)
    assert b"is dated" not in (tmp_path / "model.json").read_bytes()


def test_kept_quotes_are_masked_and_still_match(example_model, tmp_path):
    texts = ["The room was filthy so write to jo@example.com about it.", "Lovely staff."]
    before = crosstone.analyze(texts, model=example_model)
    quote = before.opinions.filter(pl.col("quote").str.contains("@"))["quote"][0]
    before.correct(
        Correction("tone", quote=quote, to="praise"), Correction("label", record=1, to="neutral")
    ).save(tmp_path)
    assert "jo@" not in (tmp_path / "corrections.json").read_text(encoding="utf-8")
    after = crosstone.analyze(texts[::-1], model=tmp_path / "model")
    assert set(after.opinions.filter(quote=quote)["kind"]) == {"praise"}
    assert after.reviews["sentiment"].to_list() == ["positive", "neutral"]


def test_a_large_file_is_corrected_without_kept_vectors(
    corrected, example, example_model, monkeypatch
):
    monkeypatch.setattr(analysis_job, "_CHARS_WITH_VECTORS", 0)
    monkeypatch.setattr("crosstone.insights.corrections.space._ALL_ENCODED", 0)
    done = crosstone.analyze(example, model=example_model, corrections=corrected.corrections)
    assert_themes_hold(done)
    assert len(records(done, "Mould")) > 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_written_by_hand_applies(folder, names, encoding):
    entry = {
        "action": "Rename",
        "theme": names["dirt"].lower(),
        "to": "Saleté",
        "kind": "complaint",
    }
    (folder / "corrections.json").write_text(json.dumps([entry], ensure_ascii=False), encoding)
    assert theme_of(open_analysis(folder), DIRT) == "Saleté"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"action": "remove", "theme": "a"},]', "not valid JSON.*line 1"),
        ('[{"action": "remove", "theme": "a"}, {"action": "remove"}]', "correction 2 is wrong"),
        ('{"format_version": 2, "corrections": []}', "Upgrade"),
        ('{"mine": 1}', "lists no corrections"),
    ],
)
def test_a_faulty_file_stops_the_run_and_stays(folder, first, example, content, message):
    (folder / "corrections.json").write_text(content)
    for job in (
        open_analysis,
        first.correct().save,
        lambda out: crosstone.analyze(example, out=out),
    ):
        with pytest.raises(CrosstoneError, match=message):
            job(folder)
    assert (folder / "corrections.json").read_text() == content


def test_somebody_elses_corrections_are_never_replaced(folder, names):
    mine = open_analysis(folder)
    theirs = open_analysis(folder).correct(Correction("remove", names["bed"], kind="complaint"))
    theirs.save_corrections()
    for save in (mine.save, mine.correct(Correction("tone", quote=WIFI, to="praise")).save):
        with pytest.raises(CrosstoneError, match="this analysis lacks"):
            save()
    assert open_analysis(folder).corrections == theirs.corrections


def test_an_input_in_the_folder_outlasts_a_later_save(folder, example_model):
    before = (folder / "to-check.csv").read_bytes()
    crosstone.analyze(folder / "to-check.csv", model=example_model, out=folder)
    open_analysis(folder).save()
    assert (folder / "to-check.csv").read_bytes() == before


def test_odd_columns_and_a_numbered_state_are_opened(folder, example_model):
    (folder / "state" / ".DS_Store").touch()
    frame = pd.DataFrame({"review": [WIFI, BED], "extra": [object, {}], "tags": [["a"], []]})
    saved = crosstone.analyze(frame, model=example_model, out=folder)
    assert open_analysis(folder).page == saved.page


def test_a_folder_without_an_analysis_says_so(folder, tmp_path):
    with pytest.raises(CrosstoneError, match="does not exist"):
        open_analysis(tmp_path / "nothing")
    (folder / "state" / "reviews-00000.parquet").write_bytes(b"cut")
    with pytest.raises(CrosstoneError, match="damaged"):
        open_analysis(folder)
