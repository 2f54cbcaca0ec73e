import numpy as np
import polars as pl
import pytest

from crosstone.insights.audit import Audit, audit
from crosstone.insights.metrics import measure
from crosstone.insights.trust import assess
from crosstone.reviews import SENTIMENTS


def scored(seed, rows=2000, known=0, flipped=0.0, column="held_out_label", signs=None):
    """A calibrated model's answers, with labels of which a share is then flipped."""
    random = np.random.default_rng(seed)
    positive = random.beta(0.15, 0.08, rows)
    truth = (random.random(rows) < positive) ^ (random.random(rows) < flipped)
    labels = [("negative", "positive")[int(t)] if i < known else None for i, t in enumerate(truth)]
    nothing = pl.lit(None, pl.String)
    frame = pl.DataFrame({"p_positive": positive, "p_neutral": 0.0, "p_negative": 1 - positive})
    frame = frame.with_columns(held_out_label=nothing, held_out_stars=nothing)
    frame = frame.with_columns(pl.Series(column, labels, pl.String))
    return assess(frame, SENTIMENTS, None, signs), np.mean((positive > 0.5) == truth), truth.mean()


@pytest.mark.parametrize("rows", [100, 2000])
def test_intervals_cover_a_calibrated_model(rows):
    runs = [scored(seed, rows) for seed in range(40)]
    accuracy = [(t["expected_accuracy"], truth) for t, truth, _ in runs]
    assert np.mean([e["low"] <= truth <= e["high"] for e, truth in accuracy]) >= 0.85
    shares = [(t["share_intervals"]["positive"], share) for t, _, share in runs]
    assert np.mean([low <= share <= high for (low, high), share in shares]) >= 0.85
    assert accuracy[0][0]["basis"] == "confidence"
    assert accuracy[0][0]["baseline"] == pytest.approx(runs[0][2], abs=0.06)


@pytest.mark.parametrize(
    ("column", "basis"), [("held_out_label", "checked rows"), ("held_out_stars", "stars")]
)
def test_held_out_rows_expose_labels_that_ask_another_question(column, basis):
    trust, accuracy, _ = scored(0, known=150, flipped=0.25, column=column)
    assert trust["expected_accuracy"]["basis"] == basis
    assert trust["expected_accuracy"]["polarity"] == pytest.approx(accuracy, abs=0.06)


@pytest.mark.parametrize("assumed", [0.2, 0.35, 0.5, 0.7])
def test_calibrated_answers_give_the_true_shares_whatever_prior_they_assume(assumed):
    random = np.random.default_rng(0)
    is_negative = np.arange(20_000) < 4_000
    evidence = random.normal(np.where(is_negative, 1.5, -1.5), np.sqrt(3))
    negative = 1 / (1 + np.exp(-evidence) * (1 - assumed) / assumed)
    nothing = pl.lit(None, pl.String)
    frame = pl.DataFrame({"p_negative": negative, "p_positive": 1 - negative})
    frame = frame.with_columns(held_out_label=nothing, held_out_stars=nothing)
    trust = assess(frame, ("negative", "positive"), np.array([assumed, 1 - assumed]))
    assert trust["shares"]["negative"] == pytest.approx(0.2, abs=0.007)


@pytest.mark.parametrize("signs", [Audit(novelty=0.2), Audit(disagreement=0.2)])
def test_strange_words_or_quarrelling_models_lower_the_estimate_and_widen_it(signs):
    usual, wary = (scored(0, signs=each)[0]["expected_accuracy"] for each in (Audit(), signs))
    assert wary["polarity"] < usual["polarity"] - 0.01
    assert wary["high"] - wary["low"] > usual["high"] - usual["low"]


def test_jargon_is_further_from_the_training_data_than_everyday_reviews(example_analysis):
    def novelty(text):
        rows = pl.DataFrame({"text": [text], "language": "en", "stage": "encoder"})
        return audit(example_analysis.model, rows).novelty

    assert novelty("The goalkeeper AI glitches in tournaments") > 0.2 > novelty("The bed was soft")


def test_measures_against_a_worked_example():
    probabilities = np.array([[0.9, 0, 0.1], [0.1, 0.5, 0.4], [0.3, 0, 0.7], [0.3, 0, 0.7]])
    measures = measure(probabilities, SENTIMENTS, ["negative", "positive", "positive", "negative"])
    assert measures["accuracy"] == 0.75
    assert measures["macro_f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert measures["confusion"]["negative"] == {"negative": 1, "positive": 1}
    assert measures["calibration_error"] == pytest.approx((0.1 + 0.2 + 0.4) / 4)


def test_mixed_reviews_do_not_add_up_to_a_large_neutral_share():
    rows = [(0.02, 0.18, 0.8)] * 135 + [(0.5, 0.3, 0.2)] * 10 + [(0.3, 0.5, 0.2)] * 5
    nothing = pl.lit(None, pl.String)
    frame = pl.DataFrame(rows, ["p_negative", "p_neutral", "p_positive"], orient="row")
    frame = frame.with_columns(held_out_label=nothing, held_out_stars=nothing)
    low, high = assess(frame, SENTIMENTS, np.array([0.1, 0.1, 0.8]))["share_intervals"]["positive"]
    assert low < 135 / 150 + 0.02 and high > 0.8


@pytest.mark.parametrize("labelled", [4, 80])
def test_a_labelled_review_counts_as_its_label(labelled):
    given = pl.Series(["negative"] * labelled + [None] * (80 - labelled))
    frame = given.to_frame("given").with_columns(
        p_negative=0.01,
        p_neutral=0.01,
        p_positive=0.98,
        held_out_label=pl.lit(None, pl.String),
        held_out_stars=pl.lit(None, pl.String),
    )
    trust = assess(frame, SENTIMENTS, np.array([0.4, 0.2, 0.4]))
    assert trust["shares"]["negative"] == pytest.approx(labelled / 80, abs=0.01)
    assert trust["share_intervals"]["negative"][0] == labelled / 80
    assert trust["share_intervals"]["positive"][1] <= 1 - labelled / 80
