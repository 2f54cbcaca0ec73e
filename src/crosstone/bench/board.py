"""The scoreboard: accuracy on twelve targets with no labels, beside the peers."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from crosstone.bench import peers
from crosstone.bench.harness import Bench, Table
from crosstone.bench.targets import BOARD, as_bare_file, column, sample
from crosstone.encoders.teacher import Teacher
from crosstone.model.stages.teacher import PROMPT, answer_tokens


def _teacher_alone() -> peers.Labeller:
    teacher = Teacher()

    def label(texts: list[str]) -> list[str]:
        logits = teacher.ask(PROMPT, texts, answer_tokens(teacher)).pooled()
        return [
            "positive" if positive > negative else "negative"
            for positive, negative in logits[:, :2]
        ]

    return label


def run(bench: Bench) -> list[Table]:
    others: dict[str, Callable[[], peers.Labeller]] = {
        "VADER": cache(peers.vader),
        "Pipeline": cache(partial(peers.pipeline, batch_size=8)),
        "flan-t5-base": cache(_teacher_alone),
    }
    # The large teacher is a download of 3 GB.
    efforts = ["balanced"] if bench.quick else ["balanced", "best"]

    def accuracy(peer: str, name: str) -> float:
        rows = sample(bench, name)
        guesses = others[peer]()(column(rows, "text"))
        return 100 * float(np.mean(np.array(guesses) == column(rows, "label")))

    figures = [
        [
            *(bench.cell(f"board {peer} {name}", partial(accuracy, peer, name)) for peer in others),
            *(as_bare_file(bench, name, effort)["accuracy"] for effort in efforts),
            as_bare_file(bench, name)["neutral"],
        ]
        for name in BOARD
    ]
    rows = [[name, *line] for name, line in zip(BOARD, figures, strict=True)]
    rows.append(["Mean", *np.mean(figures, axis=0).tolist()])
    columns = ["Target", *others, *(f"crosstone {effort}" for effort in efforts), "Called neutral"]
    return [Table("Accuracy, positive against negative", columns, rows)]
