"""What the evidence shows: what to fix, what it costs, where, and whether it is getting worse."""

import datetime
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any

import polars as pl

from crosstone.insights.findings import quotes, ranking
from crosstone.insights.findings.comparisons import compare_groups, differences
from crosstone.insights.findings.coverage import coverage
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.impact import impacts
from crosstone.insights.findings.last_time import Comparison, NotCompared, compare_with_last_time
from crosstone.insights.findings.repeats import repeated
from crosstone.insights.findings.score import Score, score_of
from crosstone.insights.findings.snapshots import Snapshot
from crosstone.insights.findings.tally import Tally
from crosstone.insights.findings.trends import find_changes
from crosstone.insights.findings.versions import compare_versions

_SHORT_LIST = 3
_IN_SUMMARY = (
    *("score", "themes", "ranked_by", "coverage", "aspects", "last_time", "not_compared"),
    *("changes", "differences", "versions", "version_changes", "repeats"),
)


@dataclass(frozen=True)
class Findings:
    """The tables behind the report. docs/findings.md describes their columns.

    Attributes
    ----------
    score : Score or None
        The mean rating or NPS of every rated record.
    themes, aspects : polars.DataFrame
        The themes in Fix-first order, and the aspects ranked by complaints.
    ranked_by : {"impact", "reviews"}
        What decides the order of the complaints.
    coverage : polars.DataFrame
        How many complaints fit no theme, overall and for each question.
    theme_quotes, unthemed_quotes : polars.DataFrame
        Quotes for each theme, and of the complaints that fit no theme.
    last_time : Comparison or None
        The comparison with an earlier analysis, or with the file of an earlier period.
    not_compared : NotCompared or None
        Why there is no such comparison, if there was something to compare with.
    changes : polars.DataFrame
        The rises and falls over time that exceed noise.
    versions, version_shares, version_changes : polars.DataFrame
        The versions in order, each theme's share in them, and the steps from one to the next.
    groups, differences : polars.DataFrame
        Each group beside the others, and the gaps that exceed noise.
    disagreements : polars.DataFrame
        The reviews that read as the opposite of their rating.
    """

    score: Score | None
    themes: pl.DataFrame
    ranked_by: str
    coverage: pl.DataFrame
    aspects: pl.DataFrame
    theme_quotes: pl.DataFrame
    unthemed_quotes: pl.DataFrame
    last_time: Comparison | None
    not_compared: NotCompared | None
    changes: pl.DataFrame
    versions: pl.DataFrame
    version_shares: pl.DataFrame
    version_changes: pl.DataFrame
    groups: pl.DataFrame
    differences: pl.DataFrame
    disagreements: pl.DataFrame
    trends_tested: int
    repeated: pl.Series = field(repr=False)
    tally: Tally = field(repr=False)
    _latest: Snapshot = field(repr=False)

    @property
    def fix_first(self) -> pl.DataFrame:
        """The leading complaints, as rows of `themes`."""
        return self._leading("complaint")

    @property
    def requests(self) -> pl.DataFrame:
        """The leading requests, as rows of `themes`."""
        return self._leading("request")

    @property
    def liked(self) -> pl.DataFrame:
        """The leading praise, as rows of `themes`."""
        return self._leading("praise")

    @cached_property
    def quotes(self) -> pl.DataFrame:
        """Complaints and praise for each aspect."""
        return quotes.aspect_quotes(self.tally)

    @property
    def counted(self) -> int:
        """How many reviews the figures rest on: those scored, without repeats."""
        return self.tally.reviews.height

    @property
    def repeats(self) -> int:
        """How many records are copies of an earlier one."""
        return int(self.repeated.sum())

    def snapshot(self) -> dict[str, Any]:
        """Counts for a later analysis to compare with, which hold no review's words."""
        return self._latest.to_json()

    def to_json(self) -> dict[str, Any]:
        """The part of summary.json that comes from here."""
        return {name: _plain(getattr(self, name)) for name in _IN_SUMMARY}

    def _leading(self, kind: str) -> pl.DataFrame:
        """What one review says is an anecdote."""
        return self.themes.filter(pl.col("kind") == kind, pl.col("reviews") > 1).head(_SHORT_LIST)


def find(evidence: Evidence) -> Findings:
    """Count, rank and test. The same evidence always gives the same findings."""
    repeats = repeated(evidence.reviews)
    tally = Tally.of(evidence, repeats)
    score = score_of(tally.records, evidence)
    themes, ranked_by = ranking.rank_themes(tally, impacts(tally, evidence, score))
    changes, trends_tested = find_changes(tally)
    versions = compare_versions(tally, evidence)
    groups = compare_groups(tally)
    compared = compare_with_last_time(tally, evidence)
    return Findings(
        score=score,
        themes=themes,
        ranked_by=ranked_by,
        coverage=coverage(tally),
        aspects=ranking.rank_aspects(tally, evidence),
        theme_quotes=quotes.theme_quotes(tally),
        unthemed_quotes=quotes.unthemed_quotes(tally),
        last_time=compared if isinstance(compared, Comparison) else None,
        not_compared=compared if isinstance(compared, NotCompared) else None,
        changes=changes,
        versions=versions.table,
        version_shares=versions.shares,
        version_changes=versions.changes,
        groups=groups,
        differences=differences(groups),
        disagreements=ranking.disagreements(tally),
        trends_tested=trends_tested,
        repeated=repeats,
        tally=tally,
        _latest=Snapshot.of(tally, evidence, tally.periods[-1] if tally.periods else None),
    )


def _plain(value: object) -> object:
    """As JSON can hold it, with numbers rounded."""
    if isinstance(value, pl.DataFrame):
        return [{name: _plain(cell) for name, cell in row.items()} for row in value.to_dicts()]
    if is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, datetime.date):
        return value.isoformat()
    return round(value, 4) if isinstance(value, float) else value
