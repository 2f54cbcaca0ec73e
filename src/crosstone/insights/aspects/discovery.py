"""The aspect that each theme sits under: one of the user's, or one that its themes call for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, unit_length
from crosstone.encoders.fixed_texts import encode_fixed
from crosstone.encoders.topics import ENGLISH, Topics, topic_encoder
from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.spec import Aspect
from crosstone.insights.themes import Clauses, Themes
from crosstone.insights.themes.words import Bags

#: For the themes that are left over. It is matched to no clause by itself.
OTHER = "other"

# The share of a theme's clauses that must be on an aspect that exists already.
_ON_ASPECT = 0.4
# A topic of the lexicon is scored by its cosine with the theme, and gains these for the share of
# the theme's clauses that are on it, and for being an aspect already.
_FOR_ITS_CLAUSES, _FOR_BEING_CHOSEN, _SUITABLE = 0.35, 0.08, 0.55
_RELATED, _AS_TARGET = 0.45, 0.3


@dataclass(frozen=True)
class Offer:
    """Names of aspects, and which statements are on each. The last names may have no column."""

    names: Sequence[str]
    matches: Bools

    def shares(self, inside: Bools) -> Floats:
        """For each theme, the share of its statements that are on each aspect."""
        counts = inside.T.astype(float) @ self.matches
        counts = np.pad(counts, [(0, 0), (0, len(self.names) - counts.shape[1])])
        return np.asarray(counts / inside.sum(axis=0).clip(1)[:, None])


def place_themes(
    themes: Themes, clauses: Clauses, existing: Offer, topics: Offer, most: int
) -> tuple[Themes, list[Aspect]]:
    """The themes with aspects, and up to `most` new aspects that this takes, the largest first.

    A theme goes to an `existing` aspect if it can. Failing that, it goes to one of the lexicon's
    `topics`, to the aspect of a related theme, or to the thing that its opinions are about.
    """
    inside = themes.nearest(clauses).rows[:, None] == np.arange(len(themes.table))
    table, sizes = themes.table, inside.sum(axis=0)
    names: list[str | None] = table["aspect"].to_list()
    named = [i for i in np.argsort(-sizes, kind="stable").tolist() if table["theme"][i]]
    shares = existing.shares(inside)
    for i in named:
        if not names[i] and shares[i].max(initial=0) >= _ON_ASPECT:
            names[i] = existing.names[shares[i].argmax()]
    if topics.names and named:
        scores = _nearness(themes, topics.names) + _FOR_ITS_CLAUSES * topics.shares(inside)
        for i in named:
            own = scores[i] + _FOR_BEING_CHOSEN * np.isin(topics.names, list(filter(None, names)))
            if not names[i] and own.max() >= _SUITABLE:
                names[i] = topics.names[own.argmax()]

    spellings = {lexicon.name_key(name): name for name in filter(None, [*names, *existing.names])}
    nouns = set()
    for i in named:
        names[i] = names[i] or _related(names, themes.centres @ themes.centres[i])
        if not names[i]:
            noun = _noun(clauses.statements.filter(inside[:, i]), table["keywords"][i].to_list())
            names[i] = spellings.setdefault(lexicon.name_key(noun), noun) if noun else None
            nouns.add(noun)

    totals: Counter[str] = Counter()
    for name, size in zip(names, sizes.tolist(), strict=True):
        if name and name not in (*existing.names, OTHER):
            totals[name] += size
    new = sorted(totals, key=lambda name: (-totals[name], name))[:most]
    aspect = pl.lit(pl.Series(names, dtype=pl.String))
    kept = pl.when(aspect.is_in([*existing.names, *new])).then(aspect).otherwise(pl.lit(OTHER))
    table = table.with_columns(aspect=pl.when(pl.col("theme").is_not_null()).then(kept))
    # Rows of one name are one theme, and so have one aspect.
    table = table.with_columns(pl.first("aspect").over("question", "kind", "theme"))
    used = [name for name in new if name in table["aspect"]]
    found = [Aspect(name, keywords=(name,) * (name in nouns)) for name in used]
    return replace(themes, table=table), found


def without_deleted(
    deleted: Sequence[str], themes: Themes, found: list[Aspect]
) -> tuple[Themes, list[Aspect]]:
    """A deleted aspect stays away under any of its names, and its themes go to `OTHER`."""
    keys = set(map(lexicon.name_key, [*deleted, *lexicon.claim_topics(deleted)]))
    back = [aspect.name for aspect in found if lexicon.name_key(aspect.name) in keys]
    table = themes.table.with_columns(pl.col("aspect").replace(dict.fromkeys(back, OTHER)))
    return replace(themes, table=table), [aspect for aspect in found if aspect.name not in back]


def _nearness(themes: Themes, topics: Sequence[str]) -> Floats:
    """The cosine of each theme with the examples of each topic."""
    examples = [lexicon.topics()[name].examples for name in topics]
    texts = [text for listed in examples for text in listed]
    encoded = encode_fixed(topic_encoder(ENGLISH), texts)
    vectors = Topics.at({ENGLISH: encoded}, np.zeros(len(texts), bool)).vectors
    usual = vectors.mean(axis=0)
    sums = np.add.reduceat(vectors - usual, np.cumsum([0, *map(len, examples[:-1])]))
    return unit_length(themes.centres + themes.origin - usual) @ unit_length(sums).T


def _noun(members: pl.DataFrame, keywords: Sequence[str]) -> str | None:
    """The first keyword that is often the target of the theme's opinions."""
    judged = Bags(members["target"].fill_null("")).hold_stems([[word] for word in keywords])
    return next(compress(keywords, judged.sum(axis=0) >= _AS_TARGET * len(members)), None)


def _related(names: Sequence[str | None], likeness: Floats) -> str | None:
    """The aspect of the most similar theme that has one, if that is similar enough."""
    closeness = likeness * [name not in (None, OTHER) for name in names]
    return names[int(closeness.argmax())] if closeness.max() >= _RELATED else None
