"""The whole objective against equations 6 to 15, written out as the paper has them."""

import math
from itertools import combinations, permutations, product
from statistics import fmean, median_low

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from crosstone.methods.symasym.annotation import annotate
from crosstone.methods.symasym.objective import Objective
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.variants import VARIANTS

SOURCES, BATCH, CLASSES = 2, 8, 3
ALPHA, BETA, ETA, LAMBDA, GAMMA, TAU = 2.5, 0.7, 0.3, 5.0, 11.0, 0.4
# The conversion that the manual gives.
WEIGHTS = {
    "batch_size": BATCH,
    "implicit_weight": ALPHA,
    "aspect_weight": BETA / BATCH,
    "contrastive_weight": ETA,
    "alignment_weight": LAMBDA * SOURCES / BATCH,
    "direction_weight": GAMMA / BATCH,
    "temperature": TAU,
}


def made_up(random, labels):
    """Implicit rows are mostly of one class, as they are in reviews."""
    implicit = random.random(len(labels)) < np.where(labels == 0, 0.8, 0.2)
    vectors, target = random.normal(size=(len(labels), 3)), random.normal(1, size=(9, 3))
    domains, aspects = np.arange(len(labels)) % SOURCES, np.arange(len(labels)) % 4
    return Rows.of(vectors, labels, domains, target, CLASSES, implicit, aspects)


def first_loss(rows, variant, **changes):
    """The loss of one batch, its row numbers, the heads' weights and the clusters."""
    chosen = Settings(**VARIANTS[variant].settings | WEIGHTS | changes)
    annotation, batch = annotate(rows, chosen, 0), []
    objective = Objective(rows, annotation, chosen, 3, np.random.default_rng(0))

    def represent(numbers):
        batch.extend(numbers)
        return torch.tensor(np.concatenate([rows.vectors, rows.target])[numbers])

    loss = objective.next_loss(represent, 0.5).item()
    return loss, batch, [p.detach().numpy() for p in objective.parameters], annotation.clusters


def equation_15(rows, batch, heads, clusters):
    z = np.concatenate([rows.vectors, rows.target]).astype(float)
    source, target, y = batch[:BATCH], batch[BATCH:], rows.labels
    p_y, p_aspect, p_cluster = (softmax(z @ heads[n] + heads[n + 1], axis=1) for n in (0, 2, 4))

    l_cls = sum((ALPHA if rows.implicit[i] else 1) * -math.log(p_y[i, y[i]]) for i in source)

    l_asp = fmean(-math.log(p_aspect[i, rows.aspects[i]]) for i in source)
    l_asp += fmean(
        [-math.log(p_cluster[i, clusters[i]]) for i in source if rows.implicit[i]] or [0]
    )

    def closeness(i, j):
        return math.exp(z[i] @ z[j] / np.linalg.norm(z[i]) / np.linalg.norm(z[j]) / TAU)

    l_supcon = 0
    for place, i in enumerate(source):
        others = source[:place] + source[place + 1 :]
        total = sum(closeness(i, a) for a in others)
        l_supcon -= fmean(
            [math.log(closeness(i, p) / total) for p in others if y[p] == y[i]] or [0]
        )

    median = median_low(math.dist(z[i], z[j]) ** 2 for i, j in combinations(batch, 2))

    def mean_kernel(pairs):
        squares = [math.dist(z[i], z[j]) ** 2 for i, j in pairs]
        return fmean(math.exp(-d / (median * width)) for d in squares for width in (0.5, 1, 2))

    l_align = 0
    for k in range(SOURCES):
        own = [i for i in source if rows.domains[i] == k]
        l_align += mean_kernel(permutations(own, 2)) + mean_kernel(permutations(target, 2))
        l_align -= 2 * mean_kernel(product(own, target))

    mean_target, mean_source = p_y[target].mean(axis=0), p_y[source].mean(axis=0)
    l_dir = sum(mean_target * np.log(mean_target / mean_source))

    return l_cls + BETA * l_asp + ETA * l_supcon + LAMBDA * l_align + GAMMA * l_dir


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 10_000).map(np.random.default_rng))
def test_the_published_variant_is_equation_15_over_the_batch_size(random):
    rows = made_up(random, random.permutation(np.repeat(range(CLASSES), [20, 16, 4])))
    loss, *drawn = first_loss(rows, "symasym-published")
    assert BATCH * loss == pytest.approx(equation_15(rows, *drawn), rel=1e-4)


@pytest.mark.parametrize("counts", [(12, 12, 12), (8, 4, 24)])
def test_the_default_is_the_published_loss_when_every_domain_has_one_prior(counts):
    rows = made_up(np.random.default_rng(0), np.repeat(range(CLASSES), counts))
    loss, *drawn = first_loss(rows, "symasym", target_shares=counts)
    assert BATCH * loss == pytest.approx(equation_15(rows, *drawn), rel=1e-4)
