import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from crosstone.arrays import softmax
from crosstone.methods.shift import estimate_prior, fit_temperature, with_prior

SOURCE = np.array([0.2, 0.3, 0.5])


def gaussian_logits(prior, count, seed=0):
    """Labels drawn by `prior`, and the exact logits for a uniform prior."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(prior), count, p=prior)
    return 2 * (2 * np.eye(len(prior))[labels] + random.normal(size=(count, len(prior)))), labels


def test_reweighting_is_bayes_rule():
    result = with_prior(
        np.array([[0.5, 0.5], [0.2, 0.8]]), np.array([0.2, 0.8]), np.array([0.5, 0.5])
    )
    np.testing.assert_allclose(result, [[0.8, 0.2], [0.5, 0.5]])


@pytest.mark.parametrize("prior", [(0.9, 0.05, 0.05), (0.2, 0.3, 0.5), (0.5, 0.0, 0.5)])
def test_the_targets_prior_is_recovered(prior):
    logits, _ = gaussian_logits(prior, 5000)
    found = estimate_prior(softmax(logits + np.log(SOURCE)), SOURCE)
    np.testing.assert_allclose(found, prior, atol=0.02)


def test_strength_counts_as_rows_with_the_source_prior():
    certain = np.eye(2)[[1] * 10]
    np.testing.assert_allclose(estimate_prior(certain, np.array([0.5, 0.5]), 10), [0.25, 0.75])


def test_an_empty_target_keeps_the_source_prior():
    np.testing.assert_allclose(estimate_prior(np.empty((0, 3)), SOURCE), SOURCE)


@given(st.integers(0, 1000), st.floats(0, 50), st.floats(0.01, 500))
def test_a_class_that_no_source_has_gets_no_probability(seed, strength, sharpness):
    probabilities = softmax(sharpness * np.random.default_rng(seed).normal(size=(5, 3)))
    prior = estimate_prior(probabilities, np.array([0.4, 0.0, 0.6]), strength)
    assert prior[1] == 0
    assert prior.sum() == pytest.approx(1)


@pytest.mark.parametrize("scale", [0.1, 1, 8])
def test_the_temperature_minimises_weighted_cross_entropy(scale):
    logits, labels = gaussian_logits([0.5, 0.5], 500)
    weights = np.linspace(0, 2, 500)

    def loss(temperature):
        return -weights @ log_softmax(scale * logits / temperature, 1)[np.arange(500), labels]

    found = fit_temperature(scale * logits, labels, weights)
    assert loss(found) < min(loss(found * 0.99), loss(found * 1.01))
