"""How far to believe the answers: the expected accuracy, and class shares with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from crosstone.arrays import Floats, normalised
from crosstone.methods.fitted import probability_column

POLAR = ("negative", "positive")
_Z = 1.645  # 90% intervals

# Set on public data that is off the board: how the true error rate scatters, as a factor, around
# the one that confidence implies, and how often labels ask a different question altogether.
_ERROR_SCATTER = 0.25
_OTHER_QUESTION = 0.02
# The bias that a share may have, as a multiple of the error rate of its class.
_SHARE_BIAS = 0.35
_LEAST_EVIDENCE = 5


def assess(reviews: pl.DataFrame, classes: Sequence[str]) -> dict[str, Any]:
    """`reviews` has the model's probabilities, and `held_out_label` and `held_out_stars`.

    Those two are null except on random rows that the model didn't learn from.
    """
    scored = reviews.drop_nulls(probability_column(classes[0]))
    probabilities = scored.select(map(probability_column, classes)).to_numpy()
    judged = list(POLAR if set(POLAR) <= set(classes) else classes)
    contest = probabilities[:, [list(classes).index(name) for name in judged]] + 1e-9
    guess = pl.Series(judged).gather(contest.argmax(axis=1))

    def tally(column: str) -> tuple[int, int]:
        known = scored[column].is_in(judged).fill_null(False)
        return int(known.sum()), int((guess == scored[column]).filter(known).sum())

    checked, stars = tally("held_out_label"), tally("held_out_stars")
    evidence = {"checked rows": checked, "stars": stars}
    basis = next((b for b, (rows, _) in evidence.items() if rows >= _LEAST_EVIDENCE), "confidence")
    implied_error = 1 - contest.max(axis=1).sum() / contest.sum()
    low, middle, high = _accuracy(implied_error, len(scored), *evidence.get(basis, (0, 0)))
    shares, margin = _shares(probabilities, scored["held_out_label"], classes)
    bounds = np.column_stack([shares - margin, shares + margin]).clip(0, 1)
    return {
        "shares": dict(zip(classes, shares.round(4).tolist(), strict=True)),
        "share_intervals": dict(zip(classes, bounds.round(4).tolist(), strict=True)),
        "expected_accuracy": {
            "polarity": middle,
            "low": low,
            "high": high,
            "basis": basis,
            "baseline": round(float(normalised(contest.sum(axis=0)).max()), 4),
        },
        "stars": {"agreement": round(stars[1] / stars[0], 4), "rows": stars[0]}
        if stars[0]
        else None,
    }


def _accuracy(implied_error: float, reviews: int, rows: int, right: int) -> list[float]:
    """The 5th, 50th and 95th percentiles. Confidence is the prior; held-out rows, the evidence."""
    errors = np.linspace(0.0005, 0.9995, 2000)
    # No model is as sure as its surest answers, and on few reviews luck adds to the scatter.
    expected = max(implied_error, 0.015)
    scatter = np.sqrt(_ERROR_SCATTER**2 + np.log1p(1 / (expected * reviews)))
    usual = normalised(np.exp(-((np.log(errors / expected) / scatter) ** 2) / 2) / errors)
    prior = (1 - _OTHER_QUESTION) * usual + _OTHER_QUESTION * normalised(1 - errors)
    fit = right * np.log1p(-errors) + (rows - right) * np.log(errors)
    cumulative = np.cumsum(normalised(prior * np.exp(fit - fit.max())))
    return [round(float(1 - errors[np.searchsorted(cumulative, q)]), 4) for q in (0.95, 0.5, 0.05)]


def _shares(
    probabilities: Floats, labels: pl.Series, classes: Sequence[str]
) -> tuple[Floats, Floats]:
    """Mean probabilities allow for the model's errors, as counts of its labels would not.

    Checked rows then correct what bias remains, as far as their number allows.
    """
    said = np.eye(len(classes))[probabilities.argmax(axis=1)]
    error = np.abs(said - probabilities).mean(axis=0)
    # The model holds every class's share off zero when it scores. Squaring takes that back out.
    probabilities = normalised(probabilities**2)
    shares = probabilities.mean(axis=0)
    bias_variance = (_SHARE_BIAS * error) ** 2 + 1e-9
    known = labels.is_in(classes).fill_null(False).to_numpy()
    if known.sum() >= _LEAST_EVIDENCE:
        truth = labels.to_numpy()[known, None] == np.array(classes)
        misses = truth - probabilities[known]
        noise = np.maximum(misses.var(axis=0), error / 2 + 1e-9) / known.sum()
        # A bias too large to be luck is believed, whatever the usual one is.
        bias_variance = np.maximum(bias_variance, misses.mean(axis=0) ** 2 - 2 * noise)
        weight = bias_variance / (bias_variance + noise)
        shares = normalised((shares + weight * misses.mean(axis=0)).clip(1e-9))
        bias_variance *= 1 - weight
    # Smoothed, so that one review doesn't give a share with no doubt.
    smooth = (shares * len(probabilities) + 1) / (len(probabilities) + 2)
    return shares, _Z * np.sqrt(bias_variance + smooth * (1 - smooth) / len(probabilities))
