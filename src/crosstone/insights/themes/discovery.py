"""Finding the themes of a sample of statements: for each question, those of each kind."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.insights.opinions import COMPLAINT, MENTION, PRAISE, REQUEST
from crosstone.insights.themes.clauses import Clauses, list_kinds
from crosstone.insights.themes.clustering import NONE, Written, cluster
from crosstone.insights.themes.keywords import Usage, telling_stems, tf_idf
from crosstone.insights.themes.model import (
    COLUMNS,
    SURELY_VAGUE,
    TYPICAL,
    Themes,
    keyword_bonus,
)
from crosstone.insights.themes.naming import Draft, name_themes
from crosstone.insights.themes.synonyms import with_synonyms_merged
from crosstone.insights.themes.words import SEVERAL, Vocabulary

_MOST = {COMPLAINT: 50, REQUEST: 15, PRAISE: 20}
# Of the reviews with an opinion of that kind.
_LEAST_SHARE = 0.005
# The origin is this share of the mean, and less among few clauses, whose mean is one of them.
_CENTRING, _FEW = 0.8, 20
# A group that is mostly plain narration reports no problem.
_LEAST_SUSPECT = 0.5
# The head takes the politeness of a request for vagueness.
_VAGUE_GROUP = {COMPLAINT: 0.4, PRAISE: 0.4, REQUEST: 0.6}
# The part that shared words play in clustering, beside meaning.
_WORDS = 0.25


def discover_themes(clauses: Clauses, reads_foreign: bool, known: Themes) -> Themes:
    """The `known` themes, unchanged, and after them the new ones, which have no aspect yet."""
    vectors, vague = (values[clauses.rows] for values in clauses.places(reads_foreign))
    statements = clauses.statements.with_row_index()
    statements = statements.with_columns(list=list_kinds(statements))
    is_usable = vectors.any(axis=1) & (vague < SURELY_VAGUE)
    usable = statements.filter(is_usable, pl.col("list") != MENTION)
    # Sorting by a hash makes the result independent of the file's order.
    usable = usable.unique(["clause_id", "list"], keep="first", maintain_order=True).sort(
        pl.col("about").hash(), "index"
    )
    said = [telling_stems(*row) for row in usable.select("about", "language").iter_rows()]
    usable = usable.with_columns(stems=pl.Series(said, dtype=pl.List(pl.String)))
    themes = replace(known, reads_foreign=reads_foreign or known.reads_foreign, is_fitted=True)
    if known.table.is_empty():
        origin = _CENTRING * vectors[usable["index"]].sum(axis=0) / (len(usable) + _FEW)
        themes = replace(themes, origin=origin.astype(np.float32))
    centred, vocabulary = themes.centred(vectors), Vocabulary(statements)
    fits_known = themes.nearest(clauses).rows

    drafts, olds = [], []
    for group in _groups(usable, centred, clauses, vocabulary):
        index, kind = group["index"].to_numpy(), group["list"][0]
        is_suspect = ((group["kind"] == kind) | group["is_suspect"]).to_numpy()
        old = _usual_row(fits_known[index])
        if is_suspect.mean() >= _LEAST_SUSPECT and (old == NONE or not known.table["theme"][old]):
            is_vague = bool(vague[index].mean() > _VAGUE_GROUP[kind])
            drafts.append(Draft(group, unit_length(centred[index].sum(axis=0)), is_vague))
            olds.append(old)

    rows, centres = [], [known.centres.copy()]
    names = name_themes(drafts, vocabulary, themes)
    for (group, centre, is_vague), old, name in zip(drafts, olds, names, strict=True):
        question, kind = group["question", "list"].row(0)
        if old != NONE:
            if not name.text:
                continue
            # What had no name last time has one now, and the old centre must not keep its clauses.
            centres[0][old] = 0
        rows.append((name.text, kind, question, None, is_vague, name.keywords))
        centres.append(centre[None].astype(np.float32))
    if not rows:
        return themes
    table = pl.concat([known.table, pl.DataFrame(rows, COLUMNS, orient="row")])
    themes = replace(themes, table=table, centres=np.concatenate(centres), offsets=None)
    return with_synonyms_merged(themes, len(known.table), vocabulary)


def _usual_row(rows: Ints) -> int:
    """The known theme that has the most of a group, or NONE if most of it fits none."""
    placed_rows = rows[rows != NONE]
    return int(np.bincount(placed_rows).argmax()) if 2 * len(placed_rows) >= len(rows) else NONE


def _groups(
    usable: pl.DataFrame, vectors: Floats, clauses: Clauses, vocabulary: Vocabulary
) -> Iterator[pl.DataFrame]:
    """The typical statements of each group, the largest group of each list first."""
    lists = usable.sort("question", "list", maintain_order=True).partition_by("question", "list")
    for listed in lists:
        least = max(SEVERAL, round(_LEAST_SHARE * listed["record"].n_unique()))
        meanings, words = vectors[listed["index"]], tf_idf(listed["stems"].to_list())
        both = np.hstack([(1 - _WORDS) ** 0.5 * meanings, _WORDS**0.5 * words], dtype=np.float32)
        labels = cluster(unit_length(both), listed["record"].to_numpy(), least)
        groups = listed.with_columns(label=labels).filter(labels != NONE).partition_by("label")
        cores = [_core(group, vectors[group["index"]], clauses, vocabulary) for group in groups]
        cores = [core for core in cores if core["record"].n_unique() >= least]
        cores.sort(key=lambda core: -core["record"].n_unique())
        yield from cores[: _MOST[listed["list"][0]]]


def _core(
    group: pl.DataFrame, vectors: Floats, clauses: Clauses, vocabulary: Vocabulary
) -> pl.DataFrame:
    """The members that would have joined the group from outside, the most typical first."""
    written = Written(vectors, group["record"].to_numpy())
    fits = written.cosines_with_others(np.ones((len(group), 1)))
    fits += keyword_bonus(clauses, group["index"].to_numpy(), [Usage(group, vocabulary).keywords])
    return group[np.argsort(-fits[:, 0], kind="stable")[: (fits >= TYPICAL).sum()]]
