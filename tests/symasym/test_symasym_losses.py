"""Each term against its equation, written out with loops or taken from another library."""

import math
from itertools import permutations, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.metrics import log_loss

from crosstone.methods.symasym import losses

seeded = given(st.integers(0, 10_000).map(np.random.default_rng))
pytestmark = pytest.mark.filterwarnings("error")


def value(loss, *arguments):
    return float(loss(*(torch.tensor(a) if isinstance(a, np.ndarray) else a for a in arguments)))


@settings(max_examples=15)
@seeded
def test_classification_is_weighted_cross_entropy(random):
    logits, labels, weights = (
        random.normal(size=(9, 3)),
        random.integers(3, size=9),
        random.random(9),
    )
    p = softmax(logits, 1)
    expected = log_loss(labels, p, sample_weight=weights, labels=range(3), normalize=False) / 9
    assert value(losses.classification_loss, logits, labels, weights) == pytest.approx(expected)


def test_the_aspect_loss_skips_unknown_aspects():
    logits = np.log([[0.2, 0.8], [0.5, 0.5], [0.9, 0.1]])
    expected = -(math.log(0.8) + math.log(0.9)) / 2
    assert value(losses.aspect_loss, logits, np.array([1, -1, 0])) == pytest.approx(expected)
    assert value(losses.aspect_loss, logits, np.full(3, -1)) == 0


@settings(max_examples=15)
@seeded
def test_the_contrastive_loss_is_equation_12(random):
    z, labels = random.normal(size=(7, 4)), random.integers(4, size=7)

    def closeness(i, j):
        return math.exp(z[i] @ z[j] / np.linalg.norm(z[i]) / np.linalg.norm(z[j]) / 0.3)

    terms = []
    for i in range(7):
        others = [a for a in range(7) if a != i]
        if positives := [p for p in others if labels[p] == labels[i]]:
            total = sum(closeness(i, a) for a in others)
            terms.append(-np.mean([math.log(closeness(i, p) / total) for p in positives]))
    assert value(losses.contrastive_loss, z, labels, 0.3) == pytest.approx(sum(terms) / 7)


@settings(max_examples=15)
@seeded
def test_alignment_sums_each_sources_squared_mmd(random):
    sources, target = random.normal(size=(3, 4, 2)), random.normal(1, size=(5, 2))
    weights = random.random((3, 4)) * [[1], [0], [1]]

    def mean_kernel(pairs):
        kernels, products = [], []
        for (a, w), (b, v) in pairs:
            kernels += [math.exp(-(math.dist(a, b) ** 2) / (1.5 * width)) for width in (0.5, 1, 2)]
            products += [w * v] * 3
        return np.average(kernels, weights=products)

    q, expected = [(row, 1) for row in target], 0
    for k in (0, 2):
        p = list(zip(sources[k], weights[k], strict=True))
        expected += mean_kernel(permutations(p, 2)) + mean_kernel(permutations(q, 2))
        expected -= 2 * mean_kernel(product(p, q))
    found = value(losses.alignment_loss, sources, weights, target, np.array(1.5))
    assert found == pytest.approx(expected)


@settings(max_examples=15)
@seeded
def test_direction_is_the_divergence_from_target_to_source(random):
    source, weights, target = (
        random.normal(size=(6, 3)),
        random.random(6),
        random.normal(size=(4, 3)),
    )
    expected = entropy(softmax(target, 1).mean(0), np.average(softmax(source, 1), 0, weights))
    assert value(losses.direction_loss, source, weights, target) == pytest.approx(
        expected, abs=1e-6
    )


def test_reversal_keeps_values_and_flips_gradients():
    z = torch.tensor([1.0, -2.0], requires_grad=True)
    reversed_z = losses.reverse_gradient(z, 0.5)
    reversed_z.square().sum().backward()
    assert reversed_z.tolist() == [1, -2]
    assert z.grad.tolist() == [-1, 2]
