import json
import shutil

import pandas as pd
import polars as pl
import pytest

import crosstone
from crosstone import CrosstoneError
from crosstone.encoders.cache import caching

OURS = "sentiment confidence p_positive p_neutral p_negative mixed aspects language note themes"


@pytest.fixture(scope="module", autouse=True)
def encode_each_text_once(tmp_path_factory):
    with caching(tmp_path_factory.mktemp("cache") / "cache.sqlite"):
        yield


@pytest.fixture
def small(example, tmp_path):
    path = tmp_path / "small.csv"
    pl.read_csv(example, infer_schema=False).head(30).drop("Rating").write_csv(path)
    return path


def read(path):
    return pl.read_csv(path, infer_schema=False)


def test_the_example_gives_every_output(example_analysis, example):
    folder, given = example_analysis.folder, read(example)
    assert {path.name for path in folder.glob("[!.]*")} == {
        *("reviews.csv", "aspects.csv", "aspects.toml", "to-check.csv"),
        *("summary.json", "report.html", "reviews.xlsx", "model", "state"),
    }
    reviews = read(folder / "reviews.csv")
    assert reviews.columns == given.columns + OURS.split()
    assert reviews["Review ID"].to_list() == given["Review ID"].to_list()
    assert reviews.filter(pl.col("sentiment").is_null())["note"].to_list() == ["no text"] * 3
    for stars, label in (("5", "positive"), ("1", "negative")):
        assert (reviews.filter(Rating=stars)["sentiment"] == label).mean() > 0.85
    assert 10 < (reviews["mixed"] == "true").sum() < 150
    opinions = read(folder / "aspects.csv")
    assert opinions.columns == [
        *("record", "aspect", "sentiment", "confidence", "quote"),
        *("target", "kind", "theme", "question"),
    ]
    summary = json.loads((folder / "summary.json").read_bytes())
    assert summary["reading"]["group"] == "Hotel"
    assert sum(summary["shares"].values()) == pytest.approx(1, abs=1e-3)
    expected = summary["expected_accuracy"]
    assert expected["baseline"] < expected["low"] < expected["polarity"] < expected["high"]
    assert expected["basis"] == "stars"
    assert 30 < summary["stars"]["rows"] < 80
    assert "<iframe" in example_analysis._repr_html_()


def test_the_saved_model_repeats_the_analysis_whatever_the_stars(example_analysis, example):
    upside_down = read(example).with_columns(Rating=6 - pl.col("Rating").cast(int))
    again = crosstone.analyze(upside_down, model=example_analysis.folder / "model")
    columns = ["p_positive", "aspects", "mixed", "themes"]
    assert again.reviews.select(columns).equals(example_analysis.reviews.select(columns))
    assert "its scale is turned round" in " ".join(again.evidence.readings[0].notes)
    assert again.summary["stars"]["agreement"] > 0.85


def test_the_labelling_loop_keeps_and_uses_the_answers(small, tmp_path):
    out = tmp_path / "out"
    first = crosstone.analyze(small, out=out)
    assert set(first.to_check["reason"]) == {"unsure", "random"}
    filled = first.to_check.with_columns(label=pl.col("predicted").str.to_uppercase())
    row = filled.filter(reason="unsure", predicted="positive")["record"][0]
    filled = filled.with_columns(label=pl.when(record=row).then(pl.lit("neg")).otherwise("label"))
    filled.write_csv(out / "to-check.csv", separator=";")
    answers = (out / "to-check.csv").read_bytes()

    second = crosstone.analyze(small, out=out, labels=out / "to-check.csv")
    assert second.summary["expected_accuracy"]["basis"] == "checked rows"
    assert second.reviews.select("sentiment", "note").row(row - 1) == ("negative", "checked by you")
    assert second.paths["to-check.csv"].name == "to-check-2.csv"
    first.save(out)
    assert (out / "to-check.csv").read_bytes() == answers


def test_a_mistyped_answer_or_file_name_is_named(small):
    answers = pl.DataFrame(
        {"text": ["Fine", "Bad"], "predicted": "positive", "label": ["pos", "ngative"]}
    )
    with pytest.raises(CrosstoneError, match="ngative"):
        crosstone.analyze(small, labels=answers)
    with pytest.raises(CrosstoneError, match=r"absent\.csv"):
        crosstone.analyze(["absent.csv", "gone.csv"])


def test_sources_are_compared_one_held_out_at_a_time(small, labelled):
    sources = labelled.filter(pl.col("label") != "neutral").partition_by("trade")
    about = crosstone.analyze(small, sources=sources).summary["model"]
    assert [line["source"] for line in about["sources"]] == ["frame (1)", "frame (2)", "frame (3)"]
    assert all(line["adapted"] >= 0.8 and abs(line["gain"]) < 0.07 for line in about["sources"])
    # Of these 90 rows, one is about a point.
    assert -0.05 < about["adaptation_gain"] < 0.1


