"""`crosstone app`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from crosstone.cli import options

if TYPE_CHECKING:
    from crosstone.jobs.adaptation import Choices


@options.grouped(options.choices)
def app(
    files: Annotated[list[Path] | None, Argument(help="Review exports to start with.")] = None,
    *,
    folder: Annotated[
        Path | None, Option(help="Where analyses are kept; your user data folder by default.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="With 0, a free one is chosen.")] = 0,
    browser: Annotated[bool, Option(help="Open the page, besides printing its address.")] = True,
    models: options.Pretrained = None,
    choices: "Choices",
) -> None:
    """Analyse reviews in your browser: drop a file, read the findings and correct them."""
    from crosstone.app.launch import launch

    with suppress(KeyboardInterrupt):
        launch(files or [], folder, port, browser, choices)
