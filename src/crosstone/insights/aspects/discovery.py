"""Finding what a file's reviews talk about.

Candidates are the lexicon's topics and the file's own nouns. They are taken greedily, by the
number of reviews that each adds to those already covered.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, unit_length
from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.lexicon import BACKGROUND, OVERALL
from crosstone.insights.aspects.nouns import frequent_nouns, things_reviewed
from crosstone.insights.aspects.sample import Encoded
from crosstone.insights.aspects.spec import Aspect

# A keyword counts if the clause's vector gives its topic this share; without one it needs more.
_WITH_KEYWORD, _WITHOUT_KEYWORD = 0.2, 0.7
# A topic whose keywords mostly mean something else here is absent, like "room" among kettles.
_RIGHT_SENSE = 0.3
_SAME_CLUSTER = 0.5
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
    nouns = _noun_clusters(groups[0], list(common.values()), least)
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
    plain = []
    for group in groups:
        guess, mentioned = group.first_guess(topics)
        # With the prior, a common keyword would vouch for itself.
        shares = replace(guess, log_prior=guess.log_prior / 2).shares(group.vectors)
        confirmed = mentioned & (shares > _WITH_KEYWORD)
        is_present = confirmed.sum(axis=0) >= _RIGHT_SENSE * mentioned.sum(axis=0)
        is_foreign = group.clauses["foreign"].to_numpy()[:, None]
        plain.append((confirmed & is_present) | (is_foreign & (shares > _WITHOUT_KEYWORD)))
    about = np.concatenate(plain)
    unspecific = {OVERALL, BACKGROUND}
    reviewed = things_reviewed(groups[0].clauses)
    return {
        Aspect(topic.name): about[:, column]
        for column, topic in enumerate(topics)
        if topic.name not in unspecific and lexicon.name_key(topic.name) not in reviewed
    }


def _noun_clusters(english: Encoded, known: Sequence[Bools], least: int) -> dict[Aspect, Bools]:
    """Nouns that no `known` topic explains, grouped by the mean vectors of their clauses."""
    nouns = frequent_nouns(english.clauses, least)[:_MOST_NOUNS]
    nouns = [noun for noun in nouns if not lexicon.claim_topics([noun])]
    if not nouns:
        return {}
    centred = unit_length(english.vectors - english.vectors.mean(axis=0))
    mentioned = mentions(english.clauses["clause"], [[lexicon.name_key(n), n] for n in nouns])
    clusters: list[tuple[list[str], Bools]] = [([], rows[: len(centred)]) for rows in known]
    for noun, rows in zip(nouns, mentioned.T, strict=True):
        means = unit_length(np.array([rows, *(members for _, members in clusters)]) @ centred)
        likeness = means[1:] @ means[0]
        if likeness.max(initial=0) < _SAME_CLUSTER:
            clusters.append(([noun], rows))
        elif (nearest := int(likeness.argmax())) >= len(known):
            words, members = clusters[nearest]
            clusters[nearest] = ([*words, noun], members | rows)
    return {Aspect(words[0], keywords=tuple(words[1:])): rows for words, rows in clusters if words}
