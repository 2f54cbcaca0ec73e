"""How far to believe the report, in words."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.trust import POLAR
from crosstone.report.phrases import between, capital, count, listed, percent
from crosstone.report.statements import FEW_REVIEWS

_NEARLY_ALL = 0.9
_NO_OPINIONS = (
    "No opinions were found, so there is no accuracy to estimate. "
    "Check that the right column was read as the text."
)


@dataclass(frozen=True)
class Trust:
    """The expected accuracy, what it rests on, and any reasons for care."""

    accuracy: str | None
    meaning: str
    checks: list[str]
    cautions: list[str]


def trust(evidence: Evidence, findings: Findings) -> Trust:
    expected, stars = evidence.trust["expected_accuracy"], evidence.trust["stars"]
    accuracy, baseline = expected["polarity"], expected["baseline"]
    checks, cautions = [], []
    if stars:
        checks.append(
            f"The model agrees with the rating in {round(stars['agreement'] * stars['rows']):,} of "
            f"{count(stars['rows'], 'review')} whose ratings it did not learn from."
        )
    if expected["basis"] == "checked rows":
        checks.append("The estimate rests on rows that a person checked.")
    elif expected["basis"] == "confidence":
        checks.append("This is the model's own estimate, and may be too hopeful.")
    if findings.counted < FEW_REVIEWS:
        cautions.append(f"With only {count(findings.counted, 'review')}, every share is rough.")
    if foreign := _foreign_share(evidence.reviews.select("language", "sentiment").collect()):
        cautions.append(f"{percent(foreign)} of reviews are not in English: expect more mistakes.")
    if accuracy is None:
        return Trust(None, _NO_OPINIONS, checks, cautions)
    if baseline is not None:
        checks.append(f"{capital(against_guessing(evidence, findings))}.")
    intervals = evidence.trust["share_intervals"]
    likely = listed(f"{between(*intervals[name])} {name}" for name in evidence.classes)
    checks.append(
        "The shares in this report are plain counts. Allowing for chance and for the model's "
        f"mistakes, the reviews are likely {likely}."
    )
    tones = Counter(findings.tally.reviews["sentiment"])
    if wrong := [
        f"too {'many' if side == 'fewer' else 'few'} as {name}"
        for name in evidence.classes
        if (side := probably(tones[name] / max(findings.counted, 1), *intervals[name]))
    ]:
        checks.append(f"So the model has probably counted {listed(wrong)}.")
    if expected["low"] < 0.65:
        cautions.append("Read some reviews before acting on a figure.")
    kind = "positive and negative reviews" if evidence.polar else "reviews"
    meaning = (
        f"of {kind} are expected to be read correctly "
        f"(likely between {percent(expected['low'])} and {expected['high']:.0%})."
    )
    return Trust(percent(accuracy), meaning, checks, cautions)


def against_guessing(evidence: Evidence, findings: Findings) -> str:
    """How the expected accuracy compares with always giving one answer."""
    expected = evidence.trust["expected_accuracy"]
    accuracy, baseline = expected["polarity"], expected["baseline"]
    if baseline >= max(accuracy, _NEARLY_ALL):
        tones = Counter(findings.tally.reviews["sentiment"])
        usual = max(POLAR if evidence.polar else evidence.classes, key=tones.__getitem__)
        which = "that take a side are " + usual if evidence.polar else f"are “{usual}”"
        return f"nearly all the reviews {which}, so accuracy says little here"
    guess = "commoner of positive and negative" if evidence.polar else "commonest class"
    as_well = "do as well, at" if baseline >= accuracy else "score"
    return f"always guessing the {guess} would {as_well} {percent(baseline)}"


def probably(counted: float, low: float, high: float) -> str:
    """Whether a class has "more" or "fewer" than were counted, if its range misses their share."""
    counted, low, high = (round(100 * share) for share in (counted, low, high))
    return "more" if counted < low else "fewer" if counted > high else ""


def _foreign_share(reviews: pl.DataFrame) -> float:
    """The share of scored reviews in another language, if it is enough to mention."""
    languages = reviews["language"].cast(pl.String).filter(reviews["sentiment"].is_not_null())
    share = float((~languages.is_in(["en", "und"])).sum()) / max(len(languages), 1)
    return share if share >= 0.1 else 0
