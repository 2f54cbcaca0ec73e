"""Whether the recipe knows how good it is, with no labels; and its three classes on tweets."""

from statistics import fmean

from crosstone.bench.harness import Bench, Table
from crosstone.bench.targets import AIRLINES, BOARD, DEVELOPMENT, as_bare_file
from crosstone.reviews import SENTIMENTS

OTHERS = (*BOARD, "tweets/american")


def run(bench: Bench) -> list[Table]:
    results = {name: as_bare_file(bench, name) for name in (*OTHERS, *DEVELOPMENT)}
    groups = {"The board and one more": OTHERS, "Development": DEVELOPMENT, "All": tuple(results)}
    airlines = {
        name: as_bare_file(bench, f"tweets/{name}", classes=SENTIMENTS) for name in AIRLINES
    }
    f1 = [result["macro_f1"] for result in airlines.values()]
    return [
        Table(
            "Estimates with no labels",
            [
                "Targets",
                "Accuracy: mean miss",
                "Accuracy covered, %",
                "Calibration error",
                "Positive share: mean miss",
                "Share covered, %",
            ],
            [_summary(name, [results[t] for t in targets]) for name, targets in groups.items()],
            "Misses are in points, and intervals are 90%.",
        ),
        Table(
            "Each target",
            ["Target", "Accuracy", "Expected", "Low", "High", "Positive share", "Estimated"],
            [
                [
                    name,
                    *(r[k] for k in ("accuracy", "polarity", "low", "high", "true_share", "share")),
                ]
                for name, r in results.items()
            ],
        ),
        Table("Three-class macro-F1 on tweets", [*AIRLINES, "Mean"], [[*f1, fmean(f1)]]),
    ]


def _summary(name: str, results: list[dict[str, float]]) -> list[object]:
    return [
        f"{name} ({len(results)})",
        fmean(abs(r["polarity"] - r["accuracy"]) for r in results),
        100 * fmean(r["low"] <= r["accuracy"] <= r["high"] for r in results),
        f"{fmean(r['calibration_error'] for r in results):.3f}",
        fmean(abs(r["share"] - r["true_share"]) for r in results),
        100 * fmean(r["share_low"] <= r["true_share"] <= r["share_high"] for r in results),
    ]
