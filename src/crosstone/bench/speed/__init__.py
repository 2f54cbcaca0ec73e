"""crosstone at each effort beside its peers: speed, accuracy, memory and start-up time."""

from typing import Any

from crosstone.bench.harness import Bench, Table
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.figure import draw
from crosstone.bench.speed.processes import run_command
from crosstone.bench.speed.ratios import ratios_table
from crosstone.bench.speed.systems import (
    EFFORTS,
    EVERY_STAGE,
    MILLION,
    Measured,
    judged_rows,
    measure,
    scaled,
)

_NAMES = {"vader": "VADER", "pipeline": "transformers pipeline"} | {
    effort: f"crosstone {effort}" for effort in EFFORTS
}


def run(bench: Bench) -> list[Table]:
    reviews = Corpus(bench, "reviews")
    corpora = {"Amazon reviews": reviews, "Sentences": Corpus(bench, "sentences")}
    tables, panels = [], {}
    for title, corpus in corpora.items():
        systems = {system: measure(corpus, system) for system in _NAMES}
        tables += [_comparison(title, corpus, systems), _sizes(title, corpus, systems)]
        panels[title] = {
            _NAMES[system]: (measured.rate, measured.accuracy(judged_rows(corpus)))
            for system, measured in systems.items()
        }
    with bench.figure("speed") as path:
        draw(panels, path)
    return [*tables, _ratios(reviews)]


def _comparison(title: str, corpus: Corpus, systems: dict[str, Measured]) -> Table:
    columns = ["System", "Rows timed", "Texts a second", "Accuracy", "First answer, s", "Peak MB"]
    rows = [
        [
            _NAMES[system],
            f"{measured.rows:,}",
            f"{measured.rate:,.0f}",
            measured.accuracy(judged_rows(corpus)),
            measured.first_answer,
            f"{measured.peak_mb:,.0f}",
            f"{corpus.adaptation(system)['seconds']:.0f}" if system in EFFORTS else None,
        ]
        for system, measured in systems.items()
    ]
    balanced = systems["balanced"]
    shares = ", ".join(f"{stage} {n / balanced.rows:.0%}" for stage, n in balanced.stages.items())
    note = (
        f"Accuracy is on the same {judged_rows(corpus):,} rows. Models were adapted on "
        f"{len(corpus.seen):,} other texts. The pipeline's best batch size was "
        f"{corpus.pipeline_batch_size()}. Stages that answered at `balanced`: {shares}."
    )
    return Table(f"{title}, through Python", [*columns, "Adapting, s"], rows, note)


def _sizes(title: str, corpus: Corpus, systems: dict[str, Measured]) -> Table:
    runs = [
        (effort, systems[effort], rows)
        for effort in EFFORTS
        for rows in systems[effort].seconds_by_rows
    ]
    most = scaled(corpus, MILLION)
    runs.append(("fast", measure(corpus, "fast", most), most))
    rows = []
    for effort, measured, size in sorted(runs, key=lambda run: EFFORTS.index(run[0])):
        command = corpus.by_command(effort, size)
        seconds = [f"{measured.seconds_by_rows[size]:.2f}", command["seconds"]]
        rate, memory = size / command["seconds"], command["peak_mb"]
        rows.append([effort, f"{size:,}", *seconds, f"{rate:,.0f}", f"{memory:,.0f}"])
    columns = ["Effort", "Rows", "Python, s", "Command, s", "Command, rows a second", "Peak MB"]
    note = "The command's time includes starting, reading and writing CSV."
    return Table(f"{title}, by size", columns, rows, note)


def _analysis(corpus: Corpus, effort: str, rows: int | None = None) -> dict[str, Any]:
    """`analyze` on the adaptation texts, or on so many rows."""

    def analyse() -> dict[str, Any]:
        file = corpus.file(rows) if rows else corpus.seen_file(".csv")
        return run_command("analyze", file, "--effort", effort, "--out", corpus.path("analysis"))

    return corpus.bench.cell(f"speed {corpus.name} {effort} analyze {rows}", analyse)


def _ratios(reviews: Corpus) -> Table:
    vader, pipeline, fast, balanced, thorough = (
        measure(reviews, system)
        for system in ("vader", "pipeline", "fast", "balanced", EVERY_STAGE)
    )
    judged, most = judged_rows(reviews), scaled(reviews, MILLION)
    large, tenth = (reviews.by_command("fast", rows) for rows in (most, most // 10))
    command_rate = balanced.rows / reviews.by_command("balanced", balanced.rows)["seconds"]
    labelling = len(reviews.seen) / pipeline.rate
    analysis = _analysis(reviews, "fast", most)
    figures = {
        "`balanced` ÷ pipeline, Python": balanced.rate / pipeline.rate,
        "`balanced` ÷ pipeline, command": command_rate / pipeline.rate,
        "`balanced` − every stage asked, accuracy": (
            balanced.accuracy(judged) - thorough.accuracy(judged)
        ),
        "`fast` ÷ VADER, Python": fast.rate / vader.rate,
        f"`fast` ÷ VADER, command on {most:,}": most / large["seconds"] / vader.rate,
        "`fast` − pipeline, accuracy": fast.accuracy(judged) - pipeline.accuracy(judged),
        f"Pipeline's time ÷ that of `analyze`, {len(reviews.seen):,} reviews": (
            labelling / _analysis(reviews, "balanced")["seconds"]
        ),
        "Pipeline's time to first answer ÷ `balanced`": (
            pipeline.first_answer / balanced.first_answer
        ),
        "The same, if the first review needs every stage": (
            pipeline.first_answer / thorough.first_answer
        ),
        f"`predict`, `fast`, {most:,} reviews, GB": large["peak_mb"] / 1000,
        f"`analyze`, `fast`, {most:,} reviews, GB": analysis["peak_mb"] / 1000,
        "`predict`'s time for ten times the rows": large["seconds"] / tenth["seconds"],
    }
    return ratios_table("Ratios and peak memory", figures)
