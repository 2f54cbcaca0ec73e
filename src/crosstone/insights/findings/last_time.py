"""The reviews beside those of last time: an earlier analysis, or the file of an earlier period."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import SUBJECT, Subject
from crosstone.insights.findings.score import Score
from crosstone.insights.findings.snapshots import Period, Snapshot, fingerprint
from crosstone.insights.findings.steps import FEWEST_PER_SIDE, FIGURES, direction, figures
from crosstone.insights.findings.tally import Tally

SAME_REVIEWS = "same reviews"
FEW_BEFORE, FEW_AFTER, FEW_NEWER = "too few before", "too few after", "too few newer"
# Everybody asks whether the negative share has moved, so it has a rate of false alarms of its own.
_HEADLINE_LEVEL = 0.05
# The part of its range by which the score must move to be worth a reader's attention.
_SMALLEST_MOVE = 0.01
# A subject that last time lacks may have gone unnoticed in this share of its reviews, or this many.
_UNNOTICED_SHARE, _UNNOTICED = 0.02, 3
_SCHEMA = pl.Schema({**SUBJECT, "direction": pl.String, "beyond_chance": pl.Boolean, **FIGURES})


@dataclass(frozen=True)
class Comparison:
    """What has changed since last time.

    Attributes
    ----------
    before, after : Period
        Last time, and this time.
    score_direction : {"rise", "fall"} or None
        Which way the score moved, if by more than chance.
    shares : polars.DataFrame
        Each class, aspect and theme, before and after. Those with a `direction` come first.
        `before` and `count_before` are null for one that last time's analysis didn't have.
    """

    before: Period
    after: Period
    score_direction: str | None
    shares: pl.DataFrame


@dataclass(frozen=True)
class NotCompared:
    """Why there is no comparison, although there is a last time.

    Attributes
    ----------
    why : {"same reviews", "too few before", "too few after", "too few newer"}
        The last is for an export that reaches back into last time's dates.
    before, after : Period
        The two sides that would have been compared.
    """

    why: str
    before: Period
    after: Period


def compare_with_last_time(tally: Tally, evidence: Evidence) -> Comparison | NotCompared | None:
    """The latest period's file beside the one before, or else the reviews since the snapshot."""
    overlaps = False
    if tally.periods:
        before, after = (Snapshot.of(tally, evidence, file) for file in tally.periods[-2:])
    elif evidence.previous:
        before = Snapshot.from_json(evidence.previous)
        if before.fingerprint == fingerprint(tally.records):
            return NotCompared(SAME_REVIEWS, before.period, before.period)
        # An export of all reviews so far holds last time's too, which would be compared with
        # themselves, and an older export would turn every rise into a fall.
        last = before.period.last_date
        overlaps = last is not None and (tally.records["date"] <= last).any()
        after = Snapshot.of(tally, evidence, after=last if overlaps else None)
        # Last time's counts say nothing of a theme that a person has since added or reshaped.
        unknown = set(map(tuple, evidence.previous.get("uncompared", ())))
        counts = {
            s: n for s, n in after.counts.items() if (s.question, s.kind, s.theme) not in unknown
        }
        after = replace(after, counts=counts)
    else:
        return None
    if after.period.reviews < FEWEST_PER_SIDE:
        return NotCompared(FEW_NEWER if overlaps else FEW_AFTER, before.period, after.period)
    if before.period.reviews < FEWEST_PER_SIDE:
        return NotCompared(FEW_BEFORE, before.period, after.period)
    moved = _score_direction(before.period.score, after.period.score)
    return Comparison(before.period, after.period, moved, _shares(before, after))


def _score_direction(before: Score | None, after: Score | None) -> str | None:
    if not before or not after or (before.worst, before.best) != (after.worst, after.best):
        return None
    chance = noise.Z_95 * np.hypot(before.standard_error, after.standard_error)
    if abs(after.value - before.value) < max(chance, _SMALLEST_MOVE * (after.best - after.worst)):
        return None
    return "rise" if after.value > before.value else "fall"


def _shares(before: Snapshot, after: Snapshot) -> pl.DataFrame:
    sizes, pairs = np.column_stack([before.sizes, after.sizes]), _paired(before, after)
    levels = _levels([key for key, counts in pairs.items() if counts.sum() >= noise.FEWEST_EVENTS])
    known = {subject.identity for subject in before.counts}
    rows = []
    for subject, counts in pairs.items():
        totals = sizes.sum(axis=0), counts.sum(axis=0)
        row = subject._asdict() | figures(*totals)
        is_theme = subject.theme is not None
        is_new = not subject.is_class and subject.identity not in known
        if is_new:
            counts[:, 0] = _unnoticed(before, subject)
            row |= {"before": None, "count_before": None}
        tested = sizes.sum(axis=0), counts.sum(axis=0)
        real = (
            subject in levels
            and not (is_new and direction(*tested) == "fall")
            and noise.real_gap(*tested, levels[subject])
            and noise.survives_length(sizes, counts, levels[subject])
        )
        told = real or (is_theme and is_new)
        moved = direction(*totals, from_nothing=is_theme or is_new) if told else None
        rows.append(row | {"direction": moved, "beyond_chance": real})
    gap = pl.col("after") - pl.col("before").fill_null(0)
    is_theme_row = pl.col("theme").is_not_null()
    # An aspect that moves with one of its themes is the same news again.
    explained = (is_theme_row & pl.col("beyond_chance")).any().over("aspect", "kind", gap > 0)
    return (
        pl.DataFrame(rows, _SCHEMA)
        .with_columns(pl.when(is_theme_row | ~explained).then("direction"))
        .sort(pl.col("direction").is_null(), -gap.abs(), maintain_order=True)
    )


def _unnoticed(before: Snapshot, subject: Subject) -> Ints:
    """The reviews, by band of length, that may have raised it last time without making a theme."""
    reviews = before.period.reviews
    found = [
        int(counts.sum())
        for other, counts in before.counts.items()
        if other.theme is not None and other.kind == subject.kind
    ]
    most = max(min(found, default=0), _UNNOTICED, _UNNOTICED_SHARE * reviews)
    running: Ints = np.rint(before.sizes.cumsum() * most / reviews).astype(np.int64)
    return np.diff(running, prepend=0)


def _paired(before: Snapshot, after: Snapshot) -> dict[Subject, Ints]:
    """The counts of everything that either side has, by band of length and side."""
    subjects = {subject.identity: subject for subject in (*before.counts, *after.counts)}
    pairs = {subject: np.zeros((len(after.sizes), 2), np.int64) for subject in subjects.values()}
    for side, snapshot in enumerate((before, after)):
        for subject, counts in snapshot.counts.items():
            pairs[subjects[subject.identity]][:, side] = counts
    return {key: counts for key, counts in pairs.items() if counts.any() or key.is_class}


def _levels(tested: list[Subject]) -> dict[Subject, float]:
    classes = [subject for subject in tested if subject.is_class]
    all_weights = sum(subject.weight for subject in tested if not subject.is_class)
    levels = {subject: noise.level_for(subject.weight, all_weights) for subject in tested}
    return levels | {subject: _HEADLINE_LEVEL / len(classes) for subject in classes}
