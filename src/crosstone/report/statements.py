"""Changes and differences as sentences, which the page, the workbook and the terminal share."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from crosstone.insights.findings import Comparison, Evidence, Findings
from crosstone.insights.findings.comparisons import FEWEST_COMPARED
from crosstone.insights.findings.last_time import FEW_BEFORE, FEW_NEWER, SAME_REVIEWS, NotCompared
from crosstone.insights.findings.steps import FEWEST_PER_SIDE
from crosstone.insights.findings.trends import resolution
from crosstone.report import phrases
from crosstone.report.groups import Grouping
from crosstone.report.links import Filters, Link, Row, Sentence, between_dates, filters_of, joined
from crosstone.report.phrases import capital, percent

FEW_REVIEWS = 50
NO_VERSION_CHANGE = "No theme came or went with a version by more than chance would explain."
_ENOUGH_FOR_TRENDS = 500
_DAY = datetime.timedelta(days=1)
_SUBJECTS = {"complaint": "Complaints", "request": "Requests", "praise": "Compliments"}
_UP = ("rise", "new", "higher")
_MOVES = {
    "rise": ("Up", "have risen"),
    "fall": ("Down", "have fallen"),
    "new": ("New", "are new"),
    "gone": ("Gone", "have stopped"),
}


@dataclass(frozen=True)
class Statement:
    """A change or a difference: in a few words, in a sentence, and with figures and any doubt.

    `row` is the row of the findings that it tells, and `filters` find its reviews.
    """

    row: Row
    filters: Filters
    badge: str
    claim: Link
    figures: Sentence
    doubt: str = ""
    current: bool = True

    @property
    def up(self) -> bool:
        return self.row["direction"] in _UP

    @property
    def style(self) -> str:
        return style_of(self.row)

    @property
    def whole(self) -> Sentence:
        return joined(" ", [self.claim, self.figures, self.doubt])


def style_of(row: Row) -> str:
    """Whether a move is bad news ("negative"), good news or neither."""
    if row["direction"] is None or row["sentiment"] not in ("negative", "positive"):
        return "neutral"
    worse = (row["direction"] in _UP) == (row["sentiment"] == "negative")
    return "negative" if worse else "positive"


def subject(row: Row, polar: bool) -> str:
    """What is counted. A theme's name may be a whole sentence, so it is given as an example."""
    if row["theme"] is not None:
        return f"{_SUBJECTS[row['kind']]} like “{capital(row['theme'])}”"
    if row["kind"] is not None:
        return f"Complaints about {row['aspect']}"
    name = row["sentiment"]
    return f"{capital(name)} reviews" if polar else f"Reviews classed as “{name}”"


def changes(
    evidence: Evidence, findings: Findings, groupings: Mapping[str, Grouping]
) -> list[Statement]:
    by_month = resolution(findings.tally.reviews["date"]) == "1mo"
    statements = []
    for row in findings.changes.iter_rows(named=True):
        since = phrases.month(row["since"]) if by_month else phrases.day(row["since"])
        badge, moved = _MOVES[row["direction"]]
        filters, where = filters_of(row), ""
        if row["group"] is not None:
            filters[row["by"]], where = row["group"], " " + groupings[row["by"]].where(row["group"])
        if row["latest"]:
            moved += f" since {since}"
        else:
            moved = f"{'rose' if row['direction'] == 'rise' else 'fell'} for a time from {since}"
        before = filters | between_dates(row["start"], row["since"] - _DAY)
        after = filters | between_dates(row["since"], None if row["latest"] else row["end"])
        mix = f"This may only reflect a different mix of {groupings[findings.tally.peers].noun}."
        statements.append(
            Statement(
                row,
                after,
                f"{badge} since {since}{where}",
                Link(f"{subject(row, evidence.polar)} {moved}{where}.", after),
                _figures(row, before, after),
                mix if row["mix"] else "",
                row["latest"],
            )
        )
    return statements


def since_last_time(
    evidence: Evidence, findings: Findings, groupings: Mapping[str, Grouping]
) -> list[Statement]:
    if not findings.last_time:
        return []
    earlier, later = sides(findings.last_time, findings)
    since = f"since {last_time_name(findings.last_time, groupings)}"
    statements = []
    for row in findings.last_time.shares.drop_nulls("direction").iter_rows(named=True):
        (badge, moved), filters = _MOVES[row["direction"]], filters_of(row)
        before = None if earlier is None else filters | earlier
        after = filters | later
        shown = before if before and row["direction"] == "gone" else after
        doubt = "They are too few to tell from chance."
        if row["before"] is None and row["theme"] is not None:
            badge, moved = "New theme", "have become a theme"
            doubt = "They are too few to say that they have risen."
        statements.append(
            Statement(
                row,
                shown,
                f"{badge} {since}",
                Link(f"{subject(row, evidence.polar)} {moved} {since}.", shown),
                _figures(row, before, after),
                "" if row["beyond_chance"] else doubt,
            )
        )
    return sorted(statements, key=lambda statement: bool(statement.doubt))


def sides(comparison: Comparison, findings: Findings) -> tuple[Filters | None, Filters]:
    """The filters for last time's reviews, if the list holds them, and for this time's."""
    before, after = comparison.before, comparison.after
    if before.file:
        return {"group": before.file}, {"group": after.file}
    overlap = after.reviews < findings.counted and before.last_date
    return None, between_dates(overlap + _DAY) if overlap else {}


