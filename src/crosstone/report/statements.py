"""The findings as sentences, which the page and the workbook share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.findings.comparisons import FEWEST_COMPARED
from crosstone.insights.findings.trends import resolution
from crosstone.report import phrases
from crosstone.report.phrases import capital, count, group_name, percent

Row: TypeAlias = Mapping[str, Any]

_FEW_REVIEWS = 50
_ENOUGH_FOR_TRENDS = 500
_NO_OPINIONS = (
    "No opinions were found, so there is no accuracy to estimate. "
    "Check that the right column was read as the text."
)


@dataclass(frozen=True)
class Statement:
    """A change or a difference: in a few words, in a sentence, and with figures and any doubt."""

    aspect: str | None
    sentiment: str
    group: str | None
    up: bool
    current: bool
    badge: str
    claim: str
    figures: str
    doubt: str

    @property
    def whole(self) -> str:
        return f"{self.claim} {self.figures} {self.doubt}".strip()


@dataclass(frozen=True)
class Trust:
    """How far to believe the report."""

    accuracy: str | None
    meaning: str
    checks: list[str]
    cautions: list[str]


def title(findings: Findings) -> str:
    return f"What {count(findings.counted, 'review')} say{'s' if findings.counted == 1 else ''}"


def subtitle(evidence: Evidence, findings: Findings) -> str:
    """Which files, and which dates."""
    names = [reading.name for reading in evidence.readings]
    parts = [phrases.listed(names) if len(names) <= 3 else count(len(names), "file")]
    dates = findings.tally.reviews["date"].drop_nulls().sort()
    if len(dates):
        parts.append(phrases.span(dates[0], dates[-1]))
    unscored = evidence.reviews.height - findings.counted - findings.repeats
    uncounted = [(findings.repeats, "repeat"), (unscored, "unscored row")]
    if left_out := [count(rows, noun) for rows, noun in uncounted if rows]:
        parts.append(f"{phrases.listed(left_out)} left out")
    return " · ".join(parts)


def subject(aspect: str | None, sentiment: str, polar: bool) -> str:
    """What is counted: "Complaints about noise" or "Negative reviews"."""
    if aspect is not None:
        return f"Complaints about {aspect}"
    return f"{capital(sentiment)} reviews" if polar else f"Reviews classed as “{sentiment}”"


def changes(evidence: Evidence, findings: Findings) -> list[Statement]:
    by_month = resolution(findings.tally.reviews["date"]) == "1mo"
    statements = []
    for row in findings.changes.iter_rows(named=True):
        since = phrases.month(row["since"]) if by_month else phrases.day(row["since"])
        up = row["direction"] == "rise"
        where = " " + _where(evidence, row["group"], row["by"]) if row["group"] else ""
        if row["latest"]:
            moved = f"have {'risen' if up else 'fallen'} since {since}"
        else:
            moved = f"{'rose' if up else 'fell'} for a time from {since}"
        figures = (
            f"From {percent(row['before'])} of reviews ({row['count_before']:,} of "
            f"{row['reviews_before']:,}) to {percent(row['after'])} ({row['count_after']:,} of "
            f"{row['reviews_after']:,})."
        )
        doubt = ""
        if row["mix"]:
            peers = groups_noun(evidence, findings.tally.peers)
            doubt = f"This may only reflect a different mix of {peers}."
        what = subject(row["theme"] or row["aspect"], row["sentiment"], evidence.polar)
        statements.append(
            _statement(
                row,
                up=up,
                current=row["latest"],
                badge=f"{'Up' if up else 'Down'} since {since}{where}",
                claim=f"{what} {moved}{where}.",
                figures=figures,
                doubt=doubt,
            )
        )
    return statements


def differences(evidence: Evidence, findings: Findings) -> list[Statement]:
    statements = []
    for row in findings.differences.iter_rows(named=True):
        up, where = row["direction"] == "higher", _where(evidence, row["group"], row["by"])
        doubt = f"This may only be because its reviews are {'longer' if up else 'shorter'}."
        what = subject(row["theme"] or row["aspect"], row["sentiment"], evidence.polar)
        statements.append(
            _statement(
                row,
                up=up,
                current=True,
                badge=f"{'More' if up else 'Less'} common {where}",
                claim=f"{what} are {'more' if up else 'less'} common {where}.",
                figures=f"{capital(percent(row['share']))} of its reviews ({row['count']:,} of "
                f"{row['reviews']:,}), against {percent(row['others'])} of the others.",
                doubt=doubt if row["wordier"] else "",
            )
        )
    return statements


def _where(evidence: Evidence, group: str, by: str = "group") -> str:
    prepositions = {"hotels": "at", "places": "at", "files": "in"}
    return f"{prepositions.get(groups_noun(evidence, by), 'for')} {group_name(group)}"


def _statement(row: Row, **words: Any) -> Statement:
    return Statement(row["aspect"], row["sentiment"], row["group"], **words)


def no_change(findings: Findings) -> str:
    """What to say about time when no change was found."""
    dates = findings.tally.reviews["date"].drop_nulls()
    if dates.n_unique() == 1:
        return "All the reviews have the same date, so no change can be seen."
    if not findings.trends_tested or len(dates) < _FEW_REVIEWS:
        return "There is too little to go on to tell a change from chance."
    nothing = "Nothing has risen or fallen by more than chance would explain."
    if len(dates) < _ENOUGH_FOR_TRENDS:
        return f"{nothing} With {len(dates)} dated reviews, only a large change would show."
    return nothing


def no_difference(findings: Findings) -> str:
    """What to say about the groups when no difference was found."""
    if findings.groups.filter(pl.col("reviews") >= FEWEST_COMPARED).height:
        return "None differs from the others by more than chance would explain."
    return "Each has too few reviews to tell a difference from chance."


def groups_noun(evidence: Evidence, by: str = "group") -> str:
    """What the groups are, in the plural, as far as the column's name tells."""
    if by == "group" and len(evidence.readings) > 1:
        return "files"
    header = " ".join(reading.group or "" for reading in evidence.readings).lower()
    nouns = {
        "hotels": ("hotel",),
        "products": ("product", "asin", "sku", "item"),
        "apps": ("appid", "app_", "app "),
        "places": ("place", "location", "branch", "store", "restaurant", "property", "site"),
    }
    return next((noun for noun, cues in nouns.items() if any(c in header for c in cues)), "groups")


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
    if findings.counted < _FEW_REVIEWS:
        cautions.append(f"With only {count(findings.counted, 'review')}, every share is rough.")
    if foreign := _foreign_share(evidence.reviews):
        cautions.append(f"{percent(foreign)} of reviews are not in English: expect more mistakes.")
    if accuracy is None:
        return Trust(None, _NO_OPINIONS, checks, cautions)
    if baseline is not None:
        checks.append(f"Always giving the commonest answer would score {percent(baseline)}.")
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
