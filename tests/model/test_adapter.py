import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

import crosstone
from crosstone import CrosstoneError, SentimentAdapter
from crosstone.encoders.cache import caching
from crosstone.model.skimmer import NGRAMS, Skimmer
from crosstone.model.starter_set import starter_set
from crosstone.training.topics.remarks import remarks

THINGS = ("kettle", "sofa", "phone", "jacket", "lamp", "printer", "tent", "novel", "pizza", "taxi")
GOOD = [f"The {t} is {w}." for t in THINGS for w in ("excellent", "a delight", "really good")]
BAD = [f"The {t} is {w}." for t in THINGS for w in ("terrible", "a waste of money", "awful")]
PROBES = ["I love this wonderful bike.", "A horrible, useless bike."]


@pytest.fixture(scope="module", autouse=True)
def encode_each_text_once(tmp_path_factory):
    """Only for fitting: `uncached` runs the comparisons."""
    with caching(tmp_path_factory.mktemp("cache") / "cache.sqlite"):
        yield


def uncached(function, *arguments):
    with ThreadPoolExecutor(1) as fresh_context:
        return fresh_context.submit(function, *arguments).result()


@pytest.fixture(scope="module")
def reviews(example):
    return pl.read_csv(example)["Review"].drop_nulls().to_list()[:60]


@pytest.fixture(scope="module")
def fitted(reviews):
    return SentimentAdapter().fit(target=reviews)


def test_a_result_is_the_same_alone_in_any_batch_and_after_saving(fitted, reviews, tmp_path):
    together = uncached(fitted.predict_proba, reviews)
    assert {"encoder", "teacher"} <= set(fitted.model_.scores(reviews).stages)
    fitted.save(tmp_path / "model")
    loaded = crosstone.load(tmp_path / "model")
    backwards = uncached(loaded.predict_proba, reviews[::-1])[::-1]
    np.testing.assert_allclose(backwards, together, atol=1e-5)
    with ThreadPoolExecutor(8) as threads:
        alone = list(threads.map(lambda text: loaded.predict_proba([text])[0], reviews))
    np.testing.assert_allclose(alone, together, atol=1e-5)


@settings(max_examples=25)
@given(st.lists(st.none() | st.text(st.characters(max_codepoint=0x7F), max_size=30), max_size=5))
def test_any_text_gets_probabilities_or_a_note(fitted, texts):
    frame = fitted.model_.scores(texts).frame()
    assert frame.height == len(texts)
    assert (frame["sentiment"].is_null() == frame["note"].is_not_null()).all()
    totals = frame.drop_nulls("sentiment").select(pl.sum_horizontal("^p_.*$")).to_series()
    np.testing.assert_allclose(totals, 1, atol=1e-4)


def test_the_seed_fixes_the_model_and_global_state_is_left_alone(fitted, reviews):
    def states():
        legacy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return random.getstate(), legacy

    before = states()
    again = clone(fitted).fit(target=reviews[::-1])
    assert states() == before
    np.testing.assert_array_equal(again.predict_proba(reviews), fitted.predict_proba(reviews))


@pytest.mark.parametrize(
    ("good", "bad"), [(1, 0), (1, -1), ("POS", "Neg"), (5, 1), ("happy", "cross")]
)
def test_predictions_come_back_as_the_labels_were_written(good, bad):
    model = SentimentAdapter().fit(GOOD + BAD, [good] * 30 + [bad] * 30, target=PROBES)
    assert model.classes_.tolist() == sorted([good, bad])
    assert model.predict(PROBES).tolist() == [good, bad]
    assert model.predict_proba(PROBES)[0].argmax() == sorted([good, bad]).index(good)


def test_mixed_spellings_and_stars_become_sentiments():
    model = SentimentAdapter().fit(GOOD + BAD, [5, 4] * 15 + [1, 2] * 15)
    assert model.predict(PROBES).tolist() == ["positive", "negative"]


