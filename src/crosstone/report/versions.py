"""The table of versions: their scores, and the share of the leading themes in each."""

from dataclasses import dataclass

import polars as pl

from crosstone.report.links import Row, filters_of
from crosstone.report.phrases import shortened
from crosstone.report.story import Story

_MOST_VERSIONS, _MOST_THEMES = 12, 5
_LONGEST_NAME = 40


@dataclass(frozen=True)
class VersionTable:
    """`rows` are versions, newest first, with a cell for each class and leading theme."""

    rows: list[Row]
    unlisted: int

    @classmethod
    def of(cls, story: Story) -> "VersionTable | None":
        """The versions at which something changed, and then those with most reviews."""
        findings = story.findings
        versions = findings.versions.with_row_index().filter(pl.col("reviews") > 0)
        if versions.height < 2:
            return None
        steps = {_cell(row): row["direction"] for row in findings.version_changes.to_dicts()}
        counts = {_cell(row): row["count"] for row in findings.version_shares.to_dicts()}
        stepped = {key[:2] for key in steps}
        ranked = sorted(
            versions.to_dicts(),
            key=lambda row: ((row["group"], row["version"]) not in stepped, -row["reviews"]),
        )
        columns, peers = _columns(story), story.groupings[findings.tally.peers]
        rows: list[Row] = []
        for row in sorted(ranked[:_MOST_VERSIONS], key=lambda row: -row["index"]):
            cells = []
            for subject in columns:
                key = _cell({**subject, **row})
                share = counts.get(key, 0) / row["reviews"]
                cells.append({**subject, "share": share, "direction": steps.get(key)})
            product = peers.label(row["group"]) + " " if row["group"] else ""
            filters = {peers.by: row["group"], "version": row["version"]}
            label = product + shortened(row["version"], _LONGEST_NAME)
            rows.append(row | {"label": label, "filters": filters, "cells": cells})
        return cls(rows, versions.height - len(rows))


def _columns(story: Story) -> list[Row]:
    """The classes, then the themes that changed, then those to fix first."""
    classes = [m.subject._asdict() for m in story.findings.tally.measures if m.subject.is_class]
    faults = story.findings.themes.filter(pl.col("reviews") > 1, kind="complaint")
    changed = [statement.row for statement in story.version_changes if statement.row["theme"]]
    themes: dict[str, Row] = {}
    for row in (*changed, *faults.with_columns(sentiment=pl.lit("negative")).to_dicts()):
        themes.setdefault(str(filters_of(row)), row)
    return [*classes, *list(themes.values())[:_MOST_THEMES]]


def _cell(row: Row) -> tuple[str | None, str, str]:
    return row["group"], row["version"], str(filters_of(row))
