"""What each of the user's sources, and adaptation, is worth, with one source held out at a time."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from crosstone.arrays import Floats
from crosstone.model.cascade import ALWAYS_ASK
from crosstone.model.dataset import Dataset, among
from crosstone.model.learner import Learner
from crosstone.model.routing import TEACHER_LANGUAGES
from crosstone.progress import progress

_MOCK_ROWS, _MOCK_CHARS = 300, 150_000
# A source's worth is measured on this many others, which keeps the work linear in their number.
_JUDGES = 2


def measure_gains(learner: Learner, sources: Dataset, seed: int) -> dict[str, object]:
    """Accuracies from 0 to 1, with None for what too few sources leave unmeasurable.

    Each source in turn is a mock target, whose labels only score the models trained on the rest.
    """
    names, lines, gains = sorted(set(sources.domains)), [], []
    worth: dict[str, list[float]] = {name: [] for name in names}
    for turn, name in enumerate(progress("Comparing sources", names, unit="sources")):
        source = sources[sources.domains == name]
        mock = source.shuffled(seed).within(_MOCK_ROWS, _MOCK_CHARS)
        rest = sources[(sources.domains != name) & ~among(sources.texts, mock.texts)]
        before = after = None
        if (with_all := _head_accuracy(learner, rest, mock)) is not None:
            before, after = _without_and_with_target(learner, rest, mock)
            gains.append(after - before)
            for other in (names[turn + 1 :] + names[:turn])[:_JUDGES]:
                without = _head_accuracy(learner, rest[rest.domains != other], mock)
                if without is not None:
                    worth[other].append(with_all - without)
        lines.append({"source": name, "rows": len(source), "unadapted": before, "adapted": after})
    for line, differences in zip(lines, worth.values(), strict=True):
        line["gain"] = fmean(differences) if differences else None
    return {"sources": lines, "adaptation_gain": fmean(gains) if gains else None}


def _without_and_with_target(
    learner: Learner, sources: Dataset, mock: Dataset
) -> tuple[float, float]:
    """The accuracy of one head and teacher, without and with what the mock's texts teach them."""
    cascade, prior = learner.adapt(sources, replace(mock, labels=np.full(len(mock), None)))
    adapted, stages = cascade.answer(mock.texts, among(mock.languages, TEACHER_LANGUAGES))
    # The teacher answers the same reviews in both, so it earns neither any credit, and its answers
    # come from the cache.
    plain = replace(cascade.without_self_training(), ask_teacher_below=ALWAYS_ASK)
    unadapted, _ = plain.answer(mock.texts, stages == "teacher")
    return _accuracy(learner, mock, unadapted), _accuracy(learner, mock, adapted + np.log(prior))


def _head_accuracy(learner: Learner, sources: Dataset, mock: Dataset) -> float | None:
    if learner.own_classes and len(set(sources.labels)) < 2:
        return None
    return _accuracy(learner, mock, learner.scorer(sources).head.logits(mock.vectors))


def _accuracy(learner: Learner, mock: Dataset, logits: Floats) -> float:
    offered = among(learner.classes, mock.labels) | (len(set(mock.labels)) < 2)
    guesses = np.array(learner.classes)[offered][logits[:, offered].argmax(axis=1)]
    return float(np.mean(guesses == mock.labels))