def test_labels_that_mean_something_else_are_followed():
    model = SentimentAdapter().fit(GOOD + BAD, [0] * 30 + [1] * 30, target=PROBES)
    assert model.predict(PROBES).tolist() == [0, 1]
    assert model.model_.about["starter_set"] is False


def test_labels_named_as_sentiments_are_followed_though_the_texts_contradict_them():
    model = SentimentAdapter().fit(GOOD + BAD, ["negative"] * 30 + ["positive"] * 30)
    assert model.predict(PROBES).tolist() == ["negative", "positive"]
    assert model.model_.about["starter_set"] is False


@pytest.mark.parametrize("codes", [range(5), range(1, 6)])
def test_five_codes_are_five_classes(codes):
    forms = ("Where is my {}?", "The {} is wrong.", "Thanks for the new {}.", "No {} yet.") * 2
    words = ("invoice", "parcel", "password", "sofa", "pizza")
    texts = [f"{form.format(word)} {n}" for word in words for n, form in enumerate(forms)]
    model = SentimentAdapter().fit(texts, np.repeat(codes, len(forms)))
    assert model.predict([f"About my {word}" for word in words]).tolist() == list(codes)


def test_the_default_keeps_its_accuracy(labelled):
    model = SentimentAdapter().fit(target=labelled["text"])
    assert model.score(labelled["text"], labelled["label"]) >= 0.82
    assert not set(labelled["text"]) & set(starter_set().texts)


def test_the_other_reviews_of_a_file_tip_only_unsure_ones(labelled):
    common = labelled.filter(pl.col("label") != "neutral")["text"].to_list()[::3]
    leans = []
    for company in (GOOD, BAD):
        others = [f"{first} {second}" for first in company[:6] for second in company]
        p = SentimentAdapter().fit(target=common + others).predict_proba(common)
        leans.append(np.log(p[:, 2] / p[:, 0]))
    swapped = leans[0] * leans[1] < 0
    is_sure = np.abs(np.mean(leans, axis=0)) > np.log(3)
    assert is_sure.mean() > 0.6
    assert not swapped[is_sure].any()


def test_the_same_rows_keep_their_side_among_praise_and_among_complaints(shared):
    sides = []
    for name in ("praise", "complaint"):
        texts = pl.read_csv(shared / f"faults/running/company_{name}.csv")["Review"]
        sides.append(SentimentAdapter().fit(target=texts).predict(texts[:20]))
    assert (sides[0] != sides[1]).sum() <= 1


def test_checked_rows_that_the_model_got_wrong_are_still_sentiments():
    model = SentimentAdapter().fit(target=GOOD + BAD, target_labels=["neg"] * 20 + [None] * 40)
    assert model.classes_.tolist() == ["negative", "neutral", "positive"]


def test_own_classes_can_come_from_the_target_alone():
    subjects = {"billing": "invoice", "delivery": "parcel", "login": "password"}
    forms = ("Where is my {}?", "The {} is wrong.", "Thanks for the new {}.", "No {} yet.")
    texts = [form.format(word) for word in subjects.values() for form in forms]
    labels = [name for name in subjects for _ in forms]
    model = SentimentAdapter().fit(target=texts, target_labels=labels)
    assert model.predict(["I forgot my password", "The parcel never came"]).tolist() == [
        "login",
        "delivery",
    ]


def test_stars_teach_what_the_words_mean_here_and_senseless_stars_do_no_harm():
    hot = [f"This {t} sauce burned my mouth and made me cry." for t in THINGS]
    texts = [*GOOD, *BAD, *hot, *(text.replace("This", "Their") for text in hot)]
    stars = [5] * 30 + [1] * 30 + [5] * 20
    probe = ["The chilli sauce burned my mouth and made me cry."]
    plain = SentimentAdapter().fit(target=texts)
    assert plain.predict(probe)[0] == "negative"
    assert SentimentAdapter().fit(target=texts, target_stars=stars).predict(probe)[0] == "positive"
    reversed_scale = SentimentAdapter().fit(target=texts, target_stars=[1] * 30 + [5] * 50)
    np.testing.assert_array_equal(reversed_scale.predict_proba(texts), plain.predict_proba(texts))


