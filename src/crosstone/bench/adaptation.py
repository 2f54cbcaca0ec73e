"""What each part of adaptation is worth, in the default recipe and in SymAsym."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crosstone.bench.harness import Bench, Table
from crosstone.bench.rows import Row, without_shared
from crosstone.bench.symasym import fine_tuned, frozen
from crosstone.bench.symasym.protocol import FULL, Run, Scores, labels_of
from crosstone.bench.symasym.tables import gains
from crosstone.bench.targets import BOARD, column, is_right, sample
from crosstone.methods.symasym.selection import macro_f1
from crosstone.model.adapted import AdaptedModel
from crosstone.model.dataset import Dataset
from crosstone.model.recipe import Recipe
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS, clean_texts

_SOURCES = ("sentences/yelp", "memd/books", "oats/food")
# For each part, a model without it and the same model with it.
_OF_THE_RECIPE = {
    "The teacher, with no target": ("head", "head and teacher"),
    "The target's class prior": ("head and teacher", "prior"),
    "Self-training and the teacher's threshold": ("prior", "adapted"),
    "All that the target's texts teach": ("head and teacher", "adapted"),
    "The same, if the encoder answers alone": ("head", "adapted, encoder alone"),
    "Three labelled files of other domains": ("adapted", "with sources"),
}
_OF_SYMASYM = {
    "Two sources in place of one": ("source-only", "pooled"),
    "Alignment as published": ("pooled", "pooled-alignment"),
    "The target's class prior": ("pooled", "pooled-shares"),
    "Alignment under that prior": ("without alignment", FULL),
    "The aspect loss": ("without aspect", FULL),
    "The contrastive loss": ("without contrastive", FULL),
    "The asymmetry terms": ("without asymmetry", FULL),
    "All, as published": ("pooled", "symasym-published"),
    "All, under the target's prior": ("pooled", FULL),
}
_UNDER_SHIFT = {
    "The target's class prior": ("pooled 10 unchanged", "pooled-shares 10 unchanged"),
    "All, as published": ("pooled 10 unchanged", "symasym-published 10 unchanged"),
}


def run(bench: Bench) -> list[Table]:
    def on_board(name: str) -> Run:
        rows = sample(bench, name)
        return {key: _scored(model, rows) for key, model in _models(bench, rows).items()}

    board = {name: [bench.cell(f"adaptation {name}", partial(on_board, name))] for name in BOARD}
    hotels = frozen.on_hotels(bench)
    trials = {
        "Default recipe": (board, _OF_THE_RECIPE),
        "SymAsym, fine-tuned": (fine_tuned.run_all(bench), _OF_SYMASYM),
        "SymAsym, frozen": (hotels, _OF_SYMASYM),
        "SymAsym, frozen, 10% positive": (hotels, _UNDER_SHIFT),
    }
    lines = [
        [method, part, *gains(results, *pair)]
        for method, (results, parts) in trials.items()
        for part, pair in parts.items()
    ]
    columns = ["Method", "Part", "Accuracy", "Macro-F1"]
    note = "The mean gain in points, ± its standard error over targets and seeds."
    return [Table("What each part of adaptation is worth", columns, lines, note)]


def _models(bench: Bench, rows: Sequence[Row]) -> dict[str, AdaptedModel]:
    adapt = partial(Recipe(Settings()).adapt, classes=SENTIMENTS)
    nothing, target = Dataset.of([]), Dataset.of(clean_texts(column(rows, "text")))
    unadapted, adapted = adapt(nothing, nothing), adapt(nothing, target)
    with_prior = copy.copy(unadapted)
    with_prior.prior = adapted.prior
    return {
        "head": _without_teacher(unadapted),
        "head and teacher": unadapted,
        "prior": with_prior,
        "adapted": adapted,
        "adapted, encoder alone": _without_teacher(adapted),
        "with sources": adapt(_sources(bench, rows), target),
    }


def _without_teacher(model: AdaptedModel) -> AdaptedModel:
    model = copy.copy(model)
    model.english = model.english and replace(model.english, teacher=None)
    return model


def _sources(bench: Bench, target: Sequence[Row]) -> Dataset:
    rows = (row | {"domain": name} for name in _SOURCES for row in sample(bench, name))
    kept = without_shared(rows, target)
    texts = clean_texts(column(kept, "text"))
    return Dataset.of(texts, labels=column(kept, "label"), domains=column(kept, "domain"))


def _scored(model: AdaptedModel, rows: Sequence[Row]) -> Scores:
    right, truth = is_right(model.scores(column(rows, "text")), rows), labels_of(rows)
    predicted = np.where(right, truth, 1 - truth)
    return {"accuracy": 100 * right.mean(), "f1": 100 * macro_f1(truth, predicted)}