@pytest.mark.parametrize("option", ["sources", "labels"])
def test_codes_that_mean_spam_stay_codes(option):
    ham = [f"{a} {b}" for a in ("See you", "Ring me", "I'm leaving") for b in ("at six", "later")]
    ham += ["Lovely stay, thanks.", "Is the gate locked?", "Dinner was great", "Mum says hello"]
    prizes = ("cruise", "phone", "voucher", "holiday", "laptop")
    spam = [
        f"{a} a FREE {p}! Text WIN now"
        for a in ("Congratulations, you won", "Claim")
        for p in prizes
    ]
    rows = pl.DataFrame({"text": ham + spam, "label": [0] * 10 + [1] * 10})
    result = crosstone.analyze(["Claim a FREE car! Text WIN", "Ring me tonight"], **{option: rows})
    assert result.reviews["sentiment"].to_list() == ["1", "0"]
    assert set(result.summary["shares"]) == {"0", "1"}


def test_codes_that_mean_sentiment_become_sentiments(small, labelled):
    polar = labelled.filter(pl.col("label") != "neutral")
    source = polar.select("text", label=(pl.col("label") == "positive").cast(int))
    shares = crosstone.analyze(small, sources=source).summary["shares"]
    assert set(shares) == {"positive", "neutral", "negative"}


def test_a_saved_model_is_tested_only_on_stars_that_it_never_saw(example_analysis, example):
    again = crosstone.analyze(example, model=example_analysis.folder / "model")
    assert again.summary["stars"] == example_analysis.summary["stars"]


@pytest.mark.parametrize(
    "texts",
    [
        [
            f"{ask} the {x}?"
            for ask in ("Where is", "When do you open")
            for x in ("spa", "gym", "bar")
        ],
        [f"{n} {street} Road, Leeds" for n in range(1, 30) for street in ("Mill", "Pleasant")],
    ],
)
def test_a_file_with_no_opinions_gets_no_accuracy(texts):
    result = crosstone.analyze(pl.DataFrame({"review": texts}))
    assert result.summary["expected_accuracy"]["polarity"] is None
    assert "No opinions were found" in result.page


def test_results_join_a_pandas_frame_on_its_own_index(example_analysis):
    texts = ["Dreadful, rude staff.", None, "A lovely stay."]
    frame = pd.DataFrame({"review": texts}, index=pd.Index([2, 7, 0], name="ticket"))
    model = example_analysis.model
    for table in (
        crosstone.analyze(frame, model=model).reviews,
        model.scores(frame.review).frame(),
    ):
        for ours in (
            table.to_pandas()[["sentiment"]],
            table.select("sentiment").to_pandas(),
            table[["sentiment", "confidence"]].to_pandas(),
            table["sentiment"].to_pandas(),
            table.sort("sentiment").drop_nulls("sentiment")["sentiment"].to_pandas(),
        ):
            joined = frame.join(ours)["sentiment"]
            assert joined.dropna().to_dict() == {2: "negative", 0: "positive"}
        assert table.filter(sentiment="positive").to_pandas().index.tolist() == [0]


def test_own_classes_name_the_columns(small):
    texts = [f"The {w} was {v}." for w in ("breakfast", "bed") for v in ("fine", "cold", "big")]
    source = pl.DataFrame({"text": texts, "label": ["food"] * 3 + ["sleep"] * 3})
    result = crosstone.analyze(small, sources=source, out=small.with_name("out"))
    assert {"p_food", "p_sleep"} <= set(result.reviews.columns)
    assert set(result.summary["shares"]) == {"food", "sleep"}


def test_several_files_become_groups_and_keep_their_columns(small, example_model):
    other = pd.DataFrame({"comment": ["Dreadful, rude staff.", None], "sentiment": ["a", "b"]})
    result = crosstone.analyze([small, other], model=example_model)
    assert result.summary["reading"]["records"] == 32
    assert result.reviews.select("file", "input_sentiment", "sentiment").rows()[-2:] == [
        ("frame", "a", "negative"),
        ("frame", "b", None),
    ]


@pytest.mark.parametrize("texts", [["Lovely place!"], ["Lovely place!", "Dirty and loud."]])
def test_one_or_two_reviews(texts, tmp_path):
    result = crosstone.analyze(texts, out=tmp_path)
    assert result.reviews["sentiment"].to_list() == ["positive", "negative"][: len(texts)]
    low, high = result.summary["share_intervals"]["positive"]
    assert high - low > 0.5


def test_no_input_and_no_stranger_is_overwritten(small, example_model, tmp_path):
    mine = shutil.copy(small, tmp_path / "reviews.csv")
    (tmp_path / "summary.json").write_text("{}")
    paths = crosstone.analyze(mine, model=example_model, out=tmp_path).paths
    assert paths["reviews.csv"] == tmp_path / "reviews-2.csv"
    assert paths["summary.json"] == tmp_path / "summary-2.json"
    assert mine.read_bytes() == small.read_bytes()
    assert (tmp_path / "summary.json").read_text() == "{}"


def test_an_aspect_that_no_review_mentions_is_named(example_analysis):
    result = crosstone.analyze(["Lovely staff."], model=example_analysis.model)
    assert "noise" in result.summary["unmentioned"]


@pytest.mark.parametrize(
    "who",
    [
        {"Guest": "Zelda Quorn", "Email": "z@example.org"},
        {"First name": "Zelda", "Last name": "Quorn"},
        {"Author": "Zelda Quorn", "user_id": "u-20031177"},
    ],
)
def test_a_writers_name_stays_out_of_the_forwarded_files(who, example_analysis):
    frame = pl.DataFrame([who | {"Review": "I, Zelda Quorn, found the staff very rude."}])
    page = crosstone.analyze(frame, model=example_analysis.model).page
    assert "[name removed]" in page
    assert "Quorn" not in page
