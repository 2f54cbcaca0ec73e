"""How far to believe the report, in words."""

from dataclasses import dataclass

import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.report.phrases import between, count, listed, percent
from crosstone.report.statements import FEW_REVIEWS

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
    if foreign := _foreign_share(evidence.reviews):
        cautions.append(f"{percent(foreign)} of reviews are not in English: expect more mistakes.")
    if accuracy is None:
        return Trust(None, _NO_OPINIONS, checks, cautions)
    if baseline is not None:
        checks.append(f"Always giving the commonest answer would score {percent(baseline)}.")
    intervals = evidence.trust["share_intervals"]
    likely = listed(f"{between(*intervals[name])} {name}" for name in evidence.classes)
    checks.append(
        "The shares in this report are plain counts. Allowing for chance and for the model's "
        f"mistakes, the reviews are likely {likely}."
    )
    if expected["low"] < 0.65:
        cautions.append("Read some reviews before acting on a figure.")
    kind = "positive and negative reviews" if evidence.polar else "reviews"
    meaning = (
        f"of {kind} are expected to be read correctly "
        f"(likely between {percent(expected['low'])} and {expected['high']:.0%})."
    )
    return Trust(percent(accuracy), meaning, checks, cautions)


def _foreign_share(reviews: pl.DataFrame) -> float:
    """The share of scored reviews in another language, if it is enough to mention."""
    languages = reviews["language"].cast(pl.String).filter(reviews["sentiment"].is_not_null())
    share = float((~languages.is_in(["en", "und"])).sum()) / max(len(languages), 1)
    return share if share >= 0.1 else 0
