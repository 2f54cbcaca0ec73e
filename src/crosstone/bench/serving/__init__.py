"""The server under load, and Ray beside the plain command. Models are shared with `speed`."""

import shutil
import sys
from functools import partial
from itertools import islice
from typing import Any

from crosstone.bench.harness import Bench, Table
from crosstone.bench.speed import scoring
from crosstone.bench.speed.analyzing import model
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.processes import resident_mb, run_command
from crosstone.bench.speed.servers import started

_CLIENTS = 32
_REQUESTS = {"pipeline": 300, "balanced": 3_000, "fast": 10_000}
_RAY_COPIES = 3
_FIGURES = ("rate", "median_ms", "p99_ms")


def run(bench: Bench) -> list[Table]:
    corpus = Corpus(bench)
    loads = {
        system: bench.cell(f"serving {system} load", partial(_load, corpus, system))
        for system in _REQUESTS
    }
    rows = [
        [system, clients, f"{load['requests']:,}", *(f"{load[key]:,.0f}" for key in _FIGURES)]
        for system, by_clients in loads.items()
        for clients, load in by_clients.items()
    ]
    columns = ["System", "Clients", "Requests", "Reviews a second", "Median, ms", "99th, ms"]
    server = Table("One Amazon review a request", columns, rows)

    levels = bench.cell("serving memory", partial(_memory, corpus))
    memory = Table("The server's memory at `fast`", ["Distinct texts", "MB"], levels)

    size = corpus.sizes.scored
    plain_rate = size / scoring.by_command(corpus, "balanced", size)["seconds"]
    on_ray = bench.cell("serving ray", partial(_ray, corpus))
    ray_rate = _RAY_COPIES * size / on_ray["seconds"]
    ray = Table(
        "Ray at `balanced`",
        ["Path", "Rows", "Seconds", "Reviews a second"],
        [
            ["`predict`", f"{size:,}", size / plain_rate, plain_rate],
            ["`predict --ray`", f"{_RAY_COPIES * size:,}", on_ray["seconds"], ray_rate],
        ],
        f"Ray scores {_RAY_COPIES} copies of the command's file, each in full, on the same cores.",
    )

    ours = loads["balanced"][str(_CLIENTS)]["rate"]
    # Small mixed batches cost the pipeline more in padding than they save, so take its best.
    theirs = max(load["rate"] for load in loads["pipeline"].values())
    ratios = {
        "Server ÷ library, `balanced`": ours / scoring.in_python(corpus, "balanced", size).rate,
        "Server at `balanced` ÷ served pipeline": ours / theirs,
        "Ray ÷ command": ray_rate / plain_rate,
    }
    figures = [[name, f"{ratio:.2f}"] for name, ratio in ratios.items()]
    return [server, memory, ray, Table("Ratios", ["Figure", "Measured"], figures)]


def _scaled(corpus: Corpus, rows: int) -> int:
    return rows // 10 if corpus.bench.quick else rows


def _serve(corpus: Corpus, system: str) -> list[str]:
    if system == "pipeline":
        module = "crosstone.bench.serving.pipeline_server"
        return [sys.executable, "-m", module, str(scoring.pipeline_batch_size(corpus))]
    return scoring.serve_command(corpus, system)


def _load(corpus: Corpus, system: str) -> dict[str, Any]:
    texts = islice(corpus.texts("scored"), _scaled(corpus, _REQUESTS[system]))
    requests = [[text] for text in texts]
    with started(_serve(corpus, system)) as server:
        alone = server.load(requests[: len(requests) // 10], 1)
        return {"1": alone, str(_CLIENTS): server.load(requests, _CLIENTS)}


def _memory(corpus: Corpus) -> list[list[str]]:
    texts, step, levels = corpus.texts("scored"), _scaled(corpus, 20_000), []
    with started(_serve(corpus, "fast")) as server:
        for done in range(step, 6 * step, step):
            server.load([list(islice(texts, 20)) for _ in range(step // 20)], _CLIENTS)
            levels.append([f"{done:,}", f"{resident_mb(server.pid):,.0f}"])
    return levels


def _ray(corpus: Corpus) -> dict[str, Any]:
    (folder := corpus.path("copies")).mkdir(exist_ok=True)
    for copy in range(_RAY_COPIES):
        shutil.copy(corpus.file("scored", corpus.sizes.scored), folder / f"{copy}.csv")
    out = corpus.path("parts")
    return run_command("predict", model(corpus, "balanced"), folder, "--out", out, "--ray")
