"""What each of the user's sources, and adaptation, is worth, with one source held out at a time."""

from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from crosstone.arrays import Floats
from crosstone.model.effort import Effort
from crosstone.model.legibility import TEACHER_LANGUAGES, among
from crosstone.model.sampling import shuffled_distinct, within
from crosstone.model.source_fit import NOT_ADAPTING, SourceSet
from crosstone.model.target_fit import Target, fit_cascade
from crosstone.model.voices import EncoderVoice, TeacherVoice
from crosstone.progress import progress

_MOCK_ROWS, _MOCK_CHARS = 300, 150_000
# A source's worth is measured on this many others, which keeps the work linear in their number.
_JUDGES = 2


def measure_gains(
    sources: SourceSet,
    teacher: TeacherVoice | None,
    effort: Effort,
    polar: bool,
    seed: int,
) -> dict[str, Any]:
    """Accuracies from 0 to 1, with None for what too few sources leave unmeasurable.

    Each source in turn is a mock target, whose labels only score the models trained on the rest.
    """
    rows = sources.rows
    names = sorted(set(rows.domains[sources.own]))
    worth: dict[str, list[float]] = {name: [] for name in names}
    lines: dict[str, dict[str, Any]] = {}
    for turn, name in enumerate(progress("Comparing sources", names, unit="sources")):
        members = np.flatnonzero(rows.domains == name)
        lines[name] = {"source": name, "rows": len(members), "unadapted": None, "adapted": None}
        order = members[shuffled_distinct(rows.texts[members], seed)]
        mock = within(order, rows.texts, _MOCK_ROWS, _MOCK_CHARS)
        keep = (rows.domains != name) & ~np.isin(rows.texts, rows.texts[mock])
        if len(set(rows.labels[keep])) < 2:
            continue
        vectors, truth = sources.vectors[mock], rows.labels[mock]

        def accuracy(scores: Floats, truth: Any = truth) -> float:
            offered = np.unique(truth) if len(set(truth)) > 1 else np.arange(scores.shape[1])
            return float(np.mean(offered[scores[:, offered].argmax(axis=1)] == truth))

        unadapted = accuracy(sources.head(vectors[:0], seed, keep, NOT_ADAPTING).logits(vectors))
        voice = EncoderVoice(sources.encoder, sources.head(vectors, seed, keep), polar)
        target = Target.unlabelled(rows.texts[mock].tolist())
        teachable = among(target.languages, TEACHER_LANGUAGES)
        small = replace(effort, student_rows=None)
        cascade = fit_cascade(voice, teacher, sources.usual, target, vectors, teachable, small)
        adapted = accuracy(cascade.answer(target.texts, teachable)[0])
        lines[name] |= {"unadapted": unadapted, "adapted": adapted}
        for other in (names[turn + 1 :] + names[:turn])[:_JUDGES]:
            fewer = keep & (rows.domains != other)
            if len(set(rows.labels[fewer])) > 1:
                head = sources.head(vectors[:0], seed, fewer, NOT_ADAPTING)
                worth[other].append(unadapted - accuracy(head.logits(vectors)))
    measured = [line for line in lines.values() if line["adapted"] is not None]
    gains = [line["adapted"] - line["unadapted"] for line in measured]
    return {
        "sources": [lines[n] | {"gain": fmean(worth[n]) if worth[n] else None} for n in names],
        "adaptation_gain": fmean(gains) if gains else None,
    }
