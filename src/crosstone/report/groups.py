"""What to call the places, products or files, and the table that sets them side by side."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote_plus

import polars as pl

from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.findings.comparisons import FEWEST_COMPARED
from crosstone.insights.findings.measures import Subject
from crosstone.insights.findings.score import points
from crosstone.report.links import Row
from crosstone.report.phrases import capital, shortened
from crosstone.reviews.vocabulary import words_of

_LONGEST_NAME = 60
_TABLE_ROWS, _TABLE_COLUMNS = 15, 5
_FEWEST_LISTED = 5
_ENDING = re.compile(r"\.[A-Za-z]{2,7}(?:\.gz)?$")
_SLUG, _JOINED = re.compile(r"[a-z0-9_-]+"), re.compile(r"(?<=[a-z])[-_](?=[a-z])")
# In order of precedence: "app version" names versions, and "app store" no shop.
_NOUNS = {
    "versions": {"version", "build", "release"},
    "countries": {"country"},
    "hotels": {"hotel"},
    "products": {"product", "asin", "sku", "item"},
    "apps": {"app", "appid"},
    "places": {"place", "location", "branch", "store", "restaurant", "property", "site"},
}
_PREPOSITIONS = {"hotels": "at", "places": "at", "countries": "in", "periods": "in"}


@dataclass(frozen=True)
class Grouping:
    """The values of the column `by`, which is "group" or "place", as a reader would name them."""

    by: str
    noun: str
    labels: dict[str, str]

    @classmethod
    def of(cls, evidence: Evidence, findings: Findings, by: str) -> "Grouping":
        values = findings.tally.groups(by)[0]
        if by == "group" and len(evidence.readings) > 1:
            noun, names = "periods" if findings.tally.periods else "files", map(_file_name, values)
        else:
            words = words_of(" ".join(reading.group or "" for reading in evidence.readings))
            noun = next((noun for noun, cues in _NOUNS.items() if words & cues), "groups")
            slugs = all(map(_SLUG.fullmatch, values)) and any(map(_JOINED.search, values))
            names = map(_file_name if slugs else _value_name, values)
        labels = dict(zip(values, names, strict=True))
        taken = Counter(labels.values())
        return cls(by, noun, {k: name if taken[name] == 1 else k for k, name in labels.items()})

    def label(self, value: str) -> str:
        return self.labels.get(value, value)

    def where(self, value: str) -> str:
        if self.noun == "versions":
            return f"in version {self.label(value)}"
        return f"{_PREPOSITIONS.get(self.noun, 'for')} {self.label(value)}"


@dataclass(frozen=True)
class GroupTable:
    """A row for each group that stands out or is large, and a column for what matters most."""

    grouping: Grouping
    rows: list[Row]
    unlisted: int

    @classmethod
    def of(cls, evidence: Evidence, findings: Findings, grouping: Grouping) -> "GroupTable":
        by, tally = grouping.by, findings.tally
        cells, notable = (table.filter(by=by) for table in (findings.groups, findings.differences))
        all_fit = cells["group"].n_unique() <= _TABLE_ROWS
        sizable = cells.filter((pl.col("reviews") >= _FEWEST_LISTED) | all_fit)["group"]
        names = list(dict.fromkeys([*notable["group"], *sizable.unique(maintain_order=True)]))
        names = names[:_TABLE_ROWS] if len(names) > 1 or notable.height else []
        found = {
            (cell["group"], _subject(cell)): cell
            for cell in cells.filter(pl.col("group").is_in(names)).iter_rows(named=True)
        }
        columns = _columns(findings, notable)
        scores = dict(tally.records.group_by(by).agg(points(evidence).mean()).iter_rows())
        rows: list[Row] = [
            {
                "label": grouping.label(name),
                "filters": {by: name},
                "reviews": found[name, columns[0]]["reviews"],
                "score": scores[name],
                "cells": [found[name, key] for key in columns],
            }
            for name in names
        ]
        if grouping.noun == "periods":
            rows.sort(key=lambda row: tally.periods.index(row["filters"][by]))
        else:
            rows.sort(key=lambda row: _worst_first(row["cells"][0]))
        return cls(grouping, rows, len(grouping.labels) - len(rows))


def _subject(row: Row) -> Subject:
    return Subject(*(row[name] for name in Subject._fields))


def _columns(findings: Findings, notable: pl.DataFrame) -> list[Subject]:
    """The classes, then the complaints that differ, then those to fix first."""
    classes = [m.subject for m in findings.tally.measures if m.subject.is_class]
    common = findings.themes.filter(pl.col("reviews") > 1, kind="complaint")
    ranked = (*notable.to_dicts(), *common.with_columns(sentiment=pl.lit("negative")).to_dicts())
    others = dict.fromkeys(_subject(row) for row in ranked if row["kind"])
    return classes + list(others)[:_TABLE_COLUMNS]


def _worst_first(cell: Row) -> tuple[bool, float]:
    return cell["reviews"] < FEWEST_COMPARED, -cell["share"]


def _file_name(name: str) -> str:
    """Turn "Quay_House.csv", or a shop's "rose-bush", into words."""
    words = _JOINED.sub(" ", _ENDING.sub("", name)).replace("_", " ")
    return capital(shortened(words, _LONGEST_NAME)) or name


def _value_name(value: str) -> str:
    """Some exports know a place only by its web address: show the wordiest part of that."""
    if value.startswith(("http://", "https://")):
        parts = unquote_plus(value.partition("?")[0]).split("/")[3:]
        wordy = [part.strip() for part in parts if not re.search("[=@!]", part)]
        value = max(wordy, key=len, default="") or value
    return shortened(value, _LONGEST_NAME)
