"""The recipe's stages on synthetic vectors, with no pretrained model."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone.arrays import normalised, softmax
from crosstone.model.cascade import NEVER_ASK, Cascade, margins
from crosstone.model.dataset import Dataset
from crosstone.model.gains import measure_gains
from crosstone.model.pipeline import fit_cascade
from crosstone.model.routing import Routing, routes
from crosstone.model.settings import EFFORTS, Settings
from crosstone.model.stages import Logits, weak_labels
from crosstone.model.stages.distillation import distil
from crosstone.model.stages.prior_shift import bounded, to_target_prior
from crosstone.model.stages.self_training import self_train
from crosstone.model.stages.source_head import contradicts, fit_head
from crosstone.model.stages.teacher import blend
from crosstone.reviews import SENTIMENTS

SETTINGS = Settings()
CENTRES = 2.0 * np.eye(3, 8)


def made_up(counts, seed=0):
    """Rows of the three sentiments, their class numbers, and exactly calibrated logits."""
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(range(3), counts))
    vectors = CENTRES[truth] + random.normal(size=(len(truth), 8))
    rows = Dataset.of(map(str, range(len(truth))), languages=["en"] * len(truth))
    return replace(rows, vectors=vectors), truth, Logits.of(vectors @ CENTRES.T)


def names(numbers):
    return np.array(SENTIMENTS, object)[numbers]


def accuracy(logits, truth):
    return np.mean(logits.argmax(axis=1) == truth)


def oracle(truth):
    def logits(texts):
        return 8 * np.eye(3)[truth[texts.astype(int)]]

    return SimpleNamespace(logits=logits)


def test_the_head_assumes_equal_priors_however_lopsided_its_sources():
    sources, truth, _ = made_up([100, 100, 1800])
    head = fit_head(replace(sources, labels=names(truth)), SENTIMENTS, SETTINGS)
    target, truth, best = made_up([600] * 3, seed=1)
    logits = head.logits(target.vectors)
    assert accuracy(logits, truth) > accuracy(best.values, truth) - 0.02
    np.testing.assert_allclose(np.bincount(logits.argmax(axis=1)), 600, atol=60)


def test_labels_contradict_sentiment_only_if_they_clearly_do():
    rows, truth, logits = made_up([100, 0, 100])
    assert not contradicts(replace(rows, labels=names(truth)), logits.values)
    assert contradicts(replace(rows, labels=names(2 - truth)), logits.values)
    assert not contradicts(replace(rows, labels=names(2 - truth)), logits.values / 50)


def test_the_teacher_is_asked_about_the_least_sure_rows_that_it_can_read_and_afford():
    target, truth, head = made_up([300] * 3)
    target.languages[:100] = "ja"
    settings = replace(
        SETTINGS,
        teacher_budget=200 * 83,
        teacher_row_budget=0,
        spare_chars=0,
        teacher_margins=(0, 9),
    )
    blended, threshold = blend(target, head, oracle(truth), settings)
    asked = (blended.values != head.values).any(axis=1)
    assert asked.sum() == 200
    assert not asked[:100].any()
    np.testing.assert_array_equal(asked[100:], margins(head.values[100:], True) < threshold)
    assert accuracy(head.values[asked], truth[asked]) < accuracy(head.values, truth) - 0.1
    assert accuracy(blended.values[asked], truth[asked]) == 1


def test_the_prior_is_found_whichever_one_the_logits_assumed():
    _, _, logits = made_up([1000, 250, 3750])
    found = to_target_prior(logits.under(np.array([0.6, 0.3, 0.1])), SETTINGS)
    np.testing.assert_allclose(found.prior, [0.2, 0.05, 0.75], atol=0.015)
    np.testing.assert_allclose(softmax(found.evidence), softmax(logits.values))


@given(st.lists(st.floats(1e-6, 1), min_size=2, max_size=6))
def test_a_bounded_prior_keeps_the_order_and_tips_only_unsure_rows(weights):
    prior = bounded(normalised(np.array(weights)), SETTINGS)
    assert prior.sum() == pytest.approx(1)
    assert prior[np.argmax(weights)] == prior.max() < 3 * prior.min()


def test_stars_mend_a_head_that_misreads_this_domain_and_random_stars_teach_nothing():
    target, truth, logits = made_up([400, 0, 400])
    misread = Logits.of(logits.values + 2.5 * target.vectors[:, [5]] * [1, 0, -1] - [0, 5, 0])
    rated = replace(target, stars=names(truth))
    full, correction, _ = weak_labels.learn(rated, misread, SENTIMENTS, SETTINGS)
    mended = misread.under(full.prior).values + correction(target.vectors)
    np.testing.assert_allclose(full.prior, [0.5, 0, 0.5], atol=0.05)
    assert accuracy(mended, truth) > accuracy(misread.values, truth) + 0.05
    senseless = replace(target, stars=names(truth[::-1]))
    unchanged, correction, _ = weak_labels.learn(senseless, misread, SENTIMENTS, SETTINGS)
    assert not correction.weights.any()
    np.testing.assert_array_equal(unchanged.values, misread.values)


def test_what_stars_teach_sets_in_by_degrees():
    target, truth, logits = made_up([150, 0, 150])
    rated, supports = replace(target, stars=names(truth)), []
    for fault in (0, 0.2, 0.4, 2.5):
        misread = Logits.of(logits.values + fault * target.vectors[:, [5]] * [1, 0, -1] - [0, 5, 0])
        supports.append(weak_labels.learn(rated, misread, SENTIMENTS, SETTINGS)[2])
    assert 0 < min(supports) < max(supports) == 1
    odds = [np.ptp(np.log(bounded(np.array([0.99, 0.01]), SETTINGS, s))) for s in (0, 0.5, 1)]
    np.testing.assert_allclose(np.exp(odds), [1.4, (1.4 * 8) ** 0.5, 8])


def test_self_training_learns_the_full_models_answers_and_not_the_files_prior():
    target, _, best = made_up([300, 300, 1400])
    blind = Logits.of(np.zeros_like(best.values))
    full = best.under(np.array([0.15, 0.15, 0.7]))
    practice = self_train(target, blind, full, SETTINGS)
    others, _, wanted = made_up([300, 300, 1400], seed=1)
    assert accuracy(practice(others.vectors), wanted.values.argmax(axis=1)) > 0.93
    np.testing.assert_allclose(softmax(practice(np.zeros((1, 8)))), 1 / 3, atol=0.08)


@pytest.mark.parametrize(("telling", "alone"), [(1.0, True), (0.6, False)])
def test_a_student_answers_alone_only_if_held_out_rows_bear_it_out(telling, alone):
    target, truth, _ = made_up([300] * 3)
    words = np.array(["awful", "plain", "superb"])[truth]
    texts = [f"{w if n < telling * len(truth) else 'so'} {n}" for n, w in enumerate(words)]
    full = Logits.of(6.0 * np.eye(3)[truth])
    target = replace(target, texts=np.array(texts, object))
    cascade = distil(target, full, Cascade(scorer_of(target), alone=None), EFFORTS["fast"])
    assert cascade.student.logits(["awful", "plain", "superb"]).argmax(axis=1).tolist() == [0, 1, 2]
    assert (cascade.ask_encoder_below == NEVER_ASK) == alone


def scorer_of(rows):
    return SimpleNamespace(
        head=SimpleNamespace(logits=lambda vectors: vectors @ CENTRES.T),
        vectors=lambda texts: rows.vectors[texts.astype(int)],
        polar=True,
    )


def gains_of(sources, truth, encoder, teacher):
    learner = SimpleNamespace(
        classes=SENTIMENTS,
        own_classes=(),
        scorer=lambda _: encoder,
        adapt=lambda _, target: fit_cascade(target, encoder, teacher, SENTIMENTS, SETTINGS),
    )
    domains = np.array(["a", "b"], object)[np.arange(len(truth)) % 2]
    return measure_gains(learner, replace(sources, labels=names(truth), domains=domains), 0)


def test_adaptation_gets_no_credit_for_the_teacher_and_asks_it_nothing_more():
    sources, truth, head = made_up([200] * 3)
    questions = []

    def logits(texts):
        questions.append(set(texts))
        return oracle(truth).logits(texts)

    found = gains_of(sources, truth, scorer_of(sources), SimpleNamespace(logits=logits))
    assert all(line["unadapted"] > accuracy(head.values, truth) + 0.08 for line in found["sources"])
    assert abs(found["adaptation_gain"]) < 0.01
    _, adapted, unadapted = questions[:3]
    assert adapted == unadapted


def test_adaptation_gets_credit_for_the_prior_of_a_lopsided_source():
    sources, truth, _ = made_up([30, 0, 570])
    assert gains_of(sources, truth, scorer_of(sources), None)["adaptation_gain"] > 0.01


def test_the_folded_cascade_beats_its_head_and_asks_the_teacher_about_some_rows():
    target, truth, head = made_up([300, 100, 800])
    encoder = scorer_of(target)
    cascade, prior = fit_cascade(target, encoder, oracle(truth), SENTIMENTS, SETTINGS)
    np.testing.assert_allclose(prior, bounded(np.bincount(truth), SETTINGS), atol=0.01)
    logits, stages = cascade.answer(target.texts, np.ones(len(target), bool))
    assert 0.1 < np.mean(stages == "teacher") < 0.7
    assert accuracy(logits, truth) > accuracy(head.values, truth) + 0.08


@pytest.mark.parametrize(
    ("german", "wanted"), [(5, ["english"]), (25, ["english", "multilingual"])]
)
def test_a_language_gets_a_cascade_of_its_own_only_with_enough_reviews(german, wanted):
    target = Dataset.of(["a"] * (50 + german), languages=["en"] * 50 + ["de"] * german)
    found = routes(Dataset.of([]), target, polar=True, is_custom=False)
    assert list(found) == wanted
    assert len(found["english"][1]) == 50


def test_only_foreign_reviews_that_the_teacher_can_read_are_strays():
    routing = Routing(["a"] * 4, ["en", "de", "ja", "xx"], True, ["en", "de", "ja"], False)
    assert routing.take_strays().tolist() == [False, True, False, False]
    assert routing.english.tolist() == [True, False, False, False]
    assert routing.multilingual.tolist() == [False, False, True, False]


@given(st.permutations(range(30)), st.integers(0, 9))
def test_a_sample_keeps_the_checked_rows_and_ignores_the_files_order(order, seed):
    rows = Dataset.of(map(str, range(30)), labels=["positive"] * 3 + [None] * 27)
    sample = rows[np.array(order)].target_sample(10, 1000, seed)
    assert sample.texts.tolist() == rows.target_sample(10, 1000, seed).texts.tolist()
    assert {"0", "1", "2"} < set(sample.texts)
