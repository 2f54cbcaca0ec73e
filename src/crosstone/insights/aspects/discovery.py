"""The aspect that each theme sits under: one of the user's, or one that its themes call for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import name_key
from crosstone.insights.aspects.spec import Aspect
from crosstone.insights.themes import Themes

#: For the themes that are left over. It is matched to no clause by itself.
OTHER = "other"

# The share of a theme's clauses that must be on an aspect, and the cosine of related themes.
_ON_ASPECT, _RELATED = 0.4, 0.35
_AS_TARGET = 0.25


def place_themes(
    themes: Themes,
    statements: pl.DataFrame,
    offers: Sequence[tuple[Sequence[str], Bools]],
    most: int,
) -> tuple[Themes, list[Aspect]]:
    """The themes with aspects, and up to `most` new aspects that this takes, the largest first.

    An offer is some names, and which of the statements are on
    each. The first is of the aspects that exist already, which come before all others.
    """
    inside = themes.nearest(statements).rows[:, None] == np.arange(len(themes.table))
    table, sizes = themes.table, inside.sum(axis=0)
    names: list[str | None] = table["aspect"].to_list()
    waiting = [int(i) for i in np.argsort(-sizes, kind="stable") if table["theme"][int(i)]]
    for offered, matches in offers:
        shares = inside.T.astype(float) @ matches / np.maximum(sizes, 1)[:, None]
        for i in waiting:
            if not names[i] and shares[i].max(initial=0) >= _ON_ASPECT:
                names[i] = offered[shares[i].argmax()]

    likeness, keywords = themes.centres @ themes.centres.T, dict[str, list[str]]()
    existing = {name_key(name): name for name in offers[0][0]}
    for i in waiting:
        if not names[i] and not (nearest := _related(names, likeness[i])):
            noun = _noun(statements.filter(inside[:, i]), table["keywords"][i].to_list())
            names[i] = existing.setdefault(name_key(noun), noun)
            keywords.setdefault(noun, [noun])
        names[i] = names[i] or nearest

    placed = table.with_columns(aspect=pl.Series(names, dtype=pl.String), size=sizes)
    totals = placed.drop_nulls("aspect").group_by("aspect").agg(pl.sum("size"))
    new = [
        name
        for name in totals.sort(-pl.col("size"), "aspect")["aspect"]
        if name not in (*offers[0][0], OTHER)
    ][:most]
    aspect = pl.col("aspect")
    is_kept = aspect.is_in([*offers[0][0], *new]) | aspect.is_null()
    # Rows of one name are one theme, and so have one aspect.
    settled = pl.when(is_kept).then(aspect).otherwise(pl.lit(OTHER))
    settled = settled.first().over("question", "kind", "theme").alias("aspect")
    found = [Aspect(name, keywords=tuple(keywords.get(name, ()))) for name in new]
    return replace(themes, table=placed.with_columns(settled).drop("size")), found


def _noun(members: pl.DataFrame, keywords: Sequence[str]) -> str:
    """The keyword that is most often the target of the theme's opinions, if any often is."""
    judged = mentions(members["target"].fill_null(""), [[word] for word in keywords]).sum(axis=0)
    return (
        keywords[int(judged.argmax())]
        if judged.max(initial=0) >= _AS_TARGET * len(members)
        else OTHER
    )


def _related(names: Sequence[str | None], likeness: Floats) -> str | None:
    """The aspect of the most similar theme that has one, if that is similar enough."""
    closeness = likeness * [name is not None for name in names]
    return names[int(closeness.argmax())] if closeness.max() >= _RELATED else None
