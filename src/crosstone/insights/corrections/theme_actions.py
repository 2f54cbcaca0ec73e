"""Renaming, merging, removing and adding themes."""

import json
import zlib
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.insights.aspects.discovery import OTHER
from crosstone.insights.corrections.correction import ADD, MERGE, RENAME, Correction
from crosstone.insights.corrections.finding import UnmatchedError, named, themes_meant, vectors_of
from crosstone.insights.corrections.ledger import Ledger, Step, Theme
from crosstone.insights.opinions import COMPLAINT
from crosstone.insights.themes.words import SEVERAL

# The cosines with an added theme: of the opinions that settle its centre, and of any that join.
_CORE, _NEAR = 0.55, 0.55
_MOST_IN_CORE = 30
# From this cosine, a discovered theme is the added one under another name. A narrower theme, as
# a noisy air conditioner is beside noise, can come to 0.88.
_THE_SAME = 0.92


def rename_or_remove(ledger: Ledger, wanted: Correction, taken: Collection[str]) -> Ledger:
    """A merge is a change of name too, to one that exists."""
    name = wanted.theme or ""
    if not (themes := themes_meant(ledger, wanted, wanted.examples, name, taken)):
        raise UnmatchedError(f'there is no theme "{name}"')
    to, aspect, action = wanted.to, None, wanted.action
    if to:
        of_kind = replace(wanted, kind=themes[0].kind)
        others = {*taken, *(theme.name for theme in themes)}
        targets = themes_meant(ledger, of_kind, wanted.to_examples, to, others)
        # Only the letter case of its own name may differ.
        target = next((theme for theme in targets if theme not in themes), None)
        if not targets and wanted.action != RENAME and not wanted.to_examples:
            raise UnmatchedError(f'there is no {of_kind.kind} theme "{to}"')
        to, aspect = target.name if target else to, ledger.aspect_of(target or themes[0])
        action = action if target else RENAME
    for theme in themes:
        done = Correction(action, theme.name, to, theme.kind, theme.question)
        ledger = renamed(ledger, done, aspect)
    return ledger


def renamed(ledger: Ledger, done: Correction, aspect: str | None) -> Ledger:
    """A removed theme keeps its centre, which goes on keeping its opinions out of other themes."""
    theme = Theme(done.theme or "", done.kind or "", done.question)
    is_inside, values = ledger.inside(theme), {"theme": done.to, "aspect": aspect}
    table = ledger.themes.with_columns(
        pl.when(is_inside).then(pl.lit(value, pl.String)).otherwise(name).alias(name)
        for name, value in values.items()
    )
    if done.to and not table.select(ledger.inside(theme._replace(name=done.to)).any()).item():
        # Under a question that the model doesn't know, the old name lives on for the others.
        rows = ledger.rows_of(theme)
        copies = ledger.themes[rows].with_columns(
            question=pl.lit(done.question), theme=pl.lit(done.to), aspect=pl.lit(aspect, pl.String)
        )
        table = pl.concat([table, copies])
        ledger = replace(ledger, centres=np.vstack([ledger.centres, ledger.centres[rows]]))
    return ledger.with_opinions(ledger.where(is_inside), **values).with_step(Step(done), table)


