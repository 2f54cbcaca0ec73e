"""The themes as the page lists them, with their quotes and their news."""

from collections import defaultdict
from operator import itemgetter

import polars as pl

from crosstone.insights.findings.measures import THEME
from crosstone.report.links import Row, filters_of
from crosstone.report.privacy import mask_columns
from crosstone.report.statements import Statement
from crosstone.report.story import Story

_identity = itemgetter(*THEME)


def theme_rows(story: Story) -> list[Row]:
    """The rows of `Findings.themes`, each with its `filters`, `quotes` and `badges`."""
    quotes = defaultdict(list)
    for quote in mask_columns(story.findings.theme_quotes, story.evidence, "quote").to_dicts():
        quotes[_identity(quote)].append(quote)
    moves = _first_of_each([*story.since_last_time, *story.version_changes, *story.changes])
    places = _first_of_each([statement for statement in story.differences if statement.up])
    return [
        row
        | {
            "filters": filters_of(row),
            "quotes": quotes[_identity(row)],
            "badges": [news[_identity(row)] for news in (moves, places) if _identity(row) in news],
        }
        for row in story.findings.themes.to_dicts()
    ]


def unthemed_quotes(story: Story) -> list[Row]:
    """Complaints that fit no theme, with the columns of a theme's quotes."""
    table = story.findings.unthemed_quotes.with_columns(kind=pl.lit("complaint"), theme=None)
    return list(mask_columns(table, story.evidence, "quote").to_dicts())


def _first_of_each(statements: list[Statement]) -> dict[tuple[str, ...], Statement]:
    sure = [statement for statement in statements if statement.current and not statement.doubt]
    return {_identity(statement.row): statement for statement in reversed(sure)}
