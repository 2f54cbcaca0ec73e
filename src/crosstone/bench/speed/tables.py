"""The measurements as tables. Asking for a measurement makes it, unless it has been saved."""

from collections.abc import Sequence

from crosstone.bench.harness import Table
from crosstone.bench.speed import analyzing, scoring
from crosstone.bench.speed.corpus import Corpus, Part
from crosstone.bench.speed.scoring import EFFORTS, EVERY_STAGE, Labelled

Line = Sequence[object]

_NAMES = {"vader": "VADER", "pipeline": "the pipeline"}
_PEERS = {"fast": "vader", "balanced": "pipeline"}


def overview(rows: Sequence[Line]) -> Table:
    note = (
        "The reviews are Amazon's. Work in Python is set against the peer's labelling alone, and "
        "the command against the peer's whole process. The first runs have the downloads in place "
        "and an empty cache, or one with nothing but the converted models."
    )
    columns = ["Work", "Measured", "Set against", "Its figure", "Comparison"]
    return Table("Overview", columns, list(rows), note)


def overview_rows(corpus: Corpus) -> list[Line]:
    sizes, rows = corpus.sizes, list[Line]()
    for size in (sizes.small, sizes.analysed):
        pipeline = scoring.in_python(corpus, "pipeline", size, "analysed")
        labelling, whole = pipeline.seconds_for(size)
        peer = "the pipeline" + ", extrapolated" * (pipeline.rows < size)
        work = f"`analyze` on {size:,} reviews"
        if _has_every_interface(corpus, size):
            seconds = analyzing.in_python(corpus, "analysed", size)
            rows.append(_speed(f"{work}, in Python", seconds, peer, labelling))
        seconds = analyzing.by_command(corpus, "analysed", size)["seconds"]
        rows.append(_speed(f"{work}, by command", seconds, peer, whole))

    measured, size = _systems(corpus), sizes.scored
    for effort, judge in (("balanced", EVERY_STAGE), ("fast", "vader")):
        ours, theirs = measured[effort], measured[_PEERS[effort]]
        labelling, whole = theirs.seconds_for(size)
        peer = _NAMES[_PEERS[effort]] + ", extrapolated" * (theirs.rows < size)
        work = f"`predict` at `{effort}` on {size:,} reviews"
        command = scoring.by_command(corpus, effort, size)["seconds"]
        judged = measured[judge].rows
        accuracy, other = ours.accuracy(judged), measured[judge].accuracy()
        rows += [
            _speed(f"{work}, in Python", ours.working, peer, labelling),
            _speed(f"{work}, by command", command, peer, whole),
            [
                f"Accuracy at `{effort}` on {judged:,} reviews",
                *(f"{accuracy:.1f}%", _NAMES.get(judge, judge), f"{other:.1f}%"),
                f"{accuracy - other:+.1f} points",
            ],
        ]

    runs = analyzing.first_runs(corpus)
    return rows + [
        _growth(f"First run of the example, {which}", runs[run], "a later run", runs["later"])
        for run, which in (("empty", "converting the models"), ("converted", "conversion apart"))
    ]


