"""The user's own score: the mean rating, or the Net Promoter Score."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.noise import Z_95

_PASSIVE, _PROMOTER = 7, 9
# Imagined answers at the bottom, middle and top of the scale keep the interval honest where few
# people answered, or all agree (the adjusted Wald interval).
_IMAGINED = (0.75, 1.5, 0.75)


@dataclass(frozen=True)
class Score:
    """The score of every rated record, with or without a comment.

    Attributes
    ----------
    name : {"rating", "nps"}
        Whether it is the mean rating or the Net Promoter Score.
    value, low, high, standard_error : float
        The score, its 95% interval and its standard error.
    worst, best : float
        The ends of its range, which for NPS are -100 and 100.
    rated : int
        How many records have a rating.
    commented : float
        The share of those that have a comment too.
    promoters, passives, detractors : int or None
        For NPS, how many gave 9 or 10, 7 or 8, and less.
    """

    name: str
    value: float
    low: float
    high: float
    standard_error: float
    worst: float
    best: float
    rated: int
    commented: float
    promoters: int | None
    passives: int | None
    detractors: int | None


def score_of(records: pl.DataFrame, evidence: Evidence) -> Score | None:
    """The score of these records, unless none is rated."""
    rated = records.select("commented", points=points(evidence)).drop_nulls("points")
    if evidence.scale is None or rated.is_empty():
        return None
    worst, best = (-100, 100) if evidence.is_nps else evidence.scale
    given = rated["points"].to_numpy()
    padded = np.r_[given, worst, (worst + best) / 2, best]
    weights = np.r_[np.ones(len(given)), _IMAGINED]
    centre = np.average(padded, weights=weights)
    error = np.sqrt(np.average((padded - centre) ** 2, weights=weights) / weights.sum())
    low, high = np.clip([centre - Z_95 * error, centre + Z_95 * error], worst, best).tolist()
    value = float(given.mean())
    promoters, passives, detractors = (
        int((given == mark).sum()) if evidence.is_nps else None for mark in (best, 0, worst)
    )
    return Score(
        name="nps" if evidence.is_nps else "rating",
        value=value,
        low=min(low, value),
        high=max(high, value),
        standard_error=float(error),
        worst=worst,
        best=best,
        rated=rated.height,
        commented=int(rated["commented"].sum()) / rated.height,
        promoters=promoters,
        passives=passives,
        detractors=detractors,
    )


def points(evidence: Evidence) -> pl.Expr:
    """What each record's rating adds to the score, which is the mean of these."""
    rating = pl.col("rating")
    if evidence.is_nps:
        return 100.0 * (rating >= _PROMOTER) - 100.0 * (rating < _PASSIVE)
    return rating.clip(*evidence.scale) if evidence.scale else rating
