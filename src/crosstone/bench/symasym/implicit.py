"""How well implicit sentences are recognised in a domain that has no flags."""

from dataclasses import replace
from functools import partial

import numpy as np

from crosstone.bench.harness import Bench, Table
from crosstone.bench.symasym.protocol import DOMAINS, Split, load
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.symasym.annotation import infer_implicit
from crosstone.methods.symasym.probe import probe

_SETS = {"memd": DOMAINS["memd"], "oats": ("hotel", "coursera", "food")}
_ROWS = 1500


def inference_table(bench: Bench) -> Table:
    columns = ["Data", "Flags given", "Implicit", "Precision", "Recall"]
    lines = []
    for data in _SETS:
        lines += bench.cell(f"symasym implicit {data}", partial(_lines, bench, data))
    note = f"Percent, on up to {_ROWS:,} sentences a domain."
    return Table("Inferring which sentences are implicit", columns, lines, note)


def _lines(bench: Bench, data: str) -> list[list[str | float]]:
    sentences = [row for name in _SETS[data] for row in load(bench, f"{data}/{name}", _ROWS)]
    rows = Split(sentences, []).rows(FrozenEncoder().encode)
    found, truth = probe(rows), rows.implicit == 1
    from_others = np.zeros_like(truth)
    for own in np.unique(rows.domains)[:, None] == rows.domains:
        hidden = replace(rows, implicit=np.where(own, np.nan, rows.implicit))
        from_others[own] = infer_implicit(hidden, found)[own]
    unaided = infer_implicit(replace(rows, implicit=np.full(len(truth), np.nan)), found)
    return [
        [data, given, *(100 * share.mean() for share in (truth, truth[flags], flags[truth]))]
        for given, flags in (("none", unaided), ("for the other domains", from_others))
    ]
