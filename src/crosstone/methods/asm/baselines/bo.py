"""BO (Ruder and Plank 2017): Bayesian optimisation learns which source rows to train on."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LogisticRegression

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.asm.baselines.fitted import BOModel, Terms
from crosstone.methods.asm.corpus import Corpus, corpus_of
from crosstone.methods.asm.words import Counts
from crosstone.methods.estimator import Estimator, RandomState, seed_of
from crosstone.methods.task import Task

KEPT_SHARE = 0.8
RANDOM_TRIALS, GUIDED_TRIALS = 8, 22
_CANDIDATES = 500
_RENYI_ORDER = 0.99


class BO(Estimator):
    """Train on the source rows that rank best by similarity to the target and by diversity.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or None
        A seed, a generator, or None for another result each time.
    corpus : Corpus, optional
        Unlabelled text that `read_corpus` has read already.
    """

    learns_from = ("unlabelled",)

    def __init__(self, random_state: RandomState = 0, *, corpus: Corpus | None = None) -> None:
        self.random_state = random_state
        self.corpus = corpus

    def _fit(self, task: Task) -> BOModel:
        seed = seed_of(self.random_state, drawn=True)
        terms = Terms.of(corpus_of(task, self.corpus, seed).common)
        return _fit_bo(task, terms, terms.count(task.target or task.texts), seed)


def _fit_bo(task: Task, terms: Terms, target: Counts, seed: int) -> BOModel:
    """The ranking is judged on held-out source rows, which stand in for labels of the target."""
    generator = np.random.default_rng(seed)
    counts, labels = terms.count(task.texts), task.labels
    rows = terms.weigh(counts)
    held_out = _stand_in(counts, task, target, generator)
    others = np.setdiff1d(np.arange(len(labels)), held_out)

    def train(among: Ints, scores: Floats) -> LogisticRegression:
        ranked = among[np.argsort(-scores, kind="stable")]
        by_class = (ranked[labels[ranked] == label] for label in range(len(task.classes)))
        kept = np.concatenate([own[: math.ceil(KEPT_SHARE * len(own))] for own in by_class])
        return LogisticRegression(C=10, max_iter=1000, solver="newton-cg").fit(
            rows[kept], labels[kept]
        )

    features = _features(counts, target)
    mix: Floats = np.ones(features.shape[1])
    if len(held_out):
        mock = _features(counts[others], counts[held_out])
        mix = _maximise(
            lambda mix: train(others, mock @ mix).score(rows[held_out], labels[held_out]),
            len(mix),
            generator,
        )
    classifier = train(np.arange(len(labels)), features @ mix)
    layer, bias = classifier.coef_.T, classifier.intercept_
    if len(task.classes) == 2:
        layer, bias = layer * [-0.5, 0.5], bias * [-0.5, 0.5]
    model = BOModel(task.classes, terms, {"layer": layer, "bias": bias})
    model.about = {"method": "bo"}
    return model


def _stand_in(counts: Counts, task: Task, target: Counts, generator: np.random.Generator) -> Ints:
    """The source most like the target; failing that, a quarter of each class."""
    likeness = _similarities(counts, target)[0]
    sources = [task.domains == name for name in np.unique(task.domains)]
    spare = [own for own in sources if len(np.unique(task.labels[~own])) == len(task.classes)]
    if spare:
        return np.flatnonzero(max(spare, key=lambda own: likeness[own].mean()))
    classes = (np.flatnonzero(task.labels == label) for label in range(len(task.classes)))
    return np.concatenate([generator.permutation(own)[: len(own) // 4] for own in classes])


def _features(counts: Counts, target: Counts) -> Floats:
    """Six similarities to the target and five measures of diversity, each standardised."""
    p, total = _term_frequencies(counts)
    types = np.diff(counts.indptr)
    diversity = [
        types,
        types / np.maximum(counts.sum(axis=1), 1),
        total(special.entr(p)),
        -total(p**2),
        np.log(total(p**_RENYI_ORDER) + 1e-12) / (1 - _RENYI_ORDER),
    ]
    features = np.column_stack([*_similarities(counts, target), *diversity])
    standard: Floats = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-12)
    return standard


def _similarities(counts: Counts, target: Counts) -> list[Floats]:
    """Jensen-Shannon, Rényi, Bhattacharyya, cosine, Euclidean and variational, of unigrams.

    Only a row's own words are visited: the target's other words add a remainder.
    """
    p, total = _term_frequencies(counts)
    overall = normalised(target.sum(axis=0, dtype=np.float64) + 1e-3)
    q = overall[counts.indices]
    unused, mean = 1 - total(q), (p + q) / 2
    overlap, square = total(p * q), overall @ overall
    return [
        -total(special.rel_entr(p, mean) + special.rel_entr(q, mean)) - np.log(2) * unused,
        np.log(total(p**_RENYI_ORDER * q ** (1 - _RENYI_ORDER)) + 1e-12),
        np.log(total(np.sqrt(p * q)) + 1e-12),
        overlap / np.sqrt(total(p**2) * square + 1e-24),
        -np.sqrt(np.maximum(total(p**2) - 2 * overlap + square, 0)),
        -total(np.abs(p - q)) - unused,
    ]


def _term_frequencies(counts: Counts) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Each non-zero count over its row's total, and a function that sums such values by row."""
    owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))

    def total(values: Floats) -> Floats:
        return np.bincount(owners, values, counts.shape[0]).astype(np.float64)

    return counts.data / total(counts.data)[owners], total


def _maximise(
    score: Callable[[Floats], float], width: int, generator: np.random.Generator
) -> Floats:
    """The best point found in [-1, 1] ** width, by a Gaussian process and expected improvement."""
    points = list(generator.uniform(-1, 1, (RANDOM_TRIALS, width)))
    scores = [score(point) for point in points]
    process = GaussianProcessRegressor(Matern(2.0), alpha=0.1, optimizer=None, normalize_y=True)
    for _ in range(GUIDED_TRIALS):
        candidates = generator.uniform(-1, 1, (_CANDIDATES, width))
        mean, spread = process.fit(points, scores).predict(candidates, return_std=True)
        gain = (mean - max(scores)) / (spread + 1e-12)
        improvement = spread * (gain * stats.norm.cdf(gain) + stats.norm.pdf(gain))
        points.append(candidates[improvement.argmax()])
        scores.append(score(points[-1]))
    best: Floats = points[int(np.argmax(scores))]
    return best