def add(ledger: Ledger, wanted: Correction, thorough: bool = False) -> Ledger:
    """Gather the examples, and the opinions that are nearer to it than to their own theme.

    If `thorough`, each opinion's place depends on nothing but itself, however many there are.
    """
    theme = Theme(wanted.theme or "", wanted.kind or COMPLAINT, wanted.question)
    same_name = named(ledger, *theme)
    theme = same_name[0] if same_name else theme
    is_candidate = (pl.col("kind") == theme.kind) & ledger.under(theme.question)
    rows = ledger.where(is_candidate, ~pl.col("vague"), ~pl.col("pinned"))
    if not thorough:
        rows = ledger.space.worth_comparing(rows, " ".join([theme.name, *wanted.examples]))

    examples = zlib.crc32(json.dumps(wanted.examples).encode()) if wanted.examples else 0
    number = len(_adding(theme, ledger.steps))
    before = next(iter(_adding(theme, ledger.earlier)[number:]), None)
    if before and before.centre is not None and examples in (0, before.examples):
        centre = shareable = before.centre
        examples, aspect = before.examples, wanted.aspect or before.correction.aspect
    else:
        (centre, shareable), aspect = _centres(ledger, theme, wanted, rows), wanted.aspect

    twins = [] if same_name else _same_themes(ledger, theme, shareable)
    cosines = ledger.space.cosines(rows, centre)
    rows, cosines = rows[cosines > _NEAR], cosines[cosines > _NEAR]
    joins = cosines > ledger.own_cosines(rows)
    quoted = np.concatenate([rows[:0], *map(ledger.saying, wanted.examples)])
    given = np.intersect1d(quoted, ledger.where(is_candidate))
    gathered = np.union1d(rows[joins], given)
    aspect = ledger.aspect_of(theme) if same_name else aspect or _usual_aspect(ledger, gathered)

    for twin in twins:
        merged = renamed(ledger, Correction(MERGE, twin, theme.name, *theme[1:]), aspect)
        ledger = replace(merged, steps=ledger.steps)
    ledger = ledger.with_opinions(rows[joins], typicality=cosines[joins].round(4))
    ledger = ledger.with_opinions(given, pinned=True, vague=False, typicality=1.0)
    ledger = ledger.with_opinions(gathered, theme=theme.name, aspect=aspect)
    done = Correction(ADD, theme.name, kind=theme.kind, question=theme.question, aspect=aspect)
    row = [(theme.question, theme.kind, theme.name, aspect, f"{theme}{number}")]
    table = pl.concat([ledger.themes, pl.DataFrame(row, ledger.themes.schema, orient="row")])
    return ledger.with_step(Step(done, shareable, examples), table)


def rival(ledger: Ledger) -> str | None:
    """The theme that has most of the opinions near the one that was added last."""
    added = ledger.steps[-1].correction
    is_themed = pl.col("theme").is_not_null()
    rows = ledger.where(pl.col("kind") == added.kind, ledger.under(added.question), is_themed)
    rows = ledger.space.worth_comparing(rows, added.theme or "")
    near = rows[ledger.space.cosines(rows, ledger.centres[-1]) > _NEAR]
    return next(iter(ledger.opinions["theme"].gather(near).mode().sort()), None)


def _same_themes(ledger: Ledger, theme: Theme, centre: Floats) -> list[str]:
    """Discovery knows nothing of added themes, so on another file it may find one for itself."""
    table = ledger.themes.with_columns(cosine=ledger.centres @ centre).filter(
        pl.col("kind") == theme.kind,
        ledger.open_to(theme.question),
    )
    same = table.filter(pl.min("cosine").over("theme") >= _THE_SAME)
    return same["theme"].drop_nulls().unique(maintain_order=True).to_list()


def _adding(theme: Theme, steps: Collection[Step]) -> list[Step]:
    return [
        step
        for step in steps
        if (each := step.correction).action == ADD
        and (each.theme, each.kind, each.question) == theme
    ]


def _centres(ledger: Ledger, theme: Theme, wanted: Correction, rows: Ints) -> tuple[Floats, Floats]:
    """Its centre, and one that a saved model may hold: of several reviews or of the name alone."""
    name = seed = ledger.space.of_texts([theme.name])[0]
    if wanted.examples:
        seed = unit_length(name + unit_length(vectors_of(ledger, wanted.examples).sum(axis=0)))
    cosines = ledger.space.cosines(rows, seed)
    nearest = np.argsort(-cosines, kind="stable")[:_MOST_IN_CORE]
    core = rows[nearest[cosines[nearest] >= _CORE]]
    if ledger.opinions["record"].gather(core).n_unique() < SEVERAL:
        return seed, name
    # A name is worded unlike the opinions, whose own themes would otherwise always be nearer.
    centre = unit_length(seed + unit_length(ledger.space.of_opinions(core).sum(axis=0)))
    return centre, centre


def _usual_aspect(ledger: Ledger, opinions: Ints) -> str:
    is_gathered = pl.col("opinion").is_in(pl.Series(opinions).implode())
    rows = ledger.rows.select("opinion", "aspect").filter(is_gathered)
    return str(rows["aspect"].drop_nulls().mode().min() or OTHER)
