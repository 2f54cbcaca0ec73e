"""The time of a whole fit, against that of only encoding its sentences."""

from contextvars import Context
from functools import partial
from timeit import timeit

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym.protocol import labels_of, load, texts_of
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.symasym import SymAsym


def timing_table(bench: Bench) -> Table:
    # An empty context, in which no vector is cached.
    line = bench.cell("symasym timing", lambda: Context().run(_measure, bench))
    columns = ["Source rows", "Target rows", "Encoding (s)", "Fitting (s)", "Ratio"]
    note = "Fitting is `SymAsym().fit`: encoding, the search and training. Each is the best of two."
    return Table("Time to fit", columns, [line], note)


def _measure(bench: Bench) -> list[object]:
    subjects = ("books", "clothing", "laptop", "restaurant")
    *domains, target = (load(bench, f"memd/{name}", 2000) for name in subjects)
    sources = [row for rows in domains for row in rows]
    texts, target_texts = texts_of(sources), texts_of(target)
    encode = partial(FrozenEncoder().encode, texts + target_texts)
    names = [row["domain"] for row in sources]
    fit = partial(SymAsym().fit, texts, labels_of(sources), names, target_texts)
    rounds = [(timeit(encode, number=1), timeit(fit, number=1)) for _ in range(2)]
    encoding, fitting = map(min, zip(*rounds, strict=True))
    return [len(sources), len(target), encoding, fitting, f"{fitting / encoding:.2f}"]
