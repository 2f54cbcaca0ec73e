"""How far to believe the answers: the expected accuracy, and class shares with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, normalised
from crosstone.insights.audit import Audit
from crosstone.methods.fitted import probability_column
from crosstone.methods.shift import estimate_prior, with_prior
from crosstone.model.settings import Settings

POLAR = ("negative", "positive")
NO_OPINIONS = "no opinions"
_Z = 1.645  # 90% intervals
_LEAST_EVIDENCE = 5
_LEAST_PRECISION, _LEAST_RECALL, _UNSEEN = 0.25, 0.7, 0.01
# A file in which fewer reviews than this share are plainly for or against holds no opinions.
_LEAST_OPINIONS, _PLAIN = 0.02, 0.8


def assess(
    reviews: pl.DataFrame, classes: Sequence[str], prior: Floats | None, signs: Audit | None = None
) -> dict[str, Any]:
    """`reviews` has probabilities that assume `prior`, and `held_out_label` and `held_out_stars`.

    Those two are null except on random rows that the model didn't learn from. `given`, if it is
    there, has every label that a person gave.
    """
    scored = reviews.drop_nulls(probability_column(classes[0]))
    probabilities = scored.select(map(probability_column, classes)).to_numpy()
    posterior = _posterior(probabilities, prior, classes)
    judged = list(POLAR if set(POLAR) <= set(classes) else classes)
    columns = [list(classes).index(name) for name in judged]
    contest, said = posterior[:, columns] + 1e-9, probabilities[:, columns].argmax(axis=1)
    guess = pl.Series(judged).gather(said)

    def tally(column: str) -> tuple[int, int]:
        known = scored[column].is_in(judged).fill_null(False)
        return int(known.sum()), int((guess == scored[column]).filter(known).sum())

    checked, stars = tally("held_out_label"), tally("held_out_stars")
    evidence = {"checked rows": checked, "stars": stars}
    basis = next((b for b, (rows, _) in evidence.items() if rows >= _LEAST_EVIDENCE), "confidence")
    implied_error = 1 - contest[np.arange(len(said)), said].sum() / contest.sum()
    low, middle, high = _accuracy(
        implied_error, signs or Audit(), contest.sum(), *evidence.get(basis, (0, 0))
    )
    baseline = round(float(normalised(contest.sum(axis=0)).max()), 4)
    expected = {"polarity": middle, "low": low, "high": high, "basis": basis, "baseline": baseline}
    if basis != "checked rows" and np.mean(contest.sum(axis=1) > _PLAIN) < _LEAST_OPINIONS:
        expected, stars = dict.fromkeys(expected) | {"basis": NO_OPINIONS}, (0, 0)
    shares, bounds = _shares(reviews, posterior, classes)
    return {
        "shares": dict(zip(classes, shares.round(4).tolist(), strict=True)),
        "share_intervals": dict(zip(classes, bounds.round(4).tolist(), strict=True)),
        "expected_accuracy": expected,
        "stars": {"agreement": round(stars[1] / stars[0], 4), "rows": stars[0]}
        if stars[0]
        else None,
    }


def _posterior(probabilities: Floats, prior: Floats | None, classes: Sequence[str]) -> Floats:
    """The probabilities under this file's own class prior, in place of the one that they assume."""
    if prior is None or not len(probabilities):
        return probabilities
    # Mixed reviews all look a little neutral, which the estimate would add up to many neutral ones
    # and no negative one. So it is tied loosely to the counts.
    counted = np.bincount(probabilities.argmax(axis=1), minlength=len(classes)) / len(probabilities)
    most = np.where(np.array(classes) == "neutral", counted / _LEAST_RECALL + _UNSEEN, 1)
    own = estimate_prior(probabilities, prior, strength=1).clip(_LEAST_PRECISION * counted, most)
    return with_prior(probabilities, prior, normalised(own))


def _accuracy(
    implied_error: float, signs: Audit, reviews: float, rows: int, right: int
) -> list[float]:
    """The 5th, 50th and 95th percentiles. Confidence is the prior; held-out rows, the evidence."""
    errors = np.linspace(0.0005, 0.9995, 2000)
    unseen = (
        Settings.novelty_error * signs.novelty + Settings.disagreement_error * signs.disagreement
    )
    expected = implied_error + Settings.hidden_error + unseen
    # Far from the training data less is known, and on few reviews luck adds to the scatter.
    spread = Settings.error_scatter + Settings.novelty_scatter * signs.novelty
    scatter = np.sqrt(spread**2 + np.log1p(1 / (expected * reviews)))
    usual = normalised(np.exp(-((np.log(errors / expected) / scatter) ** 2) / 2) / errors)
    prior = usual + Settings.other_question * (normalised(1 - errors) - usual)
    fit = right * np.log1p(-errors) + (rows - right) * np.log(errors)
    cumulative = np.cumsum(normalised(prior * np.exp(fit - fit.max())))
    return [round(float(1 - errors[np.searchsorted(cumulative, q)]), 4) for q in (0.95, 0.5, 0.05)]


def _shares(
    reviews: pl.DataFrame, posterior: Floats, classes: Sequence[str]
) -> tuple[Floats, Floats]:
    """The shares and their bounds. A labelled review counts as its label."""
    labels = reviews.select(pl.coalesce("^(given|held_out_label)$")).to_series()
    is_scored = reviews[probability_column(classes[0])].is_not_null()
    is_open = ~labels.is_in(classes).fill_null(False).filter(is_scored).to_numpy()
    labelled = np.array([(labels == name).sum() for name in classes])
    total = labelled.sum() + is_open.sum()
    least, rest = labelled / total, is_open.sum() / total
    held_out = reviews["held_out_label"].filter(is_scored)
    estimated, bias_variance = _estimated_shares(posterior, is_open, held_out, classes)
    shares = least + rest * estimated
    # Smoothed, so that one review doesn't give a share with no doubt.
    smooth = (shares * total + 1) / (total + 2)
    margin = _Z * np.sqrt(rest**2 * bias_variance + smooth * (1 - smooth) / total)
    return shares, np.clip([shares - margin, shares + margin], least, least + rest).T


def _estimated_shares(
    posterior: Floats, is_open: Bools, labels: pl.Series, classes: Sequence[str]
) -> tuple[Floats, Floats]:
    """Mean probabilities allow for the model's errors, as counts of its labels would not.

    Checked rows then correct what bias remains, as far as their number allows.
    """
    said = np.eye(len(classes))[posterior.argmax(axis=1)]
    error = np.abs(said - posterior).mean(axis=0)
    shares = posterior[is_open].sum(axis=0) / max(is_open.sum(), 1)
    bias_variance = (Settings.share_bias * error) ** 2 + 1e-9
    known = labels.is_in(classes).fill_null(False).to_numpy()
    if known.sum() >= _LEAST_EVIDENCE:
        truth = labels.to_numpy()[known, None] == np.array(classes)
        misses = truth - posterior[known]
        noise = np.maximum(misses.var(axis=0), error / 2 + 1e-9) / known.sum()
        # A bias too large to be luck is believed, whatever the usual one is.
        bias_variance = np.maximum(bias_variance, misses.mean(axis=0) ** 2 - 2 * noise)
        weight = bias_variance / (bias_variance + noise)
        shares = normalised((shares + weight * misses.mean(axis=0)).clip(1e-9))
        bias_variance *= 1 - weight
    return shares, bias_variance
