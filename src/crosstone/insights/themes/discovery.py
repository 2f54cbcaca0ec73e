"""Finding the themes of a sample of statements: for each question, those of each kind."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.insights.opinions import COMPLAINT, MENTION, PRAISE, REQUEST
from crosstone.insights.themes.clustering import NEAR, NONE, cluster
from crosstone.insights.themes.model import (
    COLUMNS,
    SURELY_VAGUE,
    VAGUE,
    Themes,
    list_kinds,
    placed,
)
from crosstone.insights.themes.naming import name_theme
from crosstone.insights.themes.words import SEVERAL, Vocabulary
from crosstone.methods.student import Student

_MOST = {COMPLAINT: 50, REQUEST: 15, PRAISE: 20}
# Of the reviews with an opinion of that kind.
_LEAST_SHARE = 0.005
# The origin is this share of the mean, and less among few clauses, whose mean is one of them.
_CENTRING, _FEW = 0.8, 20
# A group that is mostly plain narration reports no problem.
_LEAST_SUSPECT = 0.5


def discover_themes(statements: pl.DataFrame, reads_foreign: bool, known: Themes) -> Themes:
    """The `known` themes, unchanged, and after them the new ones, which have no aspect yet."""
    vectors, vague = placed(statements, reads_foreign)
    statements = statements.with_row_index().with_columns(list=list_kinds(statements))
    is_usable = vectors.any(axis=1) & (vague < SURELY_VAGUE)
    usable = statements.filter(is_usable, pl.col("list") != MENTION)
    # Sorting by a hash makes the result independent of the file's order.
    usable = usable.unique(["clause_id", "list"], keep="first", maintain_order=True).sort(
        pl.col("about").hash(), "index"
    )
    themes = replace(known, reads_foreign=reads_foreign or known.reads_foreign, student=None)
    if known.table.is_empty():
        origin = _CENTRING * vectors[usable["index"]].sum(axis=0) / (len(usable) + _FEW)
        themes = replace(themes, origin=origin.astype(np.float32))
    centred, vocabulary = themes.centred(vectors), Vocabulary(statements)
    fits_known = themes.nearest_to(statements, vectors, vague).typicality

    rows, centres = [], [known.centres]
    for group in _groups(usable, centred):
        index, (question, kind) = group["index"].to_numpy(), group["question", "list"].row(0)
        is_suspect = (group["kind"] == kind) | group["is_suspect"]
        if is_suspect.to_numpy().mean() < _LEAST_SUSPECT or np.median(fits_known[index]) >= NEAR:
            continue
        centre, is_vague = unit_length(centred[index].sum(axis=0)), vague[index].mean() > VAGUE
        typical_first = group[np.argsort(-centred[index] @ centre, kind="stable")]
        name, keywords = None, list[str]()
        if not is_vague:
            name, keywords = name_theme(typical_first, vocabulary, themes, centre)
        rows.append((name, kind, question, None, bool(is_vague), keywords))
        centres.append(centre[None].astype(np.float32))
    if not rows:
        return replace(known, reads_foreign=themes.reads_foreign)
    table = pl.concat([known.table, pl.DataFrame(rows, COLUMNS, orient="row")])
    return replace(themes, table=table, centres=np.concatenate(centres))


def _groups(usable: pl.DataFrame, vectors: Floats) -> Iterator[pl.DataFrame]:
    """The statements of each group, the largest of each list first."""
    lists = usable.sort("question", "list", maintain_order=True).partition_by("question", "list")
    for listed in lists:
        least = max(SEVERAL, round(_LEAST_SHARE * listed["record"].n_unique()))
        labels = cluster(vectors[listed["index"]], listed["record"].to_numpy(), least)
        groups = listed.with_columns(label=labels).filter(labels != NONE).partition_by("label")
        groups.sort(key=lambda group: -group["record"].n_unique())
        yield from groups[: _MOST[listed["list"][0]]]


def with_student(themes: Themes, statements: pl.DataFrame, penalty: float) -> Themes:
    """The same themes, with a student that has learned which of them these statements have."""
    distinct = statements.filter(list_kinds(statements) != MENTION)
    rows, _, is_vague, _ = replace(themes, student=None).nearest(distinct)
    count = len(themes.table)
    classes: Ints = np.where(rows == NONE, count + is_vague, rows)
    is_first = distinct["about"].is_first_distinct()
    soft_labels = np.eye(count + 2)[classes[is_first.to_numpy()]]
    student = Student.fit(distinct["about"].filter(is_first).to_list(), soft_labels, penalty)
    return replace(themes, student=student)
