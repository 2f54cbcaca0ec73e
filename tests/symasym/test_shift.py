import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from crosstone.arrays import softmax
from crosstone.methods.shift import estimate_prior, fit_temperature, with_prior

SOURCE = np.array([0.2, 0.3, 0.5])


def gaussian_logits(shares, count, seed=0):
    """Labels drawn by `shares`, and the exact logits for equal shares."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(shares), count, p=shares)
    return 2 * (2 * np.eye(len(shares))[labels] + random.normal(size=(count, len(shares)))), labels


def test_reweighting_is_bayes_rule():
    result = with_prior(
        np.array([[0.5, 0.5], [0.2, 0.8]]), np.array([0.2, 0.8]), np.array([0.5, 0.5])
    )
    np.testing.assert_allclose(result, [[0.8, 0.2], [0.5, 0.5]])


@pytest.mark.parametrize("shares", [(0.9, 0.05, 0.05), (0.2, 0.3, 0.5), (0.5, 0.0, 0.5)])
def test_the_targets_shares_are_recovered(shares):
    logits, _ = gaussian_logits(shares, 5000)
    found = estimate_prior(softmax(logits + np.log(SOURCE)), SOURCE)
    np.testing.assert_allclose(found, shares, atol=0.02)


def test_strength_counts_as_rows_with_the_source_shares():
    certain = np.eye(2)[[1] * 10]
    np.testing.assert_allclose(estimate_prior(certain, np.array([0.5, 0.5]), 10), [0.25, 0.75])


def test_an_empty_target_keeps_the_source_shares():
    np.testing.assert_allclose(estimate_prior(np.empty((0, 3)), SOURCE), SOURCE)


@given(st.integers(0, 1000), st.floats(0, 50), st.floats(0.01, 500))
def test_a_class_that_no_source_has_gets_no_share(seed, strength, sharpness):
    probabilities = softmax(sharpness * np.random.default_rng(seed).normal(size=(5, 3)))
    shares = estimate_prior(probabilities, np.array([0.4, 0.0, 0.6]), strength)
    assert shares[1] == 0
    assert shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("scale", [0.1, 1, 8])
def test_the_temperature_minimises_weighted_cross_entropy(scale):
    logits, labels = gaussian_logits([0.5, 0.5], 500)
    weights = np.linspace(0, 2, 500)

    def loss(temperature):
        return -weights @ log_softmax(scale * logits / temperature, 1)[np.arange(500), labels]

    best = minimize_scalar(loss, bounds=(0.01, 100)).x
    assert fit_temperature(scale * logits, labels, weights) == pytest.approx(best, rel=1e-3)
