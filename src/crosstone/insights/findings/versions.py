"""The versions of a product in order, and the themes that came or went with one."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings import noise
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import SUBJECT, Measure, Row, beside_each, bin_sizes
from crosstone.insights.findings.score import points
from crosstone.insights.findings.steps import FIGURES, Series, direction, figures
from crosstone.insights.findings.tally import Tally

_Order: TypeAlias = tuple[list[int], bool, list[tuple[int, str]]]

_VERSION = re.compile(r"(\d{1,18}(?:[._]\d{1,18})*)(.*)", re.DOTALL)
_PRERELEASE = re.compile(r"[\W_]*(?:alpha|beta|rc|dev|pre|nightly|snapshot|[ab]\d)")
# Groups have versions of their own if, on average, this share of a group's reviews are of
# versions in which it is the largest.
_OWN_VERSIONS = 0.8
_KEY = {"group": pl.String, "version": pl.String}
_SPANS = ("first_version", "previous_version", "last_version")
_CHANGES = pl.Schema(
    {**_KEY, **SUBJECT, "direction": pl.String, **FIGURES, **dict.fromkeys(_SPANS, pl.String)}
)


@dataclass(frozen=True)
class Versions:
    """`table` has each version, `shares` each measure in it, and `changes` the steps between."""

    table: pl.DataFrame
    shares: pl.DataFrame
    changes: pl.DataFrame


def compare_versions(tally: Tally, evidence: Evidence) -> Versions:
    """Follow the classes, and the themes of complaints and requests, from version to version."""
    own = pl.col(tally.peers) if _groups_have_own_versions(tally) else pl.lit(None, pl.String)
    table = _in_order(tally.records.with_columns(group=own).drop_nulls("version"), evidence)
    placed = tally.reviews.select("version", group=own).join(
        table.with_row_index(), list(_KEY), "left", nulls_equal=True, maintain_order="left"
    )
    bins = placed["index"].cast(pl.Int64).fill_null(-1).to_numpy()
    measures = [measure for measure in tally.measures if measure.subject.is_class]
    measures += [theme for theme in tally.themes if theme.subject.kind != "praise"]
    counts = np.array([measure.counts(bins, table.height) for measure in measures])
    shares = (
        beside_each(measures, table.select(*_KEY, "reviews"))
        .hstack([pl.Series("count", counts.ravel())])
        .filter(pl.col("count") > 0)
        .select(*_KEY, *SUBJECT, "count", "reviews", share=pl.col("count") / pl.col("reviews"))
    )
    return Versions(table, shares, pl.DataFrame(_changes(tally, table, bins, measures), _CHANGES))


def _groups_have_own_versions(tally: Tally) -> bool:
    """Several apps each have their own versions, whereas the countries of one app share them."""
    cells = tally.records.select("version", group=tally.peers).drop_nulls().group_by(*_KEY).len()
    if cells["group"].n_unique() < 2:
        return False
    size = pl.col("len")
    leads = cells.sort(*_KEY).with_columns(
        leads=size.rank("ordinal", descending=True).over("version") == 1
    )
    shares = leads.group_by("group").agg((size * pl.col("leads")).sum() / size.sum())
    return bool(shares["len"].to_numpy().mean() >= _OWN_VERSIONS)


def _in_order(records: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A row for each version that has a number, which "Varies with device" has not."""
    table = (
        records.with_columns(points=points(evidence))
        .filter(pl.col("version").str.contains("[0-9]"))
        .group_by(*_KEY)
        .agg(
            reviews=pl.col("sentiment").count().cast(pl.Int64),
            rated=pl.col("rating").count().cast(pl.Int64),
            score=pl.col("points").mean(),
            first_date=pl.col("date").min(),
            last_date=pl.col("date").max(),
        )
    )
    keys = [(group or "", _order(name), name) for group, name in table.select(*_KEY).iter_rows()]
    return table[sorted(range(table.height), key=keys.__getitem__)]


def _order(version: str) -> _Order:
    """Sort 1.9 before 1.10, and 2.0-beta before 2.0 and 2.0 (14)."""
    [(release, rest)] = _VERSION.findall(version.lower())
    numbers = [int(number) for number in re.split("[._]", release)]
    while numbers and not numbers[-1]:
        numbers.pop()
    parts = re.findall(r"(\d{1,18})|([a-z]+)", rest)
    return numbers, not _PRERELEASE.match(rest), [(int(n or -1), word) for n, word in parts]


def _changes(tally: Tally, table: pl.DataFrame, bins: Ints, measures: list[Measure]) -> list[Row]:
    sizes = bin_sizes(bins, table.height)
    products = list(pairwise([0, *table["group"].rle().struct.field("len").cum_sum()]))
    # A side is as small as the fewest events allow, so that the newest version can stand alone.
    wholes = [Series(sizes, m.counts(bins, table.height), noise.FEWEST_EVENTS) for m in measures]
    tested = [
        (measure, first, series)
        for measure, whole in zip(measures, wholes, strict=True)
        for first, stop in products
        if (series := whole[first:stop]).testable
    ]
    all_weights = sum(measure.subject.weight for measure, _, _ in tested)
    rows = []
    for measure, first, series in tested:
        level = measure.level(all_weights)
        for step in series.steps(level):
            by_length = measure.by_side(tally.length_bands, step.sides(bins - first))
            if noise.survives_length(*by_length, level):
                always = all(part.any() for part in np.split(series.counts, [step.split]))
                outright = measure.subject.theme is not None and not always
                ends = table["version"][first:][[step.start, step.split - 1, step.stop - 1]]
                rows.append(
                    {
                        **table.select(*_KEY).row(first + step.split, named=True),
                        **measure.subject._asdict(),
                        "direction": direction(step.sizes, step.counts, from_nothing=outright),
                        **figures(step.sizes, step.counts),
                        **dict(zip(_SPANS, ends, strict=True)),
                    }
                )
    return rows
