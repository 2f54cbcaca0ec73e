"""Print the figures in docs/report.md: `python tests/report/measure.py noise | size N`."""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from made_up import crowd, hotel, shuffled

from crosstone.insights.findings import find
from crosstone.report import render_page, write_workbook


def false_alarms(size, runs=500):
    evidence = hotel(size)
    found = [find(shuffled(evidence, seed)) for seed in range(runs)]
    changes = sum(findings.changes.height > 0 for findings in found)
    differences = sum(findings.differences.height > 0 for findings in found)
    print(f"{size} reviews, {runs} shuffles: {changes} changes, {differences} differences")


def power(size, after, runs=50):
    rise = (pl.col("aspect") == "noise") & (pl.col("direction") == "rise")
    planted = (
        hotel(size, seed, noise=lambda day, place: after if day >= 547 else 0.1)
        for seed in range(runs)
    )
    seen = sum(find(evidence).changes.filter(rise).height > 0 for evidence in planted)
    print(f"{size} reviews, from 10% to {after:.0%}: reported in {seen} of {runs}")


def timings(size):
    evidence = crowd(size)
    with tempfile.TemporaryDirectory() as folder:
        times = [time.perf_counter()]
        findings = find(evidence)
        times.append(time.perf_counter())
        page = render_page(evidence, findings)
        times.append(time.perf_counter())
        write_workbook(evidence, findings, Path(folder) / "reviews.xlsx")
        times.append(time.perf_counter())
    seconds = pl.Series(times).diff().drop_nulls()
    print("findings {:.2f} s, page {:.2f} s, workbook {:.2f} s".format(*seconds))
    print(f"page {len(page.encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    if sys.argv[1] == "size":
        timings(int(sys.argv[2]))
    else:
        for size in (200, 600, 2000):
            false_alarms(size)
            for after in (0.2, 0.3, 0.4):
                power(size, after)
