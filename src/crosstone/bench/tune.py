"""Refitting the recipe's constants on the development targets, one at a time."""

import math
from dataclasses import replace
from statistics import fmean, pstdev

from crosstone.bench.harness import Bench, Table
from crosstone.bench.targets import AIRLINES, DEVELOPMENT, judge, sample
from crosstone.model.settings import Settings
from crosstone.progress import progress
from crosstone.reviews import SENTIMENTS

#: Those that set how accurate a bare English file is. The others are budgets or promises.
TUNED = (
    "head_scale",
    "vote_weight",
    "head_weight",
    "teacher_weight",
    "teacher_penalty",
    "self_training_penalty",
    "prior_rows",
)
# A step multiplies or divides a scale or weight by the first, and anything else by the second.
_FINE, _COARSE = 1.1, 2.0
# The loss is the log-loss, plus this much for each point by which the positive share is missed.
_SHARE_COST = 0.03
_LEAST_GAIN = 0.0005


def run(bench: Bench) -> list[Table]:
    targets = [sample(bench, name) for name in DEVELOPMENT]
    targets += [sample(bench, f"tweets/{name}", SENTIMENTS) for name in AIRLINES[:3]]

    def results(settings: Settings) -> list[dict[str, float]]:
        return bench.cell(f"tune {settings}", lambda: [judge(rows, settings) for rows in targets])

    def loss(settings: Settings) -> float:
        return fmean(r["log_loss"] + _SHARE_COST * _share_miss(r) for r in results(settings))

    shipped = best = Settings()
    for name in progress("Refitting", TUNED[:1] if bench.quick else TUNED * 2, unit="constants"):
        step = _FINE if name.endswith(("_scale", "_weight")) else _COARSE
        for factor in (step, 1 / step):
            while loss(trial := _scaled(best, name, factor)) < loss(best) - _LEAST_GAIN:
                best = trial
    figures = [_figures(results(settings)[: len(DEVELOPMENT)]) for settings in (shipped, best)]
    return [
        Table(
            "Constants",
            ["In model/settings.py", "Shipped", "Refitted"],
            [[name, *(f"{getattr(s, name):g}" for s in (shipped, best))] for name in TUNED],
        ),
        Table(
            "On the development targets",
            ["Figure", "Shipped", "Refitted"],
            [[name, *(f"{each[name]:.2f}" for each in figures)] for name in figures[0]],
        ),
    ]


def _scaled(settings: Settings, name: str, factor: float) -> Settings:
    return replace(settings, **{name: float(f"{getattr(settings, name) * factor:.2g}")})  # type: ignore[arg-type]


def _share_miss(result: dict[str, float]) -> float:
    return abs(result["share"] - result["true_share"])


def _figures(results: list[dict[str, float]]) -> dict[str, float]:
    ratios = [math.log(max(100 - r["accuracy"], 1) / (100 - r["polarity"])) for r in results]
    return {
        "Accuracy, %": fmean(r["accuracy"] for r in results),
        "Positive share: mean miss, points": fmean(map(_share_miss, results)),
        "Expected less true accuracy, points, which the `_error` constants even out": fmean(
            r["polarity"] - r["accuracy"] for r in results
        ),
        "Scatter of the log error rate, which bounds the `_scatter` constants": pstdev(ratios),
    }
