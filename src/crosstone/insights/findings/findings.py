"""What the evidence shows: what to fix, where, and whether it is getting worse."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from crosstone.insights.findings import ranking
from crosstone.insights.findings.comparisons import compare_groups, differences
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.quotes import choose_quotes
from crosstone.insights.findings.repeats import repeated
from crosstone.insights.findings.tally import Tally
from crosstone.insights.findings.trends import find_changes


@dataclass(frozen=True)
class Findings:
    """The tables behind the report. docs/report.md describes their columns."""

    aspects: pl.DataFrame
    quotes: pl.DataFrame
    changes: pl.DataFrame
    groups: pl.DataFrame
    differences: pl.DataFrame
    disagreements: pl.DataFrame
    fix_first: list[str]
    liked: list[str]
    trends_tested: int
    repeated: pl.Series = field(repr=False)
    tally: Tally = field(repr=False)

    @property
    def counted(self) -> int:
        """How many reviews the figures rest on: those scored, without repeats."""
        return self.tally.reviews.height

    @property
    def repeats(self) -> int:
        """How many records are copies of an earlier one."""
        return int(self.repeated.sum())

    def to_json(self) -> dict[str, Any]:
        """The part of summary.json that comes from here."""
        return {
            "aspects": _plain(self.aspects),
            "changes": _plain(self.changes),
            "differences": _plain(self.differences),
            "repeats": self.repeats,
        }


def find(evidence: Evidence) -> Findings:
    """Count, rank and test. The same evidence always gives the same findings."""
    repeats = repeated(evidence.reviews)
    tally = Tally.of(evidence, repeats)
    aspects = ranking.rank_aspects(tally, evidence)
    credible = ranking.credible_opinions(tally)
    changes, trends_tested = find_changes(tally)
    groups = compare_groups(tally)
    return Findings(
        aspects=aspects,
        quotes=choose_quotes(credible),
        changes=changes,
        groups=groups,
        differences=differences(groups),
        disagreements=ranking.disagreements(tally),
        fix_first=ranking.most_criticised(aspects, credible),
        liked=ranking.most_liked(aspects),
        trends_tested=trends_tested,
        repeated=repeats,
        tally=tally,
    )


def _plain(table: pl.DataFrame) -> list[dict[str, Any]]:
    return table.with_columns(
        pl.col(pl.Float64).round(4), pl.col(pl.Date).cast(pl.String)
    ).to_dicts()
