"""What each of the user's sources, and adaptation, is worth, with one source held out at a time."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from crosstone.arrays import Floats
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

    def accuracy(mock: Dataset, logits: Floats) -> float:
        offered = among(learner.classes, mock.labels) | (len(set(mock.labels)) < 2)
        guesses = np.array(learner.classes)[offered][logits[:, offered].argmax(axis=1)]
        return float(np.mean(guesses == mock.labels))

    def unadapted(mock: Dataset, rest: Dataset) -> float | None:
        if learner.own_classes and len(set(rest.labels)) < 2:
            return None
        return accuracy(mock, learner.scorer(rest).head.logits(mock.vectors))

    names, lines, gains = sorted(set(sources.domains)), [], []
    worth: dict[str, list[float]] = {name: [] for name in names}
    for turn, name in enumerate(progress("Comparing sources", names, unit="sources")):
        source = sources[sources.domains == name]
        mock = source.shuffled(seed).within(_MOCK_ROWS, _MOCK_CHARS)
        rest = sources[(sources.domains != name) & ~among(sources.texts, mock.texts)]
        before, after = unadapted(mock, rest), None
        if before is not None:
            cascade, prior = learner.adapt(rest, replace(mock, labels=np.full(len(mock), None)))
            logits, _ = cascade.answer(mock.texts, among(mock.languages, TEACHER_LANGUAGES))
            after = accuracy(mock, logits + np.log(prior))
            gains.append(after - before)
            for other in (names[turn + 1 :] + names[:turn])[:_JUDGES]:
                if (without := unadapted(mock, rest[rest.domains != other])) is not None:
                    worth[other].append(before - without)
        lines.append({"source": name, "rows": len(source), "unadapted": before, "adapted": after})
    for line, differences in zip(lines, worth.values(), strict=True):
        line["gain"] = fmean(differences) if differences else None
    return {"sources": lines, "adaptation_gain": fmean(gains) if gains else None}
