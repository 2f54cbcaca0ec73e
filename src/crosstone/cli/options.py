"""Options that several commands share."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from crosstone.errors import CrosstoneError

if TYPE_CHECKING:
    from crosstone.jobs.adaptation import Choices
    from crosstone.reviews import Overrides

Command = Callable[..., None]


def _reading(explanation: str, *names: str) -> Any:
    return Option(*names, help=explanation, rich_help_panel="Reading the file", show_default=False)


def _models(explanation: str, **settings: Any) -> Any:
    return Option(help=explanation, rich_help_panel="Models", show_default=False, **settings)


def _use_folder(folder: Path | None) -> None:
    if folder:
        os.environ["CROSSTONE_MODELS"] = str(folder)


Files = Annotated[list[Path], Argument(help="Review exports of the target.")]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A saved model's folder.")]
Sources = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A labelled file from another domain. Repeat for more."),
]
Labels = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Labelled rows of the target, such as a filled-in to-check.csv."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Pretrained = Annotated[
    Path | None,
    _models(
        "A folder of pretrained models to use in place of downloads.",
        callback=_use_folder,
        exists=True,
        file_okay=False,
    ),
]


def overrides(
    text: Annotated[list[str] | None, _reading("A column of review text. Repeat for more.")] = None,
    title: Annotated[str | None, _reading("The title column, or none.")] = None,
    rating: Annotated[str | None, _reading("The rating column, or none.")] = None,
    scale: Annotated[str | None, _reading("The rating's worst and best, such as 1-5.")] = None,
    date: Annotated[str | None, _reading("The date column, or none.")] = None,
    group: Annotated[str | None, _reading("The place or product column, or none.")] = None,
    label: Annotated[str | None, _reading("The label column.")] = None,
    sheet: Annotated[str | None, _reading("The sheet of a workbook.")] = None,
    day_first: Annotated[
        bool | None, _reading("How to read 01/02/2026.", "--day-first/--month-first")
    ] = None,
    header_row: Annotated[
        int | None, _reading("The row with the headers, from 1, or 0 if there is none.")
    ] = None,
    encoding: Annotated[str | None, _reading("A text file's encoding, such as cp850.")] = None,
    version: Annotated[
        str | None, _reading("The column of app or firmware versions, or none.", "--version-column")
    ] = None,
    personal: Annotated[
        list[str] | None, _reading("A column to withhold from the report. Repeat for more.")
    ] = None,
    not_personal: Annotated[
        list[str] | None, _reading("A column not to treat as personal. Repeat for more.")
    ] = None,
) -> "Overrides":
    from crosstone.reviews import Overrides

    ends = None
    if scale is not None:
        number = r"\s*(-?\d+(?:\.\d+)?)\s*"
        if not (match := re.fullmatch(rf"{number}(?:-|,|:|\.\.|to){number}", scale)):
            raise CrosstoneError(f"Write --scale as two numbers, such as 1-5, not {scale!r}.")
        ends = float(match[1]), float(match[2])
    roles = text or None, title, rating, ends, date, group, label
    return Overrides(
        *roles, sheet, day_first, header_row, encoding, version, personal or (), not_personal or ()
    )


def choices(
    effort: Annotated[str, Option(help="fast, balanced or best.")] = "balanced",
    encoder: Annotated[str | None, _models("A hub name or folder, for English.")] = None,
    teacher: Annotated[str | None, _models("A hub name or folder.")] = None,
    multilingual_encoder: Annotated[str | None, _models("The same, for other languages.")] = None,
    seed: Annotated[int, _models("The same seed gives the same model.", min=0)] = 0,
) -> "Choices":
    from crosstone.jobs.adaptation import Choices

    return Choices(effort.lower(), encoder, teacher, multilingual_encoder, seed)


def grouped(build: Callable[..., Any]) -> Callable[[Command], Command]:
    """Show `build`'s options on a command, which receives its result under `build`'s name.

    Typer has no option groups of its own.
    """
    group = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> None:
            built = build(**{name: options.pop(name) for name in group})
            command(**options, **{build.__name__: built})

        own = inspect.signature(command).parameters
        kept = [parameter for name, parameter in own.items() if name != build.__name__]
        shown = [p.replace(kind=p.KEYWORD_ONLY) for p in (*kept, *group.values())]
        run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
        return run

    return decorate
