"""report.html: one file that needs no network, and no script except for its list of reviews."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from crosstone.insights.findings import Evidence, Findings
from crosstone.report import links, phrases, provenance, statements
from crosstone.report.charts import Timeline
from crosstone.report.groups import GroupTable
from crosstone.report.listing import list_reviews, shown_reviews
from crosstone.report.privacy import mask_columns
from crosstone.report.scale import rating_bands
from crosstone.report.story import Story
from crosstone.report.themes import theme_rows, unthemed_quotes
from crosstone.report.trust import trust
from crosstone.report.versions import VersionTable

_DISAGREEMENTS = 4
_OWN_COLOURS = 8
_SCRIPTS = ("search.js", "cards.js", "list.js", "place.js")


def render_page(
    evidence: Evidence, findings: Findings, *, head: str = "", top: str = "", body: str = ""
) -> str:
    """The report as HTML.

    Parameters
    ----------
    evidence, findings : Evidence, Findings
        What was read, and what it shows.
    head, top, body : str, optional
        Trusted markup for the end of the head, and for the start and the end of the body, from a
        program that serves the page. It may then load scripts, styles and data from its origin.
    """
    story, timeline = Story(evidence, findings), Timeline.of(findings)
    versions = VersionTable.of(story)
    # Versions and a pair of periods have sections of their own.
    told = {"versions": versions, "periods": findings.last_time and len(evidence.readings) == 2}
    groupings = [
        grouping
        for grouping in story.groupings.values()
        if grouping.by in findings.groups["by"] and not told.get(grouping.noun)
    ]
    tables = [GroupTable.of(evidence, findings, grouping) for grouping in groupings]
    disagreeing = findings.disagreements["record"].head(_DISAGREEMENTS)
    return (
        environment()
        .get_template("page.html")
        .render(
            evidence=evidence,
            findings=findings,
            story=story,
            scale=story.scale,
            bands=rating_bands(evidence, findings),
            colours=_colours(evidence),
            themes=theme_rows(story),
            unthemed=unthemed_quotes(story),
            timeline=timeline,
            charts=timeline.charts() if timeline else [],
            versions=versions,
            group_tables=[table for table in tables if table.rows],
            trust=trust(evidence, findings),
            disagreements=shown_reviews(disagreeing, evidence).to_dicts(),
            to_check=mask_columns(evidence.to_check, evidence, "text").to_dicts(),
            listing=list_reviews(story),
            policy=_content_policy(served=bool(head or top or body)),
            styles=base_styles() + _source("page.css"),
            script=_script(),
            head=head,
            top=top,
            body=body,
        )
    )


def base_styles() -> str:
    """The CSS of the colours, type and controls, light and dark, for other pages to share."""
    return _source("base.css")


def script_hash() -> str:
    """The SHA-256 of the page's script in base 64, for a Content-Security-Policy to allow it."""
    return base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()


def _content_policy(served: bool) -> str:
    own = " 'self'" if served else ""
    others = own or " 'none'"
    return (
        f"default-src{others}; script-src{own} 'sha256-{script_hash()}'; "
        f"style-src{own} 'unsafe-inline'; img-src{own} data:; base-uri 'none'"
    )


def _script() -> str:
    return "\n".join(map(_source, _SCRIPTS))


@cache
def _source(name: str) -> str:
    return (files("crosstone.report") / "templates" / name).read_text(encoding="utf-8")


@cache
def environment() -> Environment:
    """The templates, with the filters that spell out numbers and dates."""
    templates = Environment(
        loader=PackageLoader("crosstone.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=phrases.percent,
        capital=phrases.capital,
        counted=phrases.count,
        listed=phrases.listed,
        shortened=phrases.shortened,
        day=phrases.day,
        address=links.address,
        paired=_paired,
        number="{:,}".format,
        rating="{:g}".format,
        css="{:.2%}".format,
    )
    templates.globals.update(
        link=links.Link,
        filters_of=links.filters_of,
        phrases=phrases,
        provenance=provenance,
        statements=statements,
    )
    return templates


def _paired(values: Iterable[str], labels: Iterable[str] | None = None) -> list[tuple[str, str]]:
    """The choices of a menu. A value is its own label unless it is given one."""
    values = list(values)
    return list(zip(values, labels or values, strict=True))


def _colours(evidence: Evidence) -> dict[str, str]:
    """The style of each class."""
    own = {name: f"own{index % _OWN_COLOURS}" for index, name in enumerate(evidence.classes)}
    return own | {name: name for name in ("positive", "neutral", "negative")}
