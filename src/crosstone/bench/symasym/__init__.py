"""The form of the SymAsym paper's Tables 6 to 10 on public data, and lopsided targets."""

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym import fine_tuned, frozen, tables
from crosstone.bench.symasym.implicit import inference_table
from crosstone.bench.symasym.protocol import DOMAINS, HOTELS, Split, texts_of
from crosstone.bench.symasym.timing import timing_table
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.weighted_words import WeightedWords
from crosstone.encoders.word_vectors import WordVectors
from crosstone.methods.symasym.rows import Rows

_ORDER = (
    "source-only",
    "single-source",
    "pooled",
    "pooled-alignment",
    "dann",
    "symasym-published",
    "pooled-shares",
    "symasym",
)


def run(bench: Bench) -> list[Table]:
    timing = timing_table(bench)
    made: list[Table] = []
    everything: frozen.Results = {}
    for data in DOMAINS:
        results = frozen.run_all(bench, data, "frozen", _frozen_rows, frozen.every_method)
        everything |= results
        made += [
            tables.comparison(f"Overall on {data} (Table 6)", results, _ORDER),
            tables.by_target(f"Macro-F1 by target on {data} (Table 7)", results, _ORDER),
            tables.comparison(
                f"Explicit and implicit on {data} (Table 8)",
                results,
                _ORDER[2:],
                tables.BY_EXPRESSION,
            ),
            tables.comparison(
                f"Ablations on {data} (Table 9)", results, ["symasym", *frozen.ABLATIONS]
            ),
        ]
    words = frozen.run_all(bench, HOTELS, "word-vectors", _word_rows, frozen.main_methods)
    return [
        *made,
        *(
            tables.lopsided(f"Lopsided targets, {mix} sources", everything, mix)
            for mix in frozen.SOURCE_MIXES
        ),
        tables.comparison(f"Word vectors on {HOTELS}", words, frozen.MAIN_METHODS),
        tables.comparison(
            "Fine-tuned transformers (Table 10)",
            fine_tuned.run_all(bench),
            [*fine_tuned.METHODS, fine_tuned.FROZEN],
            note=fine_tuned.describe(bench),
        ),
        inference_table(bench),
        timing,
    ]


def _frozen_rows(split: Split) -> Rows:
    return split.rows(FrozenEncoder().encode)


def _word_rows(split: Split) -> Rows:
    texts = texts_of(split.sources + split.target)
    return split.rows(WeightedWords.fit(WordVectors.load(), texts).encode)
