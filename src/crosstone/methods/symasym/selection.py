"""Choosing settings and the stopping point on source rows alone."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

import numpy as np
from sklearn.metrics import f1_score

from crosstone.arrays import Bools, Ints
from crosstone.methods.symasym.annotation import annotate
from crosstone.methods.symasym.calibration import calibrated
from crosstone.methods.symasym.head import Head
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings
from crosstone.methods.symasym.training import checkpoints

# Each trial multiplies some settings, starting from the best so far.
_TRIALS: tuple[dict[str, float], ...] = (
    {"penalty_weight": 0.25},
    {"alignment_weight": 0.1, "direction_weight": 0.1, "adversarial_weight": 0.1},
    {"alignment_weight": 5, "direction_weight": 2, "adversarial_weight": 5},
    {"aspect_weight": 3, "contrastive_weight": 5, "implicit_weight": 1.6},
)
_LEAST_MINORITY = 30
_LEAST_GAIN = 0.003


def choose_settings(
    rows: Rows, settings: Settings, seed: int, fixed: Collection[str] = ()
) -> Settings:
    """Try other settings, except the `fixed` ones, with a source standing in for the target.

    The real target plays no part. With too few rows to judge by, nothing changes.
    """
    held_out = _mock_target(rows, seed)
    if held_out is None:
        return settings
    mock, truth = rows.subset(~held_out, rows.vectors[held_out]), rows.labels[held_out]
    best = replace(settings, target_shares=None)
    # A term that is off stays off: a weight of 0 does so by itself.
    if settings.implicit_weight == 1:
        fixed = {*fixed, "implicit_weight"}
    annotation = annotate(mock, best, seed)
    # A gain that one or two rows could cause is chance.
    margin = max(_LEAST_GAIN, 0.5 / _minority(truth))

    def score(head: Head) -> float:
        return macro_f1(truth, calibrated(head, mock, best).logits(mock.target).argmax(axis=1))

    heads = checkpoints(mock, annotation, best, seed)
    best_score = score(heads[best.steps])
    for factors in _TRIALS:
        free = {name: getattr(best, name) * by for name, by in factors.items() if name not in fixed}
        if (trial := replace(best, **free)) != best:
            trained = checkpoints(mock, annotation, trial, seed)
            if (trial_score := score(trained[trial.steps])) > best_score + margin:
                best, best_score, heads = trial, trial_score, trained
    if "steps" not in fixed and (early := {n: score(heads[n]) for n in heads if n < best.steps}):
        steps = max(early, key=early.__getitem__)
        if early[steps] > best_score + margin:
            best = replace(best, steps=steps)
    return replace(best, target_shares=settings.target_shares)


def macro_f1(truth: Ints, predicted: Ints) -> float:
    """The mean F1 over the classes in `truth`."""
    return float(f1_score(truth, predicted, labels=np.unique(truth), average="macro"))


def some_of_each(rows: Rows, share: float, seed: int) -> Bools:
    """A random `share` of each class of each source, rounded down."""
    order = np.random.default_rng(seed).permutation(len(rows.labels))
    groups = (rows.domains * rows.n_classes + rows.labels)[order]
    chosen = np.zeros(len(order), np.bool_)
    for group in np.unique(groups):
        members = order[groups == group]
        chosen[members[: int(share * len(members))]] = True
    return chosen


def _mock_target(rows: Rows, seed: int) -> Bools | None:
    """The smallest source that can be judged and spared, or else a quarter of every source."""
    sources = (rows.domains == source for source in rows.counts.sum(axis=1).argsort(kind="stable"))
    for held_out in chain(sources, [some_of_each(rows, 0.25, seed)]):
        rest = rows.labels[~held_out]
        can_be_spared = len(rest) >= held_out.sum() / 2 and np.isin(rows.labels, rest).all()
        if _minority(rows.labels[held_out]) >= _LEAST_MINORITY and can_be_spared:
            return held_out
    return None


def _minority(labels: Ints) -> int:
    return len(labels) - int(np.bincount(labels).max(initial=0))
