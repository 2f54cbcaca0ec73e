"""What it costs to label texts: for `predict` through each interface, and for its peers."""

from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from tempfile import TemporaryDirectory

from crosstone.bench.speed.analyzing import model
from crosstone.bench.speed.corpus import Corpus, Part
from crosstone.bench.speed.processes import COMMAND, Cost, run_child, run_command
from crosstone.bench.speed.servers import Server, started

EFFORTS = ("fast", "balanced")
EVERY_STAGE = "every stage"
TEXTS_A_REQUEST, CLIENTS = 200, 2


@dataclass(frozen=True)
class Labelled:
    """One process, which spent `working` of its `seconds` on the rows."""

    working: float
    seconds: float
    first_answer: float
    peak_mb: float
    is_right: list[bool]
    stages: dict[str, int]

    @property
    def rows(self) -> int:
        return len(self.is_right)

    @property
    def rate(self) -> float:
        return self.rows / self.working

    def accuracy(self, rows: int | None = None) -> float:
        return 100 * fmean(self.is_right[:rows])

    def seconds_for(self, rows: int) -> tuple[float, float]:
        """The time of the labelling and of the whole process, in proportion for other `rows`."""
        return rows / self.rate, self.seconds - self.working + rows / self.rate


def in_python(corpus: Corpus, system: str, rows: int, part: Part = "scored") -> Labelled:
    """The first `rows` of a part. The pipeline labels no more than the corpus's sample."""
    options: dict[str, object] = {}
    if system == "pipeline":
        rows, options = min(rows, corpus.sizes.sampled), {"batch_size": pipeline_batch_size(corpus)}
    elif system == EVERY_STAGE:
        options = {"model": model(corpus, "balanced")}
    elif system in EFFORTS:
        warming = corpus.file("analysed", corpus.sizes.small // 4, ".jsonl")
        options = {"model": model(corpus, system), "warming": warming}
    result = corpus.bench.cell(
        f"speed label python {part} {rows} {system}",
        lambda: run_child(
            "label", file=corpus.file(part, rows, ".jsonl"), system=system, **options
        ),
    )
    answers = zip(corpus.parts[part][:rows], result.pop("labels"), strict=True)
    return Labelled(is_right=[row["label"] == label for row, label in answers], **result)


def pipeline_batch_size(corpus: Corpus) -> int:
    file = corpus.file("scored", corpus.sizes.scored, ".jsonl")
    rows, sizes = (16, [1, 4, 8]) if corpus.bench.quick else (64, [1, 4, 8, 32])
    tuned = corpus.bench.cell(
        "speed pipeline batch size",
        lambda: run_child("tune_pipeline", file=file, rows=rows, batch_sizes=sizes),
    )
    return int(tuned["batch_size"])


def by_command(corpus: Corpus, effort: str, rows: int) -> Cost:
    def measure() -> Cost:
        inputs = model(corpus, effort), corpus.file("scored", rows)
        # In a new folder, no scores of an interrupted run are reused.
        with TemporaryDirectory(dir=corpus.path("")) as folder:
            return run_command("predict", *inputs, "--out", f"{folder}/scored.csv")

    return corpus.bench.cell(f"speed predict command {rows} {effort}", measure)


def serve_command(corpus: Corpus, effort: str) -> list[str]:
    return [*COMMAND, "serve", str(model(corpus, effort)), "--port", "0"]


def by_server(corpus: Corpus, effort: str, rows: int) -> float:
    """The seconds, for a server that has already scored a few other reviews."""

    def send(server: Server, part: Part, rows: int) -> float:
        texts = list(islice(corpus.texts(part), rows))
        requests = [texts[at : at + TEXTS_A_REQUEST] for at in range(0, rows, TEXTS_A_REQUEST)]
        return rows / server.load(requests, CLIENTS)["rate"]

    def measure() -> float:
        with started(serve_command(corpus, effort)) as server:
            send(server, "analysed", corpus.sizes.small // 4)
            return send(server, "scored", rows)

    return corpus.bench.cell(f"speed predict server {rows} {effort}", measure)