def last_time_name(comparison: Comparison, groupings: Mapping[str, Grouping]) -> str:
    file = comparison.before.file
    return f"“{groupings['group'].label(file)}”" if file else "last time"


def not_compared(skipped: NotCompared, groupings: Mapping[str, Grouping]) -> str:
    """That a comparison which the reader expects was not made, and why."""
    before, after = skipped.before, skipped.after
    then, now = "last time", "this export"
    if before.file and after.file:
        then, now = (f"“{groupings['group'].label(file)}”" for file in (before.file, after.file))
    start = f"{phrases.capital(now)} was not compared with {then}, because"
    needed = f"and each side needs {FEWEST_PER_SIDE}"
    if skipped.why == SAME_REVIEWS:
        return f"{start} it holds the same reviews."
    if skipped.why == FEW_BEFORE:
        return f"{start} {then} had only {phrases.count(before.reviews, 'review')}, {needed}."
    newer = ""
    if skipped.why == FEW_NEWER and before.last_date:
        newer = f" dated after last time's latest ({phrases.day(before.last_date)})"
    if not after.reviews:
        return f"{start} it has no reviews{newer}."
    return f"{start} it has only {phrases.count(after.reviews, 'review')}{newer}, {needed}."


def version_changes(
    evidence: Evidence, findings: Findings, groupings: Mapping[str, Grouping]
) -> list[Statement]:
    """The newest versions first."""
    peers = groupings[findings.tally.peers]
    order = {key: rank for rank, key in enumerate(findings.versions["group", "version"].rows())}
    rows = findings.version_changes.to_dicts()
    rows.sort(key=lambda row: (-order[row["group"], row["version"]], row["direction"] not in _UP))
    verbs = {"rise": "rose", "fall": "fell", "new": "first appear", "gone": "stopped"}
    told, statements = set(), []
    for row in rows:
        filters, where = filters_of(row), f"in version {row['version']}"
        if row["group"] is not None:
            filters[peers.by], where = row["group"], f"{where} of {peers.label(row['group'])}"
        before = filters | {"version": row["first_version"], "through": row["previous_version"]}
        after = filters | {"version": row["version"], "through": row["last_version"]}
        shown = before if row["direction"] == "gone" else after
        statements.append(
            Statement(
                row,
                shown,
                f"{_MOVES[row['direction']][0]} {where}",
                Link(f"{subject(row, evidence.polar)} {verbs[row['direction']]} {where}.", shown),
                _figures(row, before, after),
                current=str(filters) not in told,
            )
        )
        told.add(str(filters))
    return statements


def differences(
    evidence: Evidence, findings: Findings, groupings: Mapping[str, Grouping]
) -> list[Statement]:
    statements = []
    for row in findings.differences.iter_rows(named=True):
        up, filters = row["direction"] in _UP, filters_of(row) | {row["by"]: row["group"]}
        common = f"{'more' if up else 'less'} common {groupings[row['by']].where(row['group'])}"
        doubt = f"This may only be because its reviews are {'longer' if up else 'shorter'}."
        figures = Sentence(
            f"{capital(percent(row['share']))} of its reviews (",
            Link(f"{row['count']:,}", filters),
            f" of {row['reviews']:,}), against {percent(row['others'])} of the others.",
        )
        claim = Link(f"{subject(row, evidence.polar)} are {common}.", filters)
        statements.append(
            Statement(
                row, filters, capital(common), claim, figures, doubt if row["wordier"] else ""
            )
        )
    return statements


def _figures(row: Row, before: Filters | None, after: Filters) -> Sentence:
    later = Sentence(
        f"{percent(row['after'])} (",
        Link(f"{row['count_after']:,}", after),
        f" of {row['reviews_after']:,})",
    )
    if row["before"] is None:
        return Sentence("Their share of reviews is ", later, f"; {uncounted(row)}.")
    earlier = f"{row['count_before']:,}"
    return Sentence(
        f"From {percent(row['before'])} of reviews (",
        earlier if before is None else Link(earlier, before),
        f" of {row['reviews_before']:,}) to ",
        later,
        ".",
    )


def uncounted(row: Row) -> str:
    """In place of a figure that last time's analysis doesn't have."""
    return "none found then" if row["theme"] is None else "not a theme then"


def no_change(findings: Findings) -> str:
    """What to say about time when no change was found."""
    dates = findings.tally.reviews["date"].drop_nulls()
    if dates.is_empty():
        return "The reviews have no dates, so no change can be seen."
    if dates.n_unique() == 1:
        return "All the reviews have the same date, so no change can be seen."
    if not findings.trends_tested or len(dates) < FEW_REVIEWS:
        return "There is too little to go on to tell a change from chance."
    nothing = "Nothing has risen or fallen by more than chance would explain"
    if len(dates) < _ENOUGH_FOR_TRENDS:
        return f"{nothing}, though only a large change would show in {len(dates)} dated reviews."
    return f"{nothing}."


def no_difference(findings: Findings) -> str:
    """What to say about the groups when no difference was found."""
    if findings.groups.filter(pl.col("reviews") >= FEWEST_COMPARED).height:
        return "None differs from the others by more than chance would explain."
    return "Each has too few reviews to tell a difference from chance."
