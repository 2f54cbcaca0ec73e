"""A theme's name: the best of its members' own phrases, among those whose words are shared."""

import math
import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, softmax
from crosstone.encoders.topics import Topics
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions import COMPLAINT, PRAISE
from crosstone.insights.themes.keywords import keywords_of, may_tell, telling_stems, usual_target
from crosstone.insights.themes.model import SURELY_VAGUE, Themes
from crosstone.insights.themes.phrases import is_specific, phrases
from crosstone.insights.themes.words import (
    WORD,
    Vocabulary,
    holds_stems,
    stems,
)
from crosstone.model.scorers import NEGATIVE, POSITIVE

_MEMBERS, _FINALISTS = 150, 16
_MOST_CHARS = 45
# What a finalist gains for its nearness to the centre and so on, beside 1 for its words.
_NEARNESS, _TITLE, _VERDICT, _NOT_VAGUE = 3.0, 0.5, 1.2, 0.3
_A_CUT, _A_STRAY_WORD, _A_FURTHER_WORD, _A_REPEAT = 0.6, 0.5, 0.08, 0.1
_SIDES = {COMPLAINT: NEGATIVE, PRAISE: POSITIVE}
# The least cosine of a name with its theme.
_NEAR = 0.35

# For when no phrase will do, as when each reviewer faults the bed in another way.
_A_THING, _BARE_KEYWORDS = 0.5, -0.2
# To say more than that, a name must be this much nearer, or have words that this share uses.
_NEARER, _IN_USE = 0.03, 0.4


class Name(NamedTuple):
    #: None if the members share no word that could be shown.
    text: str | None
    keywords: list[str]


def name_theme(
    members: pl.DataFrame, vocabulary: Vocabulary, themes: Themes, centre: Floats
) -> Name:
    """`members` are statements, the most typical first."""
    is_foreign = members["foreign"].to_numpy().mean() > 0.5
    spoken = members.filter(foreign=is_foreign)
    spoken = spoken.filter(language=spoken["language"].mode().sort()[0]).head(_MEMBERS)
    kind, keywords = spoken["list"][0], keywords_of(spoken, vocabulary)
    merits = _candidates(spoken, telling_stems(spoken, vocabulary), vocabulary, is_foreign)
    finalists = sorted(merits, key=lambda text: -merits[text])[: 2 * _FINALISTS]
    thing = usual_target(spoken, keywords, vocabulary)
    words = " ".join([*finalists, *keywords, thing or ""]).lower().split()
    proper = vocabulary.proper_nouns(filter(is_specific, words), is_foreign)
    finalists = [text for text in finalists if proper.isdisjoint(text.lower().split())][:_FINALISTS]
    keywords = [word for word in keywords if word not in proper]
    if is_foreign:
        alone = Topics.of(keywords, is_foreign)
        is_topical = (themes.centred(alone.vectors) @ centre >= _NEAR) & (
            alone.vague < SURELY_VAGUE
        )
        keywords = list(compress(keywords, is_topical))

    if keywords:
        finalists.append(", ".join(keywords[:2]))
        merits[finalists[-1]] = _BARE_KEYWORDS
    is_on_a_thing = thing and proper.isdisjoint(thing.split())
    if is_on_a_thing:
        finalists.append(f"problems with the {thing}" if kind == COMPLAINT else str(thing))
        merits[finalists[-1]] = _A_THING if kind == COMPLAINT else _BARE_KEYWORDS
    if not finalists:
        return Name(None, keywords)

    topics = Topics.of(finalists, is_foreign)
    nearness = themes.centred(topics.vectors) @ centre
    scores = np.array([merits[text] for text in finalists]) + _NEARNESS * nearness
    scores += _TITLE * topics.title - _NOT_VAGUE * topics.vague
    if kind in _SIDES and not is_foreign:
        encoder = TrainedEncoder()
        head, bias = encoder.sentiment_head
        scores += _VERDICT * softmax(encoder.encode(finalists) @ head + bias)[:, _SIDES[kind]]
    is_fit = nearness >= _NEAR
    if is_on_a_thing and kind == COMPLAINT:
        is_fit &= (nearness >= nearness[-1] + _NEARER) | _are_in_use(finalists, spoken, vocabulary)
    best = finalists[np.where(is_fit, scores, -np.inf).argmax()]
    return Name(_spelled(best, spoken) if is_fit.any() else None, keywords)


def _are_in_use(names: list[str], members: pl.DataFrame, vocabulary: Vocabulary) -> Bools:
    """Whether many members use a word that each name has for the problem, or it has none."""
    claims = [
        [w for w in name.split() if is_specific(w) and vocabulary.things.isdisjoint(stems(w))]
        for name in names
    ]
    shares = holds_stems(members["about"], claims).mean(axis=0)
    return np.asarray((shares >= _IN_USE) | [not words for words in claims])


def _candidates(
    members: pl.DataFrame, weights: dict[str, float], vocabulary: Vocabulary, is_foreign: bool
) -> dict[str, float]:
    """Each phrase that may be shown, with what its words and its shape are worth."""
    writers: dict[str, set[int]] = {}
    cuts: dict[str, int] = {}
    for record, clause in members.select("record", "clause").iter_rows():
        for text, cut in phrases(clause, is_foreign):
            writers.setdefault(text, set()).add(record)
            cuts[text] = min(cut, cuts.get(text, cut))
    merits = {}
    for text, cut in cuts.items():
        words = [word for word in text.lower().split() if may_tell(word, is_foreign)]
        shared = sorted((weights.get(s, 0) for s in set(stems(" ".join(words)))), reverse=True)
        if any(shared) and len(text) <= _MOST_CHARS and all(map(vocabulary.is_shared, words)):
            merits[text] = (
                sum(weight / rank for rank, weight in enumerate(shared, 1))
                + _A_REPEAT * math.log(len(writers[text]))
                - _A_CUT * cut
                - _A_STRAY_WORD * shared.count(0)
                - _A_FURTHER_WORD * max(0, len(text.split()) - 3)
            )
    return merits


def _spelled(name: str, members: pl.DataFrame) -> str:
    """With a capital, and with "PIN" or "WiFi" as most of the members write it."""
    written = Counter(re.findall(WORD, " ".join(members["clause"])))
    usual = {word.lower(): word for word, _ in reversed(written.most_common())}
    special = {
        low: word
        for low, word in usual.items()
        if word[1:] != low[1:] and len(word) < 5 and is_specific(low) and written[word] > 1
    }
    name = re.sub(WORD, lambda word: special.get(word[0], word[0]), name)
    return name[:1].upper() + name[1:]
