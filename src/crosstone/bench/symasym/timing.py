"""Where the time of a fit goes."""

from contextvars import Context
from functools import partial
from time import process_time
from timeit import timeit

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym.protocol import labels_of, load, texts_of
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.symasym import SymAsym

_WARM_UP_ROWS = 50


def timing_table(bench: Bench) -> Table:
    # An empty context, in which no vector is cached yet.
    line = bench.cell("symasym processor time", lambda: Context().run(_measure, bench))
    columns = ["Source rows", "Target rows", "Encoding (s)", "Search and training (s)", "Sum (s)"]
    note = "Processor time of `SymAsym().fit`, without importing libraries or loading the encoder."
    return Table("Time to fit", columns, [line], note)


def _measure(bench: Bench) -> list[object]:
    subjects = ("books", "clothing", "laptop", "restaurant")
    *domains, target = (load(bench, f"memd/{name}", 2000) for name in subjects)
    sources = [row for rows in domains for row in rows]
    texts, labels, target_texts = texts_of(sources), labels_of(sources), texts_of(target)
    encode = partial(FrozenEncoder().encode, texts + target_texts)
    fit = partial(SymAsym().fit, texts, labels, [row["domain"] for row in sources], target_texts)
    SymAsym().fit(texts[:_WARM_UP_ROWS], labels[:_WARM_UP_ROWS])
    # The fit finds its vectors in the cache, so the two times are parts of one whole.
    with caching():
        times = [timeit(step, timer=process_time, number=1) for step in (encode, fit)]
    return [len(sources), len(target), *times, sum(times)]
