"""Each system's speed and accuracy through Python, on as many rows as it can afford."""

from dataclasses import dataclass
from statistics import fmean

from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.processes import run_child

EFFORTS = ("fast", "balanced", "best")
EVERY_STAGE = "every stage"
MILLION = 1_000_000

#: The most rows that each system is timed on. All are judged on the smallest of these.
_MOST_ROWS = {
    "vader": 10_000,
    "pipeline": 1_000,
    "fast": 10_000,
    "balanced": 10_000,
    EVERY_STAGE: 1_000,
    "best": 1_000,
}


@dataclass(frozen=True)
class Measured:
    rows: int
    seconds_by_rows: dict[int, float]
    first_answer: float
    peak_mb: float
    is_right: list[bool]
    stages: dict[str, int]

    @property
    def rate(self) -> float:
        return self.rows / self.seconds_by_rows[self.rows]

    def accuracy(self, rows: int) -> float:
        return 100 * fmean(self.is_right[:rows])


def scaled(corpus: Corpus, rows: int) -> int:
    """A quick run has a tenth of the rows."""
    return rows // 10 if corpus.bench.quick else rows


def judged_rows(corpus: Corpus) -> int:
    return scaled(corpus, min(_MOST_ROWS.values()))


def measure(corpus: Corpus, system: str, rows: int | None = None) -> Measured:
    rows = rows or scaled(corpus, _MOST_ROWS[system])
    argument: object = None
    if system == "pipeline":
        argument = corpus.pipeline_batch_size()
    elif system != "vader":
        argument = corpus.model("balanced" if system == EVERY_STAGE else system)
    result = corpus.bench.cell(
        f"speed {corpus.name} {system} python {rows}",
        lambda: run_child(
            "label",
            texts=corpus.file(rows, ".jsonl"),
            sizes=sorted({100, rows}),
            system=system,
            argument=argument,
        ),
    )
    answers = zip(corpus.unseen, result["labels"], strict=False)
    return Measured(
        rows,
        {int(size): seconds for size, seconds in result["seconds_by_rows"].items()},
        result["first_answer"],
        result["peak_mb"],
        [row["label"] == label for row, label in answers],
        result["stages"],
    )