def largest_analysis_rows(corpus: Corpus) -> list[Line]:
    size = corpus.sizes.largest
    tenth, whole = (analyzing.by_command(corpus, "analysed", n, "fast") for n in (size // 10, size))
    work, other = f"`analyze` at `fast` on {size:,} reviews", f"{size // 10:,} reviews"
    return [
        _growth(f"{work}, time", whole["seconds"], other, tenth["seconds"]),
        _memory(work, whole["peak_mb"], other, tenth["peak_mb"]),
    ]


def largest_prediction_rows(corpus: Corpus) -> list[Line]:
    few, size = corpus.sizes.scored, corpus.sizes.largest
    part, whole = (scoring.by_command(corpus, "balanced", rows) for rows in (few, size))
    work, other = f"`predict` at `balanced` on {size:,} reviews", f"{few:,} reviews"
    return [
        _growth(f"{work}, time", whole["seconds"], other, part["seconds"]),
        _memory(work, whole["peak_mb"], other, part["peak_mb"]),
    ]


def _speed(work: str, seconds: float, peer: str, theirs: float) -> Line:
    return [work, f"{_s(seconds)} s", peer, f"{_s(theirs)} s", f"{theirs / seconds:.1f}× as fast"]


def _growth(work: str, seconds: float, other: str, its: float) -> Line:
    return [work, f"{_s(seconds)} s", other, f"{_s(its)} s", f"{seconds / its:.1f}× as long"]


def _memory(work: str, mb: float, other: str, its: float) -> Line:
    figures = f"{mb / 1e3:.2f} GB", other, f"{its / 1e3:.2f} GB"
    return [f"{work}, peak memory", *figures, f"{mb / its:.1f}× as much"]


def _s(seconds: float) -> str:
    return f"{seconds:,.{2 if seconds < 10 else 1}f}"


def _has_every_interface(corpus: Corpus, rows: int) -> bool:
    """A quick run has time to analyse the large file only by command."""
    return rows == corpus.sizes.small or not corpus.bench.quick


def analyses(corpus: Corpus) -> Table:
    sizes, rows = corpus.sizes, list[Line]()
    inputs: list[tuple[str, Part, int]] = [
        ("Amazon", "analysed", sizes.small),
        ("Android apps", "short", sizes.small),
        ("Amazon", "analysed", sizes.analysed),
    ]
    for name, part, size in inputs:
        python = app = None
        if _has_every_interface(corpus, size):
            python = _s(analyzing.in_python(corpus, part, size))
            app = _s(analyzing.in_app(corpus, part, size))
        command = analyzing.by_command(corpus, part, size)
        peer = map(_s, scoring.in_python(corpus, "pipeline", size, part).seconds_for(size))
        ours = python, _s(command["seconds"]), app, f"{command['peak_mb']:,.0f}"
        rows.append([name, f"{size:,}", *ours, *peer])
    columns = ["Reviews", "Rows", "Python, s", "Command, s", "App, s", "Command's peak MB"]
    note = (
        "Each run is at `balanced` and writes every output. In Python the process has already "
        "analysed a few other reviews. The app has just started, and is timed from the upload to "
        "the finished report. The server only scores. The pipeline gives labels and nothing else; "
        f"on {sizes.analysed:,} rows its time is extrapolated from a random {sizes.sampled:,} of "
        f"them. Its best batch size was {scoring.pipeline_batch_size(corpus)}."
    )
    return Table("`analyze`", [*columns, "Pipeline's labelling, s", "Its process, s"], rows, note)


def predictions(corpus: Corpus) -> Table:
    sizes, rows = corpus.sizes, list[Line]()
    for effort, peer in _PEERS.items():
        for size in (sizes.small, sizes.scored):
            python = scoring.in_python(corpus, effort, size).working
            command = scoring.by_command(corpus, effort, size)
            ours = map(_s, (python, command["seconds"], scoring.by_server(corpus, effort, size)))
            theirs = map(_s, scoring.in_python(corpus, peer, size).seconds_for(size))
            memory = f"{command['peak_mb']:,.0f}"
            rows.append([f"`{effort}`", f"{size:,}", *ours, memory, _NAMES[peer], *theirs])
    columns = ["Effort", "Rows", "Python, s", "Command, s", "Server, s", "Command's peak MB"]
    note = (
        f"The models come from analyses of {sizes.analysed:,} other Amazon reviews. The command "
        "starts, reads and writes CSV. Python and the server have already scored a few other "
        f"reviews, and the server gets {scoring.TEXTS_A_REQUEST} a request from {scoring.CLIENTS} "
        f"clients. The app only analyses. On {sizes.scored:,} rows the pipeline's time is "
        f"extrapolated from a random {sizes.sampled:,} of them."
    )
    return Table("`predict`", [*columns, "Peer", "Its labelling, s", "Its process, s"], rows, note)


def systems(corpus: Corpus) -> Table:
    measured, shared = _systems(corpus), corpus.sizes.sampled
    rows = [
        [
            f"`{system}`" if system in EFFORTS else _NAMES.get(system, system),
            *(f"{each.rows:,}", f"{each.rate:,.1f}", each.accuracy(), each.accuracy(shared)),
            *(_s(each.first_answer), f"{each.peak_mb:,.0f}"),
        ]
        for system, each in measured.items()
    ]
    columns = ["System", "Rows", "Texts a second", "Accuracy, %", f"On the first {shared:,}, %"]
    note = " ".join(
        f"Stages that answered at `{effort}`: {_shares(measured[effort])}." for effort in EFFORTS
    )
    return Table("Labelling in Python", [*columns, "First answer, s", "Peak MB"], rows, note)


def _shares(labelled: Labelled) -> str:
    return ", ".join(f"{stage} {n / labelled.rows:.0%}" for stage, n in labelled.stages.items())


def points(corpus: Corpus) -> dict[str, tuple[float, float]]:
    """For the figure: each rate, with the accuracy on the rows that every system labelled."""
    return {
        _NAMES.get(system, system): (each.rate, each.accuracy(corpus.sizes.sampled))
        for system, each in _systems(corpus).items()
        if system != EVERY_STAGE
    }


def _systems(corpus: Corpus) -> dict[str, Labelled]:
    rows = dict.fromkeys([*_NAMES, *EFFORTS], corpus.sizes.scored)
    rows[EVERY_STAGE] = corpus.sizes.thorough
    return {system: scoring.in_python(corpus, system, size) for system, size in rows.items()}
