"""Finding what a file's reviews talk about.

Candidates are the lexicon's topics and the file's own nouns. They are taken greedily, by the
number of reviews that each adds to those already covered.
"""

from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, unit_length
from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import BACKGROUND, OVERALL, Topic
from crosstone.insights.aspects.nouns import frequent_nouns, things_reviewed
from crosstone.insights.aspects.sample import Encoded
from crosstone.insights.aspects.spec import Aspect

# A keyword counts if its topic is among this many nearest to the clause's vector.
_NEAREST_TOPICS = 4
# A topic whose keywords mostly mean something else here is absent, like "room" among kettles.
_RIGHT_SENSE = 0.35
_TRADE_REVIEWS, _OF_MAIN_TRADE = 0.05, 0.3
# Cosines: of a foreign clause with its topic, and of two nouns that go together.
_CLOSE_ENOUGH, _SAME_CLUSTER = 0.37, 0.5
_MOST_NOUNS = 60


def discover(
    groups: Sequence[Encoded], weights: Floats, taken: Sequence[str], least: int, most: int
) -> list[Aspect]:
    """Up to `most` aspects, commonest first, that each weigh `least` reviews or more.

    `weights` says how much each clause of the groups counts. No topic in `taken` is chosen.
    """
    records = np.concatenate([group.clauses["record"].to_numpy() for group in groups])
    candidates = _lexicon_topics(groups)
    common = {
        aspect: rows
        for aspect, rows in candidates.items()
        if _reviews(records, rows * weights) >= least or aspect.name in taken
    }
    nouns = _noun_clusters(groups[0], common, least)
    common |= {noun: np.pad(rows, (0, len(records) - len(rows))) for noun, rows in nouns.items()}
    taken_keys = set(map(lexicon.name_key, taken))
    open_ = {a: rows for a, rows in common.items() if lexicon.name_key(a.name) not in taken_keys}

    chosen: list[Aspect] = []
    left = weights.copy()
    while open_ and len(chosen) < most:
        gains = {aspect: _reviews(records, rows * left) for aspect, rows in open_.items()}
        best = max(gains, key=lambda aspect: gains[aspect])
        if gains[best] < least:
            break
        chosen.append(best)
        left[open_.pop(best)] = 0
    return chosen


def _reviews(records: Ints, weights: Floats) -> float:
    """The number of reviews, each counted by its heaviest clause."""
    heaviest = np.zeros(records.max(initial=0) + 1)
    np.maximum.at(heaviest, records, weights)
    return float(heaviest.sum())


def _lexicon_topics(groups: Sequence[Encoded]) -> dict[Aspect, Bools]:
    """The clauses that are plainly about each topic."""
    topics = list(lexicon.topics().values())
    english, *others = groups
    about = np.concatenate([_by_keyword(english, topics), *(_by_vector(g, topics) for g in others)])
    excluded = {OVERALL, BACKGROUND, *things_reviewed(english.clauses)}
    return {
        Aspect(topic.name): about[:, column]
        for column, topic in enumerate(topics)
        if lexicon.name_key(topic.name) not in excluded
    }


def _by_keyword(english: Encoded, topics: Sequence[Topic]) -> Bools:
    guess, mentioned = english.first_guess(topics)
    cosines = guess.cosines(english.vectors)
    confirmed = mentioned & (cosines >= np.sort(cosines, axis=1)[:, [-_NEAREST_TOPICS]])
    is_present = confirmed.sum(axis=0) >= _RIGHT_SENSE * mentioned.sum(axis=0)
    trade_words = mentions(english.clauses["clause"], [t.words for t in lexicon.trades().values()])
    about: Bools = confirmed & is_present & _suit_the_trade(topics, trade_words, english, 0.015)
    return about


def _by_vector(foreign: Encoded, topics: Sequence[Topic]) -> Bools:
    cosines = foreign.first_guess(topics)[0].cosines(foreign.vectors)
    nearest = cosines >= np.maximum(cosines.max(axis=1, keepdims=True), _CLOSE_ENOUGH)
    about: Bools = nearest & _suit_the_trade(topics, nearest @ _by_trade(topics), foreign, 0.06)
    return about


def _suit_the_trade(topics: Sequence[Topic], signs: Bools, group: Encoded, least: float) -> Bools:
    """Which topics belong to no trade, or to one that a share `least` of the clauses show."""
    records = group.clauses["record"].to_numpy()
    counts = np.array([_reviews(records, 1.0 * rows) for rows in signs.T])
    needed = max(least * len(records), _TRADE_REVIEWS * len(set(records)), 1)
    is_ours = counts >= max(needed, _OF_MAIN_TRADE * counts.max())
    belongs = _by_trade(topics)
    return np.asarray(~belongs.any(axis=1) | belongs[:, is_ours].any(axis=1))


def _by_trade(topics: Sequence[Topic]) -> Bools:
    return np.array(
        [[topic.name in t.topics for t in lexicon.trades().values()] for topic in topics]
    )


def _noun_clusters(english: Encoded, known: dict[Aspect, Bools], least: int) -> dict[Aspect, Bools]:
    """Nouns that no `known` topic explains, grouped by the mean vectors of their clauses."""
    names = {lexicon.name_key(aspect.name) for aspect in known}
    nouns = frequent_nouns(english.clauses, least)[:_MOST_NOUNS]
    nouns = [noun for noun in nouns if lexicon.name_key(noun) not in names]
    if not nouns:
        return {}
    centred = unit_length(english.vectors - english.vectors.mean(axis=0))
    mentioned = mentions(english.clauses["clause"], [[lexicon.name_key(n), n] for n in nouns])
    clusters: list[tuple[list[str], Bools]] = [
        ([], rows[: len(centred)]) for rows in known.values()
    ]
    for noun, rows in zip(nouns, mentioned.T, strict=True):
        means = unit_length(np.array([rows, *(members for _, members in clusters)]) @ centred)
        likeness = means[1:] @ means[0]
        if likeness.max(initial=0) < _SAME_CLUSTER:
            clusters.append(([noun], rows))
        elif (nearest := int(likeness.argmax())) >= len(known):
            words, members = clusters[nearest]
            clusters[nearest] = ([*words, noun], members | rows)
    return {Aspect(words[0], keywords=tuple(words)): rows for words, rows in clusters if words}
