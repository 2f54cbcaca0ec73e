"""The time and memory of one whole fit, beside the time that the frozen encoder would need."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

from crosstone.bench.asm.protocol import DOMAINS, Data, Fold
from crosstone.bench.harness import Bench, Table
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.asm import ASM

_ENCODED = 500


def cost_table(bench: Bench, reviews: int | None) -> Table:
    def in_a_fresh_process() -> list[float]:
        # It caches no vectors, and holds no memory from other work.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(_measure, bench, reviews).result()

    columns = ["Reviews", "Fit, s", "Peak memory, MB", "Scored a second", "Encoding them all, s"]
    count, *figures = bench.cell(f"asm cost {reviews}", in_a_fresh_process)
    note = f"Seconds are of CPU time. The encoder's are scaled up from {_ENCODED} of the reviews."
    return Table("Cost of one fit", columns, [[f"{x:,.0f}" for x in (count, *figures)]], note)


def _measure(bench: Bench, reviews: int | None) -> list[float]:
    data, target = Data(bench, reviews), DOMAINS[-1]
    fold = Fold(data, target, label_count=50, run=0)
    tests = fold.tests
    unlabelled = {name: data.unlabelled[name] for name in DOMAINS[:-1]}
    sizes, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(psutil.Process().memory_info().rss / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    start = time.process_time()
    model = ASM().fit(*fold.sources(), tests, unlabelled=unlabelled)
    fitted = time.process_time()
    model.predict(tests)
    rate = len(tests) / (time.process_time() - fitted)
    done.set()

    texts = [text for own in data.unlabelled.values() for text in own]
    sample = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:_ENCODED]]
    encoder = FrozenEncoder()
    encoder.encode(["Loading is not timed."])
    began = time.process_time()
    encoder.encode(sample)
    encoding = (time.process_time() - began) * len(texts) / len(sample)
    return [len(texts), fitted - start, max(sizes), rate, encoding]
