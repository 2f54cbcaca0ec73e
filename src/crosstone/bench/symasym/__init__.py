"""The form of the SymAsym paper's Tables 6 to 10 on public data, and lopsided targets."""

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym import fine_tuned, frozen, tables
from crosstone.bench.symasym.implicit import inference_table
from crosstone.bench.symasym.protocol import ABLATIONS, METHODS
from crosstone.bench.symasym.timing import timing_table


def run(bench: Bench) -> list[Table]:
    timing = timing_table(bench)
    return [*_fine_tuned_tables(bench), *_frozen_tables(bench), inference_table(bench), timing]


def _fine_tuned_tables(bench: Bench) -> list[Table]:
    results, methods = fine_tuned.run_all(bench), [*METHODS, *fine_tuned.CHANGES]
    metrics = {**tables.DETAILED, "distance": "MMD² × 1,000"}
    note = fine_tuned.describe(bench)
    return [
        tables.comparison("Fine-tuned (Tables 6 and 8 to 10)", results, methods, metrics, note),
        tables.by_target("Fine-tuned, by target (Table 7)", results, methods),
    ]


def _frozen_tables(bench: Bench) -> list[Table]:
    hotels, memd = frozen.on_hotels(bench), frozen.on_memd(bench)
    words = frozen.on_word_vectors(bench)
    return [
        tables.comparison("Frozen, on the hotels", hotels, [*METHODS, *ABLATIONS], tables.DETAILED),
        tables.comparison("Frozen, on MEMD", memd, frozen.MAIN_METHODS, tables.DETAILED),
        tables.by_target("Frozen, by target", hotels | memd, frozen.MAIN_METHODS),
        tables.lopsided("Frozen, on lopsided targets", hotels | memd),
        tables.comparison("Word vectors, on the hotels", words, frozen.WORD_METHODS),
    ]
