"""Corrections from the terminal, and from edited copies of aspects.csv and aspects.toml."""

import json
import re

import polars as pl
import pytest
from correction_aids import BED, DIRT, WIFI, records, theme_of
from typer.testing import CliRunner

import crosstone
from crosstone import Correction, CrosstoneError, open_analysis
from crosstone.cli.commands import app
from crosstone.insights.aspects import fit_aspects


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def edit(folder, *changes, separator=","):
    """Each change is a column, which of its cells to change, and their new value."""
    table = pl.read_csv(folder / "aspects.csv", infer_schema=False)
    for column, chosen, value in changes:
        cells = pl.when(chosen).then(pl.lit(value, pl.String)).otherwise(column)
        table = table.with_columns(cells.alias(column))
    table.reverse().write_csv(folder / "aspects.csv", separator=separator)
    return folder / "aspects.csv"


def test_the_command_corrects_lists_and_undoes(folder, names):
    command("correct", folder, "rename", names["wifi"], "Internet", "--kind", "complaint")
    command("correct", folder, "move", DIRT)
    said = command("correct", folder, "label", 3, "Positive")
    assert re.search(r'1\. rename ".*" to "Internet": \d+ opinions', said)
    assert "3 corrections applied." in said
    assert "Internet" in (folder / "report.html").read_text(encoding="utf-8")
    assert pl.read_csv(folder / "reviews.csv")["sentiment"][2] == "positive"
    command("correct", folder, "undo", 1)
    assert "Internet" not in pl.read_csv(folder / "aspects.csv")["theme"]
    assert json.loads((folder / "summary.json").read_bytes())["corrections"]["applied"] == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["remove", "Unicorns"], 'no theme "Unicorns". Nothing was changed'),
        (["rename", "Bad", "wifi", "Internet"], "quotation marks"),
        (["delete", "a"], "no action"),
        (["undo", "0"], "from 1"),
        (["apply", "absent.json"], "absent.json"),
    ],
)
def test_a_mistyped_command_changes_nothing(folder, words, message, caplog):
    with pytest.raises(CrosstoneError, match=message):
        command("correct", folder, *words)
    assert not (folder / "corrections.json").exists()
    assert not caplog.text


def test_analyze_names_what_matched_nothing(example_model, tmp_path, names):
    (tmp_path / "in.csv").write_text(f"review\n{WIFI}\n{BED}\n")
    entries = [
        {"action": "remove", "theme": name, "kind": "complaint"}
        for name in (names["bed"], "Unicorns")
    ]
    (tmp_path / "mine.json").write_text(json.dumps(entries))
    options = (
        "--model",
        example_model,
        "--corrections",
        tmp_path / "mine.json",
        "--out",
        tmp_path / "out",
    )
    for _ in range(2):
        said = command("analyze", tmp_path / "in.csv", *options)
        assert "1 correction applied, and 1 matched nothing." in said
        assert '2. remove "Unicorns": there is no theme "Unicorns"' in said


@pytest.mark.parametrize("separator", [",", ";"])
def test_edited_cells_of_aspects_csv_are_corrections(folder, first, names, separator):
    quote, theme, toast = pl.col("quote"), pl.col("theme"), "the toast took ages."
    path = edit(
        folder,
        ("theme", (theme == names["wifi"]) & (pl.col("kind") == "complaint"), "Internet"),
        ("theme", (quote == BED) & theme.is_not_null(), "Comfort"),
        ("theme", quote == DIRT, None),
        ("kind", quote == toast, "Request"),
        ("sentiment", quote == "The decor is dated.", "positive"),
        separator=separator,
    )
    command("correct", folder, "apply", path)
    done = open_analysis(folder)
    assert records(done, "Internet") == records(first, names["wifi"])
    assert (theme_of(done, BED), theme_of(done, DIRT)) == ("Comfort", None)
    kinds = dict(done.opinions.select("quote", "kind").rows())
    assert (kinds[toast], kinds["The decor is dated."]) == ("request", "praise")
    # Passed again, the file neither repeats itself nor reverts what was done since.
    later = done.correct(Correction("rename", names["dirt"], "Dirt", "complaint"))
    later.save_corrections()
    again = crosstone.analyze([WIFI], model=folder / "model", corrections=path)
    assert again.corrections == later.corrections


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("aspect", pl.col("quote") == WIFI, "pets"), "changed `aspect`"),
        (("kind", pl.col("quote") == WIFI, "moan"), r"row \d+ has the kind 'moan'"),
        (("quote", pl.lit(True), "Other words"), "not those of the analysis"),
    ],
)
def test_edits_that_can_not_be_applied_are_refused(folder, change, message):
    with pytest.raises(CrosstoneError, match=message):
        command("correct", folder, "apply", edit(folder, change))


@pytest.mark.parametrize("option", ["labels", "aspects"])
def test_aspects_csv_under_another_option_is_refused(folder, example_model, option):
    with pytest.raises(CrosstoneError, match="--corrections"):
        crosstone.analyze([WIFI], model=example_model, **{option: folder / "aspects.csv"})


def test_an_aspect_deleted_from_its_file_stays_away(first, folder):
    name = first.aspects["aspect"][0]
    assert name in first.aspect_model.discovered
    path = folder / "aspects.toml"
    path.write_text(re.sub(rf'(?ms)^\["{name}"\].*?\n\n', "", path.read_text() + "\n"))
    model = fit_aspects(first.evidence.reviews.collect(), path, effort="fast")
    assert name not in [*model.names, *model.discovered]
    type(model).from_stored(model.to_stored()).write_file(path)
    assert name not in fit_aspects(first.evidence.reviews.collect(), path, effort="fast").names
