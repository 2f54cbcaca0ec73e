"""The command that corrects a saved analysis."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from crosstone.cli.options import Pretrained
from crosstone.cli.terminal import number, say
from crosstone.errors import CrosstoneError

if TYPE_CHECKING:
    from crosstone.jobs.result import Analysis

# What follows each action, and the fields of a correction that those words fill.
_ACTIONS = {
    "rename": ("THEME NAME", ["theme", "to"]),
    "merge": ("THEME INTO", ["theme", "to"]),
    "remove": ("THEME", ["theme"]),
    "add": ("NAME", ["theme"]),
    "move": ("QUOTE [THEME]", ["quote", "to"]),
    "tone": ("QUOTE KIND", ["quote", "to"]),
    "label": ("RECORD LABEL", ["record", "to"]),
    "undo": ("[NUMBER]", ["number"]),
    "apply": ("FILE", ["file"]),
}
_USAGE = ", ".join(f"{action} {words}" for action, (words, _) in _ACTIONS.items())


def correct(
    folder: Annotated[Path, Argument(help="The folder of an analysis.")],
    words: Annotated[
        list[str] | None,
        Argument(metavar="[ACTION ...]", help=f"{_USAGE}. With none, the outputs are refreshed."),
    ] = None,
    *,
    kind: Annotated[str | None, Option(help="complaint, request or praise.")] = None,
    question: Annotated[str | None, Option(help="In a survey, only this question.")] = None,
    record: Annotated[int | None, Option(help="The record that has the quote.")] = None,
    example: Annotated[
        list[str] | None, Option(help="A quote that belongs in an added theme. Repeat for more.")
    ] = None,
    aspect: Annotated[str | None, Option(help="The aspect of an added theme.")] = None,
    models: Pretrained = None,
) -> None:
    """Correct themes, quotes and labels for good, without scoring the reviews again."""
    from crosstone.jobs.correcting import open_analysis
    from crosstone.report import Story

    analysis = open_analysis(folder)
    if words:
        options = {"kind": kind, "question": question, "record": record, "aspect": aspect}
        with _without_warnings():
            analysis = _changed(analysis, words, options | {"examples": example})
    analysis.save()
    for position, outcome in enumerate(analysis.outcomes, 1):
        noun = "review" if outcome.correction.action == "label" else "opinion"
        result = outcome.problem and f"matched nothing, since {outcome.problem}"
        say(f"{position:3}. {outcome}: {result or number(outcome.changed, noun)}")
    say(Story(analysis.evidence, analysis.findings).corrections or "There are no corrections.")
    say(f"Open {analysis.paths['report.html']}")


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The command tells what matched nothing itself, in its list or as an error."""
    log = logging.getLogger("crosstone.jobs.result")
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = False


def _changed(analysis: "Analysis", words: list[str], options: dict[str, object]) -> "Analysis":
    from crosstone.insights.corrections import Correction
    from crosstone.jobs.correcting import given_corrections, lacking

    action, *values = words
    if (action := action.lower()) not in _ACTIONS:
        raise CrosstoneError(f"There is no action {action!r}. Write one of: {_USAGE}.")
    usage, fields = _ACTIONS[action]
    if not len(fields) - usage.count("[") <= len(values) <= len(fields):
        raise CrosstoneError(f"Write {action} {usage}, with quotation marks around several words.")
    if action == "undo":
        if values and not (values[0].isdecimal() and int(values[0])):
            raise CrosstoneError("Write undo with a correction's number in the list, from 1.")
        return analysis.undo(int(values[0]) - 1 if values else -1)
    if action == "apply":
        given = given_corrections(values[0], analysis.folder)
        return analysis.correct(*lacking(analysis.corrections, given))
    entry = {"action": action, **options, **dict(zip(fields, values, strict=False))}
    corrected = analysis.correct(Correction.from_dict(entry))
    if (outcome := corrected.outcomes[-1]).problem:
        raise CrosstoneError(f"Can't {outcome.correction}: {outcome.problem}. Nothing was changed.")
    return corrected