def test_scikit_learn_tools():
    pipeline = Pipeline([("same", FunctionTransformer()), ("model", SentimentAdapter("fast"))])
    assert cross_val_score(pipeline, GOOD + BAD, [1] * 30 + [0] * 30, cv=2).min() > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"texts": GOOD, "labels": [1] * 30}, "only one class"),
        ({"texts": GOOD, "labels": [1, 0]}, "30 texts but 2"),
        ({"texts": GOOD}, "go together"),
        ({"target": "one string"}, "not one string"),
        ({"target": GOOD, "unlabelled": {"source": BAD}}, "unlabelled"),
        ({"target": GOOD, "target_stars": ["lots"] * 30}, "must be ratings"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(CrosstoneError, match=cause):
        SentimentAdapter().fit(**arguments)


@pytest.mark.parametrize(
    "models",
    [
        {"encoder": "sentence-transformers/all-MiniLM-L6-v2"},
        {"teacher": "distilbert/distilbert-base-uncased-finetuned-sst-2-english"},
    ],
)
def test_other_pretrained_models(models, tmp_path):
    SentimentAdapter(**models).fit(target=PROBES).save(tmp_path)
    loaded = crosstone.load(tmp_path).with_every_stage()
    assert loaded.predict(PROBES).tolist() == ["positive", "negative"]


@pytest.fixture(scope="module")
def many():
    """The shipped student has never seen these."""
    short = [remark.text for remark in remarks() if len(remark.text) < 60][::3][:1400]
    return [*short, *GOOD, *BAD, *(f"{text} Truly." for text in GOOD + BAD), "Ask for Zyxwvutha."]


def test_a_weak_student_never_answers_alone(many, labelled):
    model = SentimentAdapter("fast").fit(target=many)
    assert set(model.model_.scores(labelled["text"]).stages) == {"student", "encoder"}
    assert model.score(labelled["text"], labelled["label"]) > 0.78


def test_a_good_student_answers_alone_and_keeps_no_word(tmp_path):
    texts = [f"{first} {second}" for side in (GOOD, BAD) for first in side for second in side]
    model = SentimentAdapter("fast").fit(target=[*texts, "Ask for Zyxwvutha."]).model_
    model.save(tmp_path)
    scores = crosstone.load(tmp_path).scores(["An excellent bike.", "A waste of money, awful."])
    assert scores.stages.tolist() == ["student"] * 2
    assert scores.frame()["sentiment"].to_list() == ["positive", "negative"]
    stored = b"".join(path.read_bytes().lower() for path in tmp_path.iterdir())
    assert b"zyxwvut" not in stored
    assert b"kettle" not in stored
    # Not even its hash: the rare name adds nothing to the shipped student's features.
    learned = np.setdiff1d(model.english.student.buckets, Skimmer(0).student.buckets)
    assert len(learned)
    assert not np.isin(NGRAMS(["Ask for Zyxwvutha."])[0], learned).any()


def test_the_cascade_uses_every_stage_and_agrees_with_the_full_model(many, reviews, tmp_path):
    model = SentimentAdapter().fit(target=many).model_
    texts = many[-150:] + reviews
    scores, full = model.scores(texts), model.with_every_stage().scores(texts)
    assert set(scores.stages) == {"student", "encoder", "teacher"}
    assert set(full.stages) == {"teacher"}
    assert (scores.frame()["sentiment"] == full.frame()["sentiment"]).mean() > 0.93
    assert model.scores(["It is really good. " * 400]).stages[0] != "student"
    model.save(tmp_path)
    loaded = crosstone.load(tmp_path)
    alone = [loaded.predict_proba([text])[0] for text in texts[::10]]
    np.testing.assert_allclose(alone, scores.probabilities[::10], atol=1e-5)
