"""The server under load, and Ray beside the plain command. Models are shared with `speed`."""

import shutil
import sys
from functools import partial
from itertools import islice
from typing import Any

from crosstone.bench.harness import Bench, Table
from crosstone.bench.serving.load import started
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.processes import COMMAND, resident_mb, run_command
from crosstone.bench.speed.ratios import ratios_table
from crosstone.bench.speed.systems import measure, scaled

_CLIENTS = 32
_REQUESTS = {"pipeline": 300, "balanced": 3_000, "fast": 10_000}
_RAY_COPIES = 3
_FIGURES = ("rate", "median_ms", "p99_ms")


def run(bench: Bench) -> list[Table]:
    corpus = Corpus(bench, "reviews")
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

    size = len(corpus.unseen)
    plain_rate = size / corpus.by_command("balanced", size)["seconds"]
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
        "Server ÷ library, `balanced`": ours / measure(corpus, "balanced").rate,
        "Server at `balanced` ÷ served pipeline": ours / theirs,
        "Ray ÷ command": ray_rate / plain_rate,
    }
    return [server, memory, ray, ratios_table("Ratios", ratios)]


def _serve(corpus: Corpus, system: str) -> list[str]:
    if system == "pipeline":
        module = "crosstone.bench.serving.pipeline_server"
        return [sys.executable, "-m", module, str(corpus.pipeline_batch_size())]
    return [*COMMAND, "serve", str(corpus.model(system)), "--port", "0"]


def _load(corpus: Corpus, system: str) -> dict[str, Any]:
    requests = [[text] for text in islice(corpus.texts(), scaled(corpus, _REQUESTS[system]))]
    with started(_serve(corpus, system)) as server:
        alone = server.load(requests[: len(requests) // 10], 1)
        return {"1": alone, str(_CLIENTS): server.load(requests, _CLIENTS)}


def _memory(corpus: Corpus) -> list[list[str]]:
    texts, step, levels = corpus.texts(), scaled(corpus, 20_000), []
    with started(_serve(corpus, "fast")) as server:
        for done in range(step, 6 * step, step):
            server.load([list(islice(texts, 20)) for _ in range(step // 20)], _CLIENTS)
            levels.append([f"{done:,}", f"{resident_mb(server.pid):,.0f}"])
    return levels


def _ray(corpus: Corpus) -> dict[str, Any]:
    (folder := corpus.path("copies")).mkdir(exist_ok=True)
    for copy in range(_RAY_COPIES):
        shutil.copy(corpus.file(len(corpus.unseen)), folder / f"{copy}.csv")
    out = corpus.path("parts")
    return run_command("predict", corpus.model("balanced"), folder, "--out", out, "--ray")
