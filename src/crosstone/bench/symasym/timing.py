"""The time of a whole fit, against that of only encoding its sentences."""

from contextvars import Context
from time import perf_counter

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym.protocol import labels_of, load, texts_of
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.symasym import SymAsym


def timing_table(bench: Bench) -> Table:
    # An empty context, in which no vector is remembered.
    line = bench.cell("symasym timing", lambda: Context().run(_measure, bench))
    columns = ["Source rows", "Target rows", "Encoding (s)", "Fitting (s)", "Ratio"]
    note = "Fitting is `SymAsym().fit`: encoding, the search and training."
    return Table("Time to fit", columns, [line], note)


def _measure(bench: Bench) -> list[object]:
    names = ("books", "clothing", "laptop", "restaurant")
    *domains, target = (load(bench, f"memd/{name}", 2000) for name in names)
    sources = [row for rows in domains for row in rows]
    texts, target_texts = texts_of(sources), texts_of(target)
    encoder, model = FrozenEncoder(), SymAsym()
    encoder.encode(["The model is loaded before the clock starts."])
    start = perf_counter()
    encoder.encode(texts + target_texts)
    middle = perf_counter()
    model.fit(texts, labels_of(sources), [row["domain"] for row in sources], target_texts)
    encoding, fitting = middle - start, perf_counter() - middle
    return [len(sources), len(target), encoding, fitting, f"{fitting / encoding:.2f}"]
