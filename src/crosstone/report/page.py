"""report.html: one file that needs no network, and no script except for its list of reviews."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.findings.comparisons import FEWEST_COMPARED
from crosstone.insights.findings.measures import Subject
from crosstone.report import phrases, provenance, statements
from crosstone.report.charts import Chart, Timeline
from crosstone.report.listing import list_reviews, shown_reviews
from crosstone.report.privacy import mask_columns

_SMALL_CHARTS = 6
_FEWEST_DRAWN = 5
_TABLE_ROWS = 15
_TABLE_ASPECTS = 5
_DISAGREEMENTS = 4
_GROUP_CHOICES = 500
_OWN_COLOURS = 8


@dataclass(frozen=True)
class _Comparison:
    """A table of groups by measures."""

    by: str
    noun: str
    rows: list[dict[str, Any]]
    unlisted: int


def render_page(evidence: Evidence, findings: Findings) -> str:
    """The report as HTML."""
    timeline = Timeline.of(findings)
    comparisons = [_comparison(evidence, findings, by) for by in ("group", "place")]
    return (
        _environment()
        .get_template("page.html")
        .render(
            evidence=evidence,
            findings=findings,
            title=statements.title(findings),
            subtitle=statements.subtitle(evidence, findings),
            trust=statements.trust(evidence, findings),
            colours=_colours(evidence),
            aspects={row["aspect"]: row for row in findings.aspects.iter_rows(named=True)},
            quotes=_quotes(evidence, findings),
            changes=statements.changes(evidence, findings),
            no_change=statements.no_change(findings),
            differences=statements.differences(evidence, findings),
            no_difference=statements.no_difference(findings),
            timeline=timeline,
            charts=_charts(findings, timeline) if timeline else [],
            comparisons=[comparison for comparison in comparisons if comparison.rows],
            disagreements=shown_reviews(
                findings.disagreements["record"].head(_DISAGREEMENTS), evidence
            ).to_dicts(),
            listing=list_reviews(evidence, findings),
            choices=_choices(evidence, findings),
            left_out=provenance.left_out(evidence, findings),
            method=provenance.method(evidence, findings),
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crosstone.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=phrases.percent,
        capital=phrases.capital,
        counted=phrases.count,
        listed=phrases.listed,
        shortened=phrases.shortened,
        group_name=phrases.group_name,
        day=phrases.day,
        number="{:,}".format,
        rating="{:g}".format,
        css="{:.1f}%".format,
    )
    environment.globals.update(
        between=phrases.between,
        subject=statements.subject,
        columns_read=provenance.columns_read,
    )
    return environment


def _colours(evidence: Evidence) -> dict[str, str]:
    """The style of each class. Opinions are sentiments even where the classes are not."""
    own = {name: f"own{index % _OWN_COLOURS}" for index, name in enumerate(evidence.classes)}
    return own | {name: name for name in ("positive", "neutral", "negative")}


def _quotes(evidence: Evidence, findings: Findings) -> dict[tuple[str, str], list[str]]:
    quotes: dict[tuple[str, str], list[str]] = {}
    for aspect, sentiment, _, quote in mask_columns(findings.quotes, evidence, "quote").iter_rows():
        quotes.setdefault((aspect, sentiment), []).append(quote.strip(' ,;:-"'))
    return quotes


def _charts(findings: Findings, timeline: Timeline) -> list[Chart]:
    """The classes overall, then what changed, then the commonest complaints."""
    measures = {measure.subject: measure for measure in findings.tally.measures}
    common = [key for key, measure in measures.items() if len(measure.rows) >= _FEWEST_DRAWN]
    common.sort(key=lambda key: -len(measures[key].rows))
    overall = [(key, None) for key in common if key.aspect is None]
    steps = findings.changes.select(*Subject._fields, "group").rows()
    changed = [(Subject(*key), group) for *key, group in steps]
    wanted = [*overall[:_SMALL_CHARTS], *changed, *((key, None) for key in common if not key.theme)]
    return [
        timeline.chart(measures[key], group)
        for key, group in list(dict.fromkeys(wanted))[: 1 + _SMALL_CHARTS]
    ]


def _comparison(evidence: Evidence, findings: Findings, by: str) -> _Comparison:
    """The groups that stand out and the largest ones, on the measures that matter most."""
    cells = findings.groups.filter(pl.col("by") == by, pl.col("theme").is_null())
    notable = findings.differences.filter(pl.col("by") == by)
    all_fit = cells["group"].n_unique() <= _TABLE_ROWS
    sizable = cells.filter((pl.col("reviews") >= _FEWEST_DRAWN) | all_fit)["group"]
    names = list(dict.fromkeys([*notable["group"], *sizable]))[:_TABLE_ROWS]
    ranked = findings.aspects.filter(pl.col("complaints") > 1)["aspect"].to_list()
    chosen = list(dict.fromkeys([*notable["aspect"].drop_nulls(), *ranked]))[:_TABLE_ASPECTS]
    columns = [None, *(aspect for aspect in ranked if aspect in chosen)]
    reviews = findings.tally.reviews
    ratings = dict(reviews.group_by(by).agg(pl.col("rating").mean()).iter_rows())
    rows = []
    for name in names if len(names) > 1 or notable.height else []:
        own = cells.filter(pl.col("group") == name).to_dicts()
        shown = [cell for aspect in columns for cell in own if cell["aspect"] == aspect]
        rows.append({"name": name, "rating": ratings[name], "cells": shown})
    rows.sort(
        key=lambda row: (row["cells"][0]["reviews"] < FEWEST_COMPARED, -row["cells"][0]["share"])
    )
    unlisted = reviews[by].drop_nulls().n_unique() - len(rows)
    return _Comparison(by, statements.groups_noun(evidence, by), rows, unlisted)


def _choices(evidence: Evidence, findings: Findings) -> dict[str, tuple[str, list[str]]]:
    """The menus that narrow the list to one group."""
    names = {by: findings.tally.groups(by)[0] for by in findings.groups["by"].unique().sort()}
    return {
        by: (
            statements.groups_noun(evidence, by),
            sorted(values[:_GROUP_CHOICES], key=str.casefold),
        )
        for by, values in names.items()
    }
