"""Print the docs' figures: `python tests/report/measure.py noise | impact | size N | busy`."""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from made_up import busy, costly, crowd, hotel, shuffled

from crosstone.insights.findings import find
from crosstone.report import render_page, write_workbook

THEMES = 4


def false_alarms(size, runs=300):
    evidence = hotel(size, themes=THEMES)
    found = [find(shuffled(evidence, seed)) for seed in range(runs)]
    changes = sum(findings.changes.height > 0 for findings in found)
    differences = sum(findings.differences.height > 0 for findings in found)
    print(f"{size} reviews, {runs} shuffles: {changes} changes, {differences} differences")


def power(size, after, runs=50):
    rise = (pl.col("aspect") == "noise") & (pl.col("direction") == "rise")
    planted = (
        hotel(size, seed, lambda day, place: after if day >= 547 else 0.1, THEMES)
        for seed in range(runs)
    )
    seen = sum(find(evidence).changes.filter(rise).height > 0 for evidence in planted)
    print(f"{size} reviews, from 10% to {after:.0%}: reported in {seen} of {runs}")


def impact(size, themes, nps, runs=40):
    tables = []
    for seed in range(runs):
        evidence, costs = costly(size, themes, seed, nps)
        faults = find(evidence).themes.filter(kind="complaint")
        tables.append(faults.with_columns(cost=pl.col("theme").replace_strict(costs)))
    cost, table = pl.col("cost"), pl.concat(tables)
    held = table.select(cost.is_between("impact_low", "impact_high").mean()).item()
    ratio = table.filter(cost > 0).select(pl.col("impact").sum() / cost.sum()).item()
    first = sum(faults["cost"][0] == faults["cost"].max() for faults in tables)
    print(f"{size} reviews, {themes} themes, NPS {nps}: {held:.0%} held, estimates {ratio:.0%} of")
    print(f"  the planted costs, the costliest first in {first} of {runs}")


def timings(evidence):
    """CPU time, once a small report has loaded the templates."""
    render_page(small := hotel(50), find(small))
    with tempfile.TemporaryDirectory() as folder:
        times = [time.process_time()]
        findings = find(evidence)
        times.append(time.process_time())
        page = render_page(evidence, findings)
        times.append(time.process_time())
        write_workbook(evidence, findings, Path(folder) / "reviews.xlsx")
        times.append(time.process_time())
    seconds = pl.Series(times).diff().drop_nulls()
    print("findings {:.2f} s, page {:.2f} s, workbook {:.2f} s".format(*seconds))
    print(f"page {len(page.encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    if sys.argv[1] == "size":
        timings(crowd(int(sys.argv[2])))
    elif sys.argv[1] == "busy":
        timings(busy())
    elif sys.argv[1] == "impact":
        for size, themes in ((100, 30), (500, 20), (5000, 40)):
            for nps in (False, True):
                impact(size, themes, nps)
    else:
        for size in (200, 600, 2000):
            false_alarms(size)
            for after in (0.2, 0.3, 0.4):
                power(size, after)
