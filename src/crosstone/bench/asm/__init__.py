"""The ASM paper's Tables 1 and 2 and Figure 3 on amazon5."""

from functools import cache, partial

from crosstone.bench.asm.coherence import topic_tables
from crosstone.bench.asm.cost import cost_table
from crosstone.bench.asm.figure import draw
from crosstone.bench.asm.protocol import Data
from crosstone.bench.asm.results import Results
from crosstone.bench.asm.tables import accuracy_tables
from crosstone.bench.asm.trials import plan_of, presets_of, trials_of
from crosstone.bench.harness import Bench, Table


def run(bench: Bench) -> list[Table]:
    reviews, presets = plan_of(bench).main.reviews, presets_of(bench)
    data = cache(partial(Data, bench))
    topics = topic_tables(bench, data(reviews), presets)
    results = Results(bench, data, trials_of(bench))
    with bench.figure("asm" if bench.preset is None else f"asm-{bench.preset}") as path:
        draw(results, path)
    cost = [] if bench.preset else [cost_table(bench, reviews)]
    return [*accuracy_tables(results, presets), *topics, *cost]
