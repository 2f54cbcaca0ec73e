"""How the files were read, what was left out, and how the figures are made."""

import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.findings.noise import FALSE_ALARMS
from crosstone.report.phrases import count, listed
from crosstone.reviews import Reading

_MOST_REASONS = 5


def columns_read(reading: Reading) -> list[tuple[str, str]]:
    """Each role, and the column that filled it."""

    def named(column: str) -> str:
        if reading.has_header:
            return f"“{column}”"
        return f"column {int(column.rpartition('_')[2]) + 1}"

    scale = ", from {:g} to {:g}".format(*reading.scale) if reading.scale else ""
    roles = [
        ("Title", reading.title, ""),
        ("Rating", reading.rating, scale),
        ("Date", reading.date, ""),
        ("Grouped by", reading.group, ""),
        ("Version", reading.version, ""),
    ]
    return [
        ("Rows", f"{reading.records:,}"),
        *([("Text", listed(map(named, reading.text)))] if reading.text else []),
        *((role, named(column) + more) for role, column, more in roles if column is not None),
    ]


def left_out(evidence: Evidence, findings: Findings) -> list[str]:
    """Account for every row that the figures don't count."""
    lines = []
    if findings.repeats:
        lines.append(
            f"{count(findings.repeats, 'row')} repeated an earlier review. "
            "Each repeated review is counted once."
        )
    unscored = (
        evidence.reviews.select("sentiment", "note")
        .collect()
        .filter(~findings.repeated & pl.col("sentiment").is_null())
    )
    reasons = unscored["note"].cast(pl.String).fill_null("no text").value_counts()
    ranked = reasons.sort("count", "note", descending=[True, False])
    for reason, rows in ranked.head(_MOST_REASONS).iter_rows():
        lines.append(f"{count(rows, 'row')} could not be scored: {reason.rstrip('.')}.")
    if others := int(ranked["count"].slice(_MOST_REASONS).sum()):
        lines.append(f"{count(others, 'row')} could not be scored for other reasons.")
    undated = findings.tally.reviews["date"].null_count()
    if 0 < undated < findings.counted:
        lines.append(f"Changes over time leave out {count(undated, 'review')} without a date.")
    lines.append(
        "Columns that could identify a reviewer are left out. Writers' names, e-mail addresses, "
        "phone numbers and the owner's replies are removed from the text."
    )
    return lines


def method(evidence: Evidence, findings: Findings) -> list[str]:
    """What a careful reader would ask about the figures."""
    lines = ["A language model read each review. It can miss sarcasm and unusual wording."]
    if findings.aspects.height:
        lines.append(
            "A review counts once for each theme that it raises, so a happy review can hold a "
            "complaint. Themes are less certain than a review's overall tone, and their ranges "
            "(95%) allow for chance but not for misreading."
        )
        if evidence.is_hasty:
            lines.append(
                "To save time on a large file, a smaller model found many of the opinions. It "
                "misses some that the slowest effort, “best”, would find."
            )
        found = findings.aspects.filter("discovered")["aspect"]
        if 0 < len(found) < findings.aspects.height:
            lines.append(f"Besides the topics asked for, the reviews brought up {listed(found)}.")
    if findings.themes["impact"].count():
        lines.append(
            "A theme's gain comes from comparing the ratings of reviews with and without it, "
            "allowing for the other themes. It is an association, and no proof of cause."
        )
    if findings.trends_tested or findings.groups.height:
        lines.append(
            "A change or a difference is named only when it stands out after allowing for "
            f"everything that was tested. Chance alone would put a change into at most 1 report in "
            f"{1 / FALSE_ALARMS:.0f}, and the same goes for differences."
        )
    return lines
