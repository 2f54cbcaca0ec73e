"""The trainer and the search, on made-up vectors whose best answer is known."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from crosstone import CrosstoneError
from crosstone.arrays import softmax
from crosstone.methods.symasym.annotation import annotate, k_means
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.objective import balanced_batches
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.selection import choose_settings, macro_f1
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.training import train
from crosstone.methods.symasym.variants import VARIANTS

pytestmark = pytest.mark.filterwarnings("error")


def domain(count, positive, seed):
    """The first coordinate tells the class, and is right 88% of the time."""
    labels = (np.arange(count) < positive * count).astype(int)
    vectors = np.random.default_rng(seed).normal(size=(count, 8))
    vectors[:, 0] += 2.4 * labels
    return vectors, labels


def problem(positive):
    vectors, labels = domain(900, 0.5, 0)
    target, truth = domain(1000, positive, 1)
    return Rows.of(vectors, labels, np.arange(900) % 3, target, 2), truth


def accuracy(rows, truth, variant, **changes):
    head = train(rows, Settings(**VARIANTS[variant].settings | changes), 0)
    return (head.logits(rows.target).argmax(1) == truth).mean()


@pytest.mark.parametrize("positive", [0.1, 0.9])
def test_a_lopsided_target_helps_the_default_and_harms_the_published_loss(positive):
    rows, truth = problem(positive)
    # Something to tell the target by, as its subject would.
    rows.target[:, 7] += 3
    pooled = accuracy(rows, truth, "pooled")
    assert accuracy(rows, truth, "symasym") > pooled + 0.04
    assert accuracy(rows, truth, "pooled-shares") > pooled + 0.04
    assert accuracy(rows, truth, "symasym-published") < pooled - 0.02


def test_mild_complaints_in_a_happy_target_are_found_as_often_as_without_adaptation():
    vectors, labels = domain(3000, 0.8, 0)
    target, truth = domain(3000, 0.95, 1)
    target[truth == 0, 0] += 0.6
    rows = Rows.of(vectors, labels, np.arange(3000) % 3, target, 2)
    heads = [train(rows, Settings(**VARIANTS[name].settings), 0) for name in ("pooled", "symasym")]
    pooled, adapted = (truth[head.logits(target).argmax(1) == 0] == 0 for head in heads)
    assert adapted.sum() >= 0.9 * pooled.sum()
    assert heads[1].shares == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize("term", ["alignment_weight", "direction_weight", "adversarial_weight"])
def test_adaptation_drops_a_cue_that_is_shifted_in_the_target(term):
    rows, truth = problem(0.5)
    rows.vectors[:, 1] += 1.5 * rows.labels
    rows.target[:, 1] += 4
    adapted = accuracy(rows, truth, "pooled", **{term: 2.0}, steps=250, learning_rate=0.01)
    assert adapted > accuracy(rows, truth, "pooled") + 0.1


@pytest.mark.parametrize("term", ["aspect_weight", "contrastive_weight", "implicit_weight"])
def test_each_supervised_term_reaches_the_weights(term):
    rows, _ = problem(0.5)
    plain = Settings(**VARIANTS["pooled"].settings, steps=30)
    first, second = (train(rows, replace(plain, **{term: w}), 0).layers[0][0] for w in (1e-3, 3))
    assert np.abs(first - second).max() > 0.005


def test_probabilities_match_the_known_posterior():
    rows, _ = problem(0.9)
    head = train(rows, Settings(target_shares=(1, 9)), 0)
    posterior = 1 / (1 + np.exp(-(2.4 * (rows.target[:, 0] - 1.2) + np.log(9))))
    assert head.shares.tolist() == [0.1, 0.9]
    assert np.abs(softmax(head.logits(rows.target))[:, 1] - posterior).mean() < 0.03


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 40)), min_size=1, max_size=45),
    st.integers(0, 3),
    st.integers(1, 5),
    st.sampled_from([0.0, 1e-3, 1e3]),
    st.sampled_from(list(VARIANTS)),
)
def test_any_small_problem_gives_finite_logits(pairs, target_rows, width, spread, variant):
    labels, domains = zip(*pairs, strict=True)
    vectors = spread * np.random.default_rng(0).normal(size=(len(pairs) + target_rows, width))
    short = Settings(**VARIANTS[variant].settings, steps=3)
    sources, target = np.split(vectors, [len(pairs)])
    head = train(Rows.of(sources, labels, domains, target, 4), short, 0)
    assert np.isfinite(head.logits(vectors)).all()
    assert set(head.logits(vectors).argmax(1)) <= set(labels)


@pytest.mark.parametrize("width", [1, 64])
def test_rows_that_nearly_all_repeat_are_learned(width):
    labels = (np.arange(40) % 10 > 0).astype(int)
    vectors = np.tile(labels[:, None], width).astype(float)
    head = train(Rows.of(vectors, labels, np.arange(40) // 20, vectors, 2), Settings(), 0)
    assert head.logits(vectors).argmax(1).tolist() == labels.tolist()


def test_a_seed_fixes_the_head_and_leaves_global_state_alone():
    rows, _ = problem(0.5)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        first, again, other = (train(rows, Settings(steps=5), seed) for seed in (1, 1, 2))
    restored = Head.from_stored(again.to_stored())
    np.testing.assert_array_equal(first.logits(rows.target), restored.logits(rows.target))
    assert not np.allclose(first.logits(rows.target), other.logits(rows.target))
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_batches_hold_equally_many_rows_of_unequal_sources():
    domains = np.array([0] * 2 + [1] * 500 + [2] * 30)
    rows = Rows.of(np.zeros((532, 1)), domains % 2, domains, np.zeros((100, 1)), 2)
    for sources, target in islice(balanced_batches(rows, 30, np.random.default_rng(0)), 5):
        assert sorted(domains[sources].tolist()) == [[0] * 10, [1] * 10, [2] * 10]
        assert len(set(target) & set(range(532, 632))) == 15


def test_weights_give_a_batch_the_wanted_prior_though_a_source_lacks_a_class():
    labels, domains = np.array([0, 1, 1, 1, 1, 1]), np.array([0, 0, 0, 0, 1, 1])
    rows = Rows.of(np.zeros((6, 1)), labels, domains, np.zeros((0, 1)), 2)
    chance = 1 / np.bincount(domains)[domains] / 2
    weights = rows.weights_for(np.array([0.7, 0.3]))
    np.testing.assert_allclose(np.bincount(labels, weights * chance), [0.7, 0.3])


def test_given_annotations_are_kept_and_the_rest_inferred():
    vectors, labels = domain(600, 0.5, 0)
    truth, known = vectors[:, 3] > 0.8, np.arange(600) % 2 == 0
    flags, aspects = np.where(known, truth, None), np.where(known, "room", None)
    found = annotate(Rows.of(vectors, labels, known, vectors[:0], 2, flags, aspects), Settings(), 0)
    assert (found.implicit == truth)[known].all()
    assert (found.implicit == truth)[~known].mean() > 0.9
    assert ((found.clusters >= 0) == (truth | ~known)).all()


def test_without_flags_the_rows_near_the_boundary_count_as_implicit():
    rows, _ = problem(0.5)
    implicit, distance = annotate(rows, Settings(), 0).implicit, abs(rows.vectors[:, 0] - 1.2)
    assert distance[implicit].mean() < distance[~implicit].mean() / 3


def test_k_means_separates_two_clouds():
    vectors, labels = domain(100, 0.3, 0)
    assert adjusted_rand_score(labels, k_means(vectors + 9 * labels[:, None], 2, 0)) == 1


def test_the_search_repairs_a_bad_setting_without_the_target():
    """One source is lopsided, which the published loss can't bear."""
    parts = [domain(400, 0.9, 0), domain(600, 0.5, 1)]
    vectors, labels = map(np.concatenate, zip(*parts, strict=True))
    vectors[:400, 7] += 3
    rows = Rows.of(vectors, labels, [0] * 400 + [1] * 600, vectors[:50] * np.nan, 2)
    start = Settings(shift_aware=False, steps=60, learning_rate=0.02)
    assert choose_settings(rows, start, 0).direction_weight < start.direction_weight
    kept = choose_settings(rows, start, 0, fixed=["direction_weight", "steps"])
    assert (kept.direction_weight, kept.steps) == (start.direction_weight, 60)


def test_macro_f1_is_over_the_true_classes():
    assert macro_f1(np.array([0, 0, 1]), np.array([0, 2, 1])) == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    "wrong",
    [
        {"steps": 0},
        {"steps": 2.5},
        {"temperature": 0},
        {"aspect_weight": -1},
        {"learning_rate": "fast"},
        {"direction_weight": float("nan")},
        {"target_shares": (1.0,)},
        {"target_shares": (0, 0)},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(CrosstoneError, match=next(iter(wrong))):
        train(problem(0.5)[0], Settings(**wrong), 0)
