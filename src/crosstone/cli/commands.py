"""The subcommands. Each imports its job only when run, so that `--help` answers at once."""

import json
import re
from collections.abc import Callable
from functools import partial
from importlib.resources import files as package_files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from crosstone.cli import browser, correcting, inspection, options, printing
from crosstone.cli.options import AsJson, Files, Labels, ModelFolder, Pretrained, Sources, grouped
from crosstone.cli.terminal import say
from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra

if TYPE_CHECKING:
    from crosstone.jobs.adaptation import Choices
    from crosstone.jobs.result import Analysis
    from crosstone.reviews import Overrides

_RAY_ADDRESS = re.compile(r"auto|local|[^/\\]+:\d+")

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"crosstone {version('crosstone')}")
        raise Exit


@app.callback()
def crosstone(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Sentiment and aspects for reviews from a domain that nobody has labelled."""


app.command()(browser.app)


@app.command()
@grouped(options.overrides)
@grouped(options.choices)
def analyze(
    files: Files,
    *,
    out: Annotated[
        Path | None, Option(help="The results' folder; FILE-analysis by default.")
    ] = None,
    source: Sources = None,
    labels: Labels = None,
    aspects: Annotated[
        str | None, Option(help="Names such as staff,cleanliness, a scheme, or a .toml file.")
    ] = None,
    model: Annotated[Path | None, Option(help="Use this saved model and its aspects.")] = None,
    corrections: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Another analysis's corrections.json, or an edited aspects.csv."
        ),
    ] = None,
    ray: Annotated[
        bool, Option("--ray", help="Score on Ray: a local one, or the ADDRESS after the files.")
    ] = False,
    models: Pretrained = None,
    choices: "Choices",
    overrides: "Overrides",
) -> None:
    """Score reviews, and report what to fix, what people like and how far to trust it."""
    from crosstone.jobs.ahead import load_models

    if not model:
        load_models(choices.recipe())
    from crosstone.jobs.analysis import analyze

    job: Callable[..., Analysis] = analyze
    if ray:
        from crosstone.cluster import analyze_on_ray

        is_address = (
            files[1:] and _RAY_ADDRESS.fullmatch(str(files[-1])) and not files[-1].is_file()
        )
        job = partial(analyze_on_ray, address=str(files.pop()) if is_address else None)
    result = job(
        files,
        out=out or Path(f"{files[0].name.partition('.')[0]}-analysis"),
        sources=source,
        labels=labels,
        aspects=aspects,
        model=model,
        corrections=corrections,
        **vars(choices),
        **vars(overrides),
    )
    printing.analysis(result)
    for usual, path in result.paths.items():
        if path.name != usual:
            say(f"The new {usual} is {path}")


app.command()(correcting.correct)


@app.command()
@grouped(options.overrides)
def inspect(file: Path, *, as_json: AsJson = False, overrides: "Overrides") -> None:
    """Show how a file is read."""
    from crosstone.reviews import read_reviews

    reading = read_reviews(file, overrides).reading
    if as_json:
        print(json.dumps(reading.to_json(), indent=2))
    else:
        inspection.everything(reading)


@app.command()
@grouped(options.overrides)
@grouped(options.choices)
def adapt(
    files: Files,
    *,
    out: Annotated[Path, Option(help="The folder to save the model in.")],
    source: Sources = None,
    labels: Labels = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More text of a source's domain, in the sources' order.")
    ] = None,
    method: Annotated[str, Option(help="default, symasym, asm, or a baseline.")] = "default",
    models: Pretrained = None,
    choices: "Choices",
    overrides: "Overrides",
) -> None:
    """Adapt a model to reviews and save it."""
    from crosstone.jobs.adaptation import adapt_files

    model, folder = adapt_files(
        files,
        out,
        choices,
        sources=source or (),
        labels=labels or (),
        unlabelled=unlabelled or (),
        method=method.lower(),
        overrides=overrides,
    )
    printing.sources(model.about)
    say(f"Saved a model with the classes {', '.join(model.classes)} in {folder}")


@app.command()
@grouped(options.overrides)
def predict(
    model: ModelFolder,
    file: Annotated[Path, Argument(help="Reviews. With --ray, also a folder or a quoted glob.")],
    address: Annotated[str | None, Argument(help="After --ray: a running cluster.")] = None,
    *,
    out: Annotated[Path, Option(help="A .csv, .jsonl or .parquet file. With --ray, a folder.")],
    aspects: Annotated[
        bool, Option("--aspects", help="Add `mixed`, `aspects` and `themes`.")
    ] = False,
    ray: Annotated[bool, Option("--ray", help="Score on Ray: a local one, or ADDRESS.")] = False,
    models: Pretrained = None,
    overrides: "Overrides",
) -> None:
    """Score a file of any size with a saved model. An interrupted run resumes."""
    if ray:
        from crosstone.cluster import predict_on_ray

        summary = predict_on_ray(model, file, out, address, overrides, aspects)
    elif address:
        raise CrosstoneError(
            f"`predict` takes one file, and {address} is a second. For many, use --ray."
        )
    else:
        from crosstone.jobs.predict import predict_file

        summary = predict_file(model, file, out, overrides=overrides, aspects=aspects)
    printing.prediction(summary, summary.path)


@app.command()
@grouped(options.overrides)
def evaluate(
    model: ModelFolder,
    labelled: Annotated[Path, Argument(help="A file with a label or a rating column.")],
    *,
    as_json: AsJson = False,
    models: Pretrained = None,
    overrides: "Overrides",
) -> None:
    """Measure a saved model: accuracy, macro-F1, confusion and calibration."""
    from crosstone.jobs.evaluation import evaluate_file

    measures = evaluate_file(model, labelled, overrides)
    if as_json:
        print(json.dumps(measures, indent=2))
    else:
        printing.evaluation(measures)


@app.command()
def serve(
    model: ModelFolder,
    host: Annotated[str, Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    token: Annotated[str | None, Option(help="Better set as CROSSTONE_TOKEN.")] = None,
    models: Pretrained = None,
) -> None:
    """Answer JSON requests over HTTP with a saved model."""
    from crosstone.server import serve

    serve(model, host, port, token)


@app.command()
def bench(
    name: Annotated[
        str,
        Argument(
            help="board, trust, labels, languages, tune, encoder, aspects, symasym, asm, speed, "
            "serving or adaptation."
        ),
    ],
    data: Annotated[Path | None, Option(help="Prepared data sets, in place of downloads.")] = None,
    out: Annotated[Path, Option(help="Where results go, and resume from.")] = Path("bench-results"),
    quick: Annotated[bool, Option("--quick", help="A small run of a few minutes.")] = False,
    preset: Annotated[
        str | None, Option(help="For asm: run only joint, separate or paper, with its ablations.")
    ] = None,
    models: Pretrained = None,
) -> None:
    """Regenerate the papers' tables and the project's figures."""
    from crosstone.bench.harness import run_benchmark

    for table in run_benchmark(name, data, out, quick, preset):
        print(table.to_markdown())


@app.command()
def train(
    part: Annotated[str, Argument(help="encoder, compact, student, topics or tokens.")] = "encoder",
    data: Annotated[Path | None, Option(help="Prepared data sets, in place of downloads.")] = None,
    out: Annotated[Path, Option(help="Where the weights go, and resume from.")] = Path("training"),
    models: Pretrained = None,
) -> None:
    """Retrain the weights that ship in the package. This is for developers."""
    from crosstone.bench.harness import Bench

    with needs_extra("train", "Training the shipped weights"):
        from crosstone.training.job import retrain

    for path in retrain(part, Bench(data, out).load, out):
        say(f"Wrote {path}")


@app.command()
def example(file: Annotated[Path, Argument()] = Path("example.csv")) -> None:
    """Write a fictional hotel export to try the other commands on."""
    from crosstone.files import Output

    if file.suffix.lower() != ".csv":
        raise CrosstoneError(f"The example is a CSV file, so its name can't be {file}.")
    content = (package_files("crosstone") / "example.csv").read_bytes()
    output = Output(
        file, "the example", is_intact=lambda path: path.is_file() and path.read_bytes() == content
    )
    output.check()
    with output.drafting() as draft:
        draft.write_bytes(content)
    say(f"Wrote {output.path}. Next: crosstone analyze {output.path}")
