"""Moving a quote to another theme and changing its tone, with the quotes that follow it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from crosstone.arrays import Ints, unit_length
from crosstone.insights.corrections.correction import Correction
from crosstone.insights.corrections.finding import (
    NO_QUOTE,
    UnmatchedError,
    named,
    opinions_meant,
    themes_meant,
)
from crosstone.insights.corrections.ledger import Ledger, Theme
from crosstone.insights.corrections.quotes import gist, plain
from crosstone.insights.opinions import COMPLAINT, PRAISE
from crosstone.insights.themes.model import TYPICAL

_SENTIMENTS = {COMPLAINT: "negative", PRAISE: "positive"}
# The cosines with a moved quote from which another may follow it, and from which it does.
_SIMILAR, _THE_SAME = 0.7, 0.8
# Clauses of one review share their context, and so seem more alike than they are.
_IN_ONE_REVIEW = 0.15


def move(ledger: Ledger, wanted: Correction, taken: Collection[str]) -> Ledger:
    """A quote follows if it says the same, or is nearer to the moved one than to its own theme."""
    quoted = opinions_meant(ledger, wanted)
    kind = ledger.opinions["kind"][int(quoted[0])] if len(quoted) else wanted.kind
    theme = _destination(ledger, replace(wanted, kind=kind), taken) if wanted.to else None
    if theme and theme.kind != kind:
        moved = _near_identical(ledger, wanted)
        ledger = _of_kind(ledger, moved, theme.kind)
    else:
        quoted = np.intersect1d(quoted, ledger.where(pl.col("kind") == pl.lit(kind)))
        moved = np.union1d(quoted, _similar(ledger, wanted, quoted, kind))
    if not len(moved):
        raise UnmatchedError(NO_QUOTE)
    ledger = ledger.with_opinions(quoted, pinned=True)
    ledger = _out_of_their_themes(ledger, moved)
    if theme is None:
        return ledger
    typicality = (ledger.space.of_opinions(moved) @ ledger.centres[ledger.rows_of(theme)].T).max(1)
    values = {"theme": theme.name, "aspect": ledger.aspect_of(theme), "vague": False}
    return ledger.with_opinions(moved, typicality=typicality.round(4), **values)


def _destination(ledger: Ledger, wanted: Correction, taken: Collection[str]) -> Theme:
    """A theme of the quote's own kind comes first."""
    name, of_any_kind = wanted.to or "", replace(wanted, kind=None)
    found = (
        named(ledger, name, wanted.kind, wanted.question)
        or themes_meant(ledger, of_any_kind, (), name, taken)
        or themes_meant(ledger, wanted, wanted.to_examples, name, taken)
    )
    if not found:
        raise UnmatchedError(f'there is no theme "{name}"')
    return found[0]


def _similar(ledger: Ledger, wanted: Correction, quoted: Ints, kind: str | None) -> Ints:
    quote, space = wanted.quote or "", ledger.space
    of_kind = pl.col("kind") == (kind or pl.col("kind"))
    rows = ledger.where(of_kind, ledger.under(wanted.question), ~pl.col("pinned"))
    rows = space.worth_comparing(rows, quote)
    point = (space.of_opinions(quoted[:100]) if len(quoted) else space.of_texts([quote])).sum(
        axis=0
    )
    records = ledger.opinions["record"].to_numpy()
    cosines = space.cosines(rows, unit_length(point))
    cosines -= _IN_ONE_REVIEW * np.isin(records[rows], records[quoted])
    rows, cosines = rows[cosines > _SIMILAR], cosines[cosines > _SIMILAR]
    return np.extract(cosines > ledger.own_cosines(rows).clip(max=_THE_SAME), rows)


def _out_of_their_themes(ledger: Ledger, moved: Ints) -> Ledger:
    """They leave the aspects of those themes too."""
    lost = ledger.opinions[moved].select(pl.coalesce("lost", "aspect")).to_series()
    return ledger.with_opinions(moved, lost=lost, theme=None, aspect=None)


def tone(ledger: Ledger, wanted: Correction) -> Ledger:
    """Each flipped opinion then joins the nearest theme of its new kind, if one is near."""
    kind = wanted.to or ""
    found = _near_identical(ledger, wanted)
    if not len(found) and not len(_near_identical(ledger, replace(wanted, kind=kind))):
        raise UnmatchedError(NO_QUOTE)
    flipped = np.intersect1d(found, ledger.where(pl.col("kind") != kind))
    ledger = _of_kind(ledger, found, kind).with_opinions(flipped, theme=None, aspect=None)
    specific = ledger.opinions[flipped].filter(~pl.col("vague"))
    for (question,), group in specific.group_by("question"):
        may_join = (pl.col("kind") == kind) & ledger.open_to(question)
        rows = group["opinion"].to_numpy()
        cosines = ledger.space.of_opinions(rows) @ ledger.centres.T
        cosines *= ledger.themes.select(may_join).to_series().to_numpy()
        if (joins := cosines.max(axis=1, initial=0) >= TYPICAL).any():
            nearest = ledger.themes[cosines[joins].argmax(axis=1)].select("theme", "aspect")
            typicality = cosines[joins].max(axis=1).round(4)
            ledger = ledger.with_opinions(rows[joins], typicality=typicality, **nearest.to_dict())
    return ledger


def _near_identical(ledger: Ledger, wanted: Correction) -> Ints:
    quoted = opinions_meant(ledger, wanted)
    words = pl.concat([plain(pl.Series([wanted.quote])), ledger.quoted(quoted)["plain"]])
    gists = [each for each in gist(words).unique() if each]
    of_kind = pl.col("kind") == (wanted.kind or pl.col("kind"))
    may_be = pl.col("plain").str.contains_any([max(each.split(), key=len) for each in gists])
    if len(quoted):
        # Another target of the same clause may well be judged the other way.
        may_be &= ~pl.col("plain").is_in(words.implode())
    parts = (part.select(pl.when(may_be).then("plain")) for part in ledger.words.select("plain"))
    is_alike = pl.lit(pl.concat(gist(part["plain"]).is_in(gists) for part in parts))
    others = ledger.where(is_alike, of_kind, ledger.under(wanted.question), ~pl.col("pinned"))
    return np.union1d(quoted, others)


def _of_kind(ledger: Ledger, opinions: Ints, kind: str) -> Ledger:
    return ledger.with_opinions(opinions, kind=kind, sentiment=_SENTIMENTS.get(kind, "neutral"))
