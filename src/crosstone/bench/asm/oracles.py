"""What selection and weighting could do if they knew the target's labels. For diagnosis only."""

from itertools import product

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.bench.asm.protocol import CLASSES, Fold
from crosstone.methods.asm import ASM

CANDIDATES, REVEALED = 15, 200


def weighting(fold: Fold, by_network: Floats, weights: Floats) -> dict[str, float]:
    """How far the networks differ, and the accuracy of the best of them for each aspect group."""
    right = by_network.argmax(axis=2) == fold.answers[:, None]
    groups = weights.argmax(axis=1)
    own = right[np.arange(len(right)), groups]
    subsets = np.array(list(product((0, 1), repeat=weights.shape[1])))[1:]
    candidates = np.einsum("ngc,sg->nsc", by_network, subsets)
    best = np.empty_like(by_network[:, 0])
    for seen, unseen in _halves(len(right)):
        for group in np.unique(groups):
            judged, scored = seen[groups[seen] == group], unseen[groups[unseen] == group]
            hits = candidates[judged].argmax(axis=2) == fold.answers[judged, None]
            best[scored] = candidates[scored, hits.sum(axis=0).argmax()]
    return {
        "own network": float(100 * own.mean()),
        "any network": float(100 * right.mean()),
        "oracle weights": fold.accuracy(best),
    }


def selection(fold: Fold) -> dict[str, float]:
    """Of many networks, each with another random selection, the mean of the most accurate."""
    model = ASM(preset="separate", selection="random", corpus=fold.corpus, random_state=fold.run)
    kept = model.groups
    model.set_params(groups=CANDIDATES, weighting="equal").fit(*fold.sources(), fold.tests)
    by_network = model.model_.network_probabilities(fold.tests)
    best = np.empty_like(by_network[:, 0])
    for seen, unseen in _halves(len(best)):
        hits = by_network[seen].argmax(axis=2) == fold.answers[seen, None]
        best[unseen] = by_network[unseen][:, np.argsort(-hits.sum(axis=0))[:kept]].mean(axis=1)
    return {"accuracy": fold.accuracy(best)}


def revealed(fold: Fold) -> dict[str, float]:
    """The target's reviews that each group weighs most are labelled, and the rest are scored."""
    model = ASM(preset="separate", corpus=fold.corpus, random_state=fold.run)
    texts, labels, domains = fold.sources()
    weights = model.fit(texts, labels, domains, fold.tests).model_.network_weights(fold.tests)
    top = min(REVEALED, len(weights) // weights.shape[1] // 2)
    told = np.unique(np.argsort(-weights, axis=0)[:top])
    tests, answers = np.array(fold.tests, object), np.array(CLASSES)[fold.answers]
    domains += [fold.target] * len(told)
    model.fit([*texts, *tests[told]], [*labels, *answers[told]], domains, tests)
    rest = ~np.isin(tests, tests[told])
    return {"accuracy": 100 * model.score(tests[rest], answers[rest])}


def _halves(count: int) -> list[tuple[Ints, Ints]]:
    """An oracle chooses on one half and is scored on the other, so that luck earns it nothing."""
    even, odd = np.arange(0, count, 2), np.arange(1, count, 2)
    return [(even, odd), (odd, even)]
