"""A theme's name: the best of its members' own phrases, among those whose words are shared."""

import math
import re
from collections import Counter

import numpy as np
import polars as pl

from crosstone.arrays import Floats, softmax
from crosstone.encoders.topics import Topics
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions import COMPLAINT, PRAISE
from crosstone.insights.themes.model import Themes
from crosstone.insights.themes.phrases import is_little, phrases
from crosstone.insights.themes.words import UNSPACED, WORD, Vocabulary, proper_nouns, stems
from crosstone.model.scorers import NEGATIVE, POSITIVE

_MEMBERS, _FINALISTS, _KEYWORDS = 150, 16, 4
_MOST_CHARS = 45
# What a finalist gains for its nearness to the centre and so on, beside 1 for its words.
_NEARNESS, _TITLE, _VERDICT, _NOT_VAGUE = 2.5, 0.5, 0.7, 0.5
_A_CUT, _A_STRAY_WORD, _A_REPEAT = 0.3, 0.15, 0.1


def name_theme(
    members: pl.DataFrame, vocabulary: Vocabulary, themes: Themes, centre: Floats
) -> tuple[str | None, list[str]]:
    """The name and a few keywords, if the members, most typical first, share any word."""
    is_foreign = members["foreign"].to_numpy().mean() > 0.5
    spoken = members.filter(foreign=is_foreign)
    spoken = spoken.filter(language=spoken["language"].mode().sort()[0]).head(_MEMBERS)
    weights = _telling_stems(spoken, vocabulary)
    merits = _candidates(spoken, weights, vocabulary, is_foreign)
    keywords = _keywords(spoken, weights, vocabulary)[: 2 * _KEYWORDS]
    finalists = sorted(merits, key=lambda text: -merits[text])[: 2 * _FINALISTS]
    words = {word for text in finalists for word in text.lower().split() if not is_little(word)}
    proper = proper_nouns([*words, *keywords], is_foreign)
    keywords = [word for word in keywords if word not in proper][:_KEYWORDS]
    finalists = [text for text in finalists if proper.isdisjoint(text.lower().split())][:_FINALISTS]
    if not finalists:
        return _spelled(", ".join(keywords[:2]), spoken) or None, keywords

    topics = Topics.of(finalists, is_foreign)
    scores = np.array([merits[text] for text in finalists])
    scores += _NEARNESS * themes.centred(topics.vectors) @ centre
    scores += _TITLE * topics.title - _NOT_VAGUE * topics.vague
    if (
        not is_foreign
        and (side := {COMPLAINT: NEGATIVE, PRAISE: POSITIVE}.get(spoken["list"][0])) is not None
    ):
        encoder = TrainedEncoder()
        head, bias = encoder.sentiment_head
        scores += _VERDICT * softmax(encoder.encode(finalists) @ head + bias)[:, side]
    return _spelled(finalists[scores.argmax()], spoken), keywords


def _telling_stems(members: pl.DataFrame, vocabulary: Vocabulary) -> dict[str, float]:
    """From 0 to 1: how much more than the file's reviews those of this theme use each stem."""
    reviews = members.group_by("record", maintain_order=True).agg(pl.col("about").str.join(" "))
    counts = Counter(stem for text in reviews["about"] for stem in dict.fromkeys(stems(text)))
    lifts = {
        stem: math.sqrt(count - 1)
        * math.log(1 + count / len(reviews) * vocabulary.size / vocabulary.reviews.get(stem, count))
        for stem, count in counts.items()
    }
    most = max(lifts.values(), default=0)
    return {stem: lift / most for stem, lift in lifts.items() if lift}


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
        words = [word for word in text.lower().split() if is_foreign or not is_little(word)]
        shared = sorted(
            (weights.get(stem, 0) for stem in set(stems(" ".join(words)))), reverse=True
        )
        if any(shared) and len(text) <= _MOST_CHARS and all(map(vocabulary.is_shared, words)):
            merits[text] = (
                sum(weight / rank for rank, weight in enumerate(shared, 1))
                + _A_REPEAT * math.log(len(writers[text]))
                - _A_CUT * cut
                - _A_STRAY_WORD * (shared.count(0) + max(0, len(text.split()) - 3) / 2)
            )
    return merits


def _keywords(
    members: pl.DataFrame, weights: dict[str, float], vocabulary: Vocabulary
) -> list[str]:
    """The most telling words, with those that are the targets of opinions first."""
    said, judged = (
        Counter(re.findall(WORD, " ".join(members[column].drop_nulls()).lower()))
        for column in ("about", "target")
    )
    best: dict[str, str] = {}
    for word, _ in said.most_common():
        if len(word) > 2 and not is_little(word) and not UNSPACED.match(word):
            best.setdefault(stems(word)[0], word)
    merits = {
        word: weights[stem] * (1 + 2 * judged[word] / said[word])
        for stem, word in best.items()
        if stem in weights and vocabulary.is_shared(word)
    }
    return sorted(merits, key=lambda word: -merits[word])


def _spelled(name: str, members: pl.DataFrame) -> str:
    """With a capital, and with "PIN" or "WiFi" as most of the members write it."""
    written = Counter(re.findall(WORD, " ".join(members["clause"])))
    usual = {word.lower(): word for word, _ in reversed(written.most_common())}
    special = {low: word for low, word in usual.items() if word[1:] != low[1:] and len(word) < 6}
    name = re.sub(WORD, lambda word: special.get(word[0], word[0]), name)
    return name[:1].upper() + name[1:]
