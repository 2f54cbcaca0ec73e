"""Short summaries for the terminal."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crosstone.jobs.result import Analysis
    from crosstone.jobs.scorer import Summary
    from crosstone.reviews import Reading

_BASES = {
    "confidence": "from the models' confidence alone",
    "stars": "from stars that it didn't learn from",
    "checked rows": "from the rows that you checked",
}
_DISAGREEMENT = 0.8
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def say(line: str = "") -> None:
    """Column names and groups come from the user's file, and must not steer the terminal."""
    print(_CONTROL.sub(" ", line))


def _row(name: str, value: object) -> None:
    say(f"  {name:<18}{value}")


def _number(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {name if name[:1].isalpha() else repr(name)}" for name, count in counts.items()
    )


def _points(change: float | None) -> str:
    return "not measurable" if change is None else f"{100 * change:+.1f} points"


def reading(found: "Reading") -> None:
    facts = found.to_json()
    say(f"{found.name}: {_number(found.records, 'record')}, {found.with_text:,} with text")
    _row("text", ", ".join(map(str, facts["text"])))
    details = {
        "rating": facts["scale"] and " ({} to {})".format(*facts["scale"]),
        "date": facts["first_date"] and f" (first: {facts['first_date']})",
    }
    for role in ("title", "rating", "date", "group"):
        _row(role, "none" if facts[role] is None else f"{facts[role]}{details.get(role) or ''}")
    for note in found.notes:
        say(f"  {note}")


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
    summary, findings = result.summary, result.findings
    for each in result.evidence.readings:
        reading(each)
    say()
    sources(summary["model"])
    say(f"{_number(findings.counted, 'review')} scored")
    for name in result.evidence.classes:
        low, high = summary["share_intervals"][name]
        _row(name, f"{summary['shares'][name]:.0%} ({low:.0%} to {high:.0%})")
    expected = summary["expected_accuracy"]
    if expected["polarity"] is None:
        _row("expected accuracy", "none: no opinions were found. Is --text the right column?")
    else:
        interval = "{polarity:.0%} ({low:.0%} to {high:.0%})".format(**expected)
        _row("expected accuracy", f"{interval}, {_BASES[expected['basis']]}")
        _row("", f"always guessing the commonest class scores {expected['baseline']:.0%}")
    optional = {
        "agrees with stars": summary["stars"]
        and "{agreement:.0%} of {rows:,} held-out reviews".format(**summary["stars"]),
        "fix first": ", ".join(findings.fix_first),
        "people like": ", ".join(findings.liked),
        "never mentioned": ", ".join(summary["unmentioned"]),
        "answered by": _counts(summary["stages"]),
        "unscored": summary["unscored"] and f"{summary['unscored']:,} (see the note column)",
        "repeats": findings.repeats and f"{findings.repeats:,}, counted once",
    }
    for name, value in optional.items():
        if value:
            _row(name, value)
    if expected["basis"] in ("stars", "checked rows") and expected["polarity"] < _DISAGREEMENT:
        say(f"The {expected['basis']} often contradict the model. They may mean something else,")
        say("and checked rows move the shares above away from the counts in reviews.csv.")
    say()
    say(f"Open {result.paths['report.html']}")
    if result.to_check.height:
        say(f"To check the answers, fill in `label` in {result.paths['to-check.csv']}")
        say("and pass that file as --labels.")


def prediction(summary: "Summary", out: Path) -> None:
    say(f"Wrote {_number(summary.rows, 'record')} to {out}")
    _row("classes", _counts(summary.classes) or "none")
    _row("answered by", _counts(summary.stages) or "none")
    if summary.unscored:
        _row("unscored", f"{summary.unscored:,} (see the note column)")
    if summary.resumed:
        _row("resumed", f"{summary.resumed:,} had been scored by an interrupted run")


def evaluation(measures: Mapping[str, Any]) -> None:
    say(f"{measures['rows']:,} labelled reviews")
    _row("accuracy", f"{measures['accuracy']:.1%}")
    _row("macro-F1", f"{measures['macro_f1']:.1%}")
    _row("mean confidence", f"{measures['mean_confidence']:.1%}")
    _row("calibration error", f"{measures['calibration_error']:.3f}")
    for key, meaning in (
        ("unscored", "unreadable"),
        ("other_labels", "of classes the model lacks"),
    ):
        if measures[key]:
            _row("left out", f"{measures[key]:,} {meaning}")
    say("Confusion (rows: label, columns: prediction)")
    confusion = measures["confusion"]
    width = max(9, *map(len, confusion)) + 2
    _row("", "".join(name.rjust(width) for name in confusion))
    for name, row in confusion.items():
        _row(name, "".join(f"{count:{width},}" for count in row.values()))
