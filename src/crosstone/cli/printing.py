"""Short summaries for the terminal."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosstone.cli import inspection
from crosstone.cli.terminal import number, row, say

if TYPE_CHECKING:
    import polars as pl

    from crosstone.jobs.result import Analysis
    from crosstone.jobs.scorer import Summary

_BASES = {
    "confidence": "from the models' confidence alone",
    "stars": "from stars that it didn't learn from",
    "checked rows": "from the rows that you checked",
}
_DISAGREEMENT = 0.8
_WIDTH = 100
_UNMATCHED = 10


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {name if name[:1].isalpha() else repr(name)}" for name, count in counts.items()
    )


def _themes(themes: "pl.DataFrame") -> str:
    return "; ".join(f"{name} ({reviews:,})" for name, reviews in themes["theme", "reviews"].rows())


def _points(change: float | None) -> str:
    return "not measurable" if change is None else f"{100 * change:+.1f} points"


def _saying_nothing(result: "Analysis") -> str:
    """Why fewer are scored than have text."""
    from crosstone.reviews.texts import NO_TEXT

    said = result.evidence.reviews["note"].ne_missing(NO_TEXT).sum()
    empty = int(result.summary["reading"]["with_text"] - said)
    return f', leaving out {empty:,} with only words such as "n/a" or "no comment"' * (empty > 0)


def sources(about: Mapping[str, Any]) -> None:
    if about.get("starter_set") is False:
        say("Your labels aren't sentiment as the starter set knows it, so only they were used.")
    if "sources" not in about:
        return
    say("Accuracy with one source held out at a time")
    for line in about["sources"]:
        held = "can't be held out"
        if line["adapted"] is not None:
            held = f"{line['unadapted']:.1%} unadapted, {line['adapted']:.1%} adapted"
        say(f"  {line['source']} ({line['rows']:,} rows): {held}")
        say(f"    its gain on the other sources: {_points(line['gain'])}")
    say(f"  Adaptation's gain: {_points(about['adaptation_gain'])}")


def analysis(result: "Analysis") -> None:
    from crosstone.report import Story  # Slow to import, and no other command needs it.
    from crosstone.report.trust import against_guessing, probably

    summary, findings = result.summary, result.findings
    story = Story(result.evidence, findings)
    for each in result.evidence.readings:
        inspection.roles(each)
    say()
    sources(summary["model"])
    for sentence in filter(None, [*story.opening.values(), story.corrections]):
        for line in textwrap.wrap(str(sentence), _WIDTH, subsequent_indent="  "):
            say(line)
    unmatched = [
        each
        for each in summary["corrections"]["matched_nothing"]
        if not result.outcomes[each["number"] - 1].from_earlier_file
    ]
    for each in unmatched[:_UNMATCHED]:
        say("  {number}. {correction}: {why}".format(**each))
    if unmatched[_UNMATCHED:]:
        say("  summary.json lists the others.")
    say()
    say(f"{number(findings.counted, 'review')} scored{_saying_nothing(result)}")
    for name, reviews in story.tones.items():
        low, high = summary["share_intervals"][name]
        share = reviews / findings.counted
        side = probably(share, low, high)
        likely = f"{f'probably {side}: ' if side else ''}{low:.0%} to {high:.0%}"
        row(name, f"{reviews:,} ({share:.0%}); allowing for mistakes, {likely}")
    expected = summary["expected_accuracy"]
    if expected["polarity"] is None:
        row("expected accuracy", "none: no opinions were found. Is --text the right column?")
    else:
        interval = "{polarity:.0%} ({low:.0%} to {high:.0%})".format(**expected)
        row("expected accuracy", f"{interval}, {_BASES[expected['basis']]}")
        row("", against_guessing(result.evidence, findings))
    coverage = summary["coverage"][0]
    optional = {
        "agrees with stars": summary["stars"]
        and "{agreement:.0%} of {rows:,} held-out reviews".format(**summary["stars"]),
        "fix first": _themes(findings.fix_first),
        "people ask for": _themes(findings.requests),
        "people like": _themes(findings.liked),
        "fit no theme": coverage["complaints_unthemed"]
        and "{complaints_unthemed:,} of {complaints:,} complaints".format(**coverage),
        "never mentioned": ", ".join(summary["unmentioned"]),
        "answered by": _counts(summary["stages"]),
        "unscored": summary["unscored"] and f"{summary['unscored']:,} (see the note column)",
        "repeats": findings.repeats and f"{findings.repeats:,}, counted once",
    }
    for name, value in optional.items():
        if value:
            row(name, value)
    if expected["basis"] in ("stars", "checked rows") and expected["polarity"] < _DISAGREEMENT:
        say(f"The {expected['basis']} often contradict the model. They may mean something else,")
        say("and checked rows move the shares above away from the counts in reviews.csv.")
    say()
    say(f"Open {result.paths['report.html']}")
    if result.to_check.height:
        say(f"To check the answers, fill in `label` in {result.paths['to-check.csv']}")
        say("and pass that file as --labels.")


def prediction(summary: "Summary", out: Path) -> None:
    say(f"Wrote {number(summary.rows, 'record')} to {out}")
    row("classes", _counts(summary.classes) or "none")
    row("answered by", _counts(summary.stages) or "none")
    if summary.unscored:
        row("unscored", f"{summary.unscored:,} (see the note column)")
    if summary.resumed:
        row("resumed", f"{summary.resumed:,} had been scored by an interrupted run")


def evaluation(measures: Mapping[str, Any]) -> None:
    say(f"{measures['rows']:,} labelled reviews")
    row("accuracy", f"{measures['accuracy']:.1%}")
    row("macro-F1", f"{measures['macro_f1']:.1%}")
    row("mean confidence", f"{measures['mean_confidence']:.1%}")
    row("calibration error", f"{measures['calibration_error']:.3f}")
    for key, meaning in (
        ("unscored", "unreadable"),
        ("other_labels", "of classes the model lacks"),
    ):
        if measures[key]:
            row("left out", f"{measures[key]:,} {meaning}")
    say("Confusion (rows: label, columns: prediction)")
    confusion = measures["confusion"]
    width = max(9, *map(len, confusion)) + 2
    row("", "".join(name.rjust(width) for name in confusion))
    for name, counts in confusion.items():
        row(name, "".join(f"{count:{width},}" for count in counts.values()))
