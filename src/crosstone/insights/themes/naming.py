"""A theme's name: its members' own phrase if one is true of most of them, or else its keywords."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, permutations
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats, softmax
from crosstone.encoders.topics import Topics
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions import COMPLAINT, PRAISE, REQUEST
from crosstone.insights.themes.keywords import Usage, may_tell, telling_stems
from crosstone.insights.themes.model import Themes
from crosstone.insights.themes.phrases import is_little, is_specific, phrases
from crosstone.insights.themes.words import WORD, Vocabulary, stems
from crosstone.model.scorers import NEGATIVE, POSITIVE

_MEMBERS, _FINALISTS = 150, 14
_MOST_CHARS, _MOST_OF_ONE_WRITER = 45, 4
# A word that less than this share of the members use is rare. It must bring a phrase this much
# nearer to the centre, or the phrase tells one reviewer's story.
_COMMON, _NEARER = 0.3, 0.06
# What a phrase gains and loses, beside 1 for its most telling word.
_NEARNESS, _TITLE, _VERDICT, _A_REPEAT = 3.0, 0.5, 1.2, 0.2
_A_CUT, _A_RARE_WORD, _A_FURTHER_WORD = 0.7, 0.35, 0.1
_AMOUNTS = ("many", "much", "enough")
_SIDES = {COMPLAINT: NEGATIVE, PRAISE: POSITIVE}
# The least cosine of a phrase with the centre.
_NEAR_PHRASE = 0.55
# Keywords name a theme if this share of the members use one, and each adds that share.
_COVERED, _ADDED = 0.4, 0.15
# The probabilities from which a phrase, and a bare word, say what the theme's kind is.
_SAYS_SO, _PLAINLY = 0.35, 0.6
_EVERYWHERE, _BARE_ANSWER = 0.4, 4


class Name(NamedTuple):
    #: None if the members have nothing in common that could be shown.
    text: str | None
    keywords: list[str]


def name_theme(
    members: pl.DataFrame, vocabulary: Vocabulary, themes: Themes, centre: Floats
) -> Name:
    """`members` are statements with their `stems`, the most typical first."""
    is_foreign = members["foreign"].to_numpy().mean() > 0.5
    spoken = members.filter(foreign=is_foreign)
    spoken = spoken.filter(language=spoken["language"].mode().sort()[0]).head(_MEMBERS)
    naming = _Naming(spoken, Usage(spoken, vocabulary), vocabulary, themes, centre)
    keywords = naming.keywords()
    name = naming.phrase() or naming.from_keywords(keywords)
    if not name or naming.is_catch_all():
        return Name(None, keywords)
    return Name(_spelled(name, spoken), keywords)


@dataclass(frozen=True)
class _Naming:
    members: pl.DataFrame
    usage: Usage
    vocabulary: Vocabulary
    themes: Themes
    centre: Floats

    @property
    def language(self) -> str:
        return str(self.members["language"][0])

    @property
    def is_foreign(self) -> bool:
        return bool(self.members["foreign"][0])

    @property
    def kind(self) -> str:
        return str(self.members["list"][0])

    def keywords(self) -> list[str]:
        proper = self.vocabulary.proper_nouns(self.usage.keywords, self.is_foreign)
        return [word for word in self.usage.keywords if word not in proper]

    def from_keywords(self, keywords: list[str]) -> str | None:
        """For when each reviewer faults the bed in another way, or has another word for noise."""
        terms = self._covering(keywords)
        if self.is_foreign or not terms:
            return ", ".join(terms) or None
        nouns = [term for term in terms if self.vocabulary.is_noun(term.split()[-1])]
        if self.kind == PRAISE:
            return " and ".join(nouns[:2] or terms[:1])
        if self.kind == REQUEST:
            return f"{self._singular(nouns[0])} requests" if nouns else None
        faults = list(compress(terms, self._verdicts(terms) > _PLAINLY))
        if terms[0] in faults or not nouns:
            return ", ".join(faults) or None
        pairs = [f"{nouns[0]}: {term}" for term in terms if term not in nouns]
        plain = compress(pairs, self._verdicts(pairs) > _PLAINLY)
        return next(plain, f"{' and '.join(map(self._singular, nouns[:2]))} problems")

    def _covering(self, keywords: list[str]) -> list[str]:
        """The few keywords that many members use, or one term such as "front desk"."""
        chosen: list[str] = []
        for word in keywords:
            adds = self.usage.share(*chosen, word) - self.usage.share(*chosen)
            if len(chosen) < 3 and (adds >= _ADDED or self.usage.share(word) >= _COMMON):
                chosen.append(word)
        if self.usage.share(*chosen) < _COVERED:
            return []
        term = max(map(" ".join, permutations(chosen[:2])), key=self._text.count)
        is_term = " " in term and self._text.count(term) >= max(2, _COMMON * self.usage.size)
        return [term] if is_term else chosen

    def _singular(self, noun: str) -> str:
        is_plural = noun.endswith("s") and re.search(rf"{re.escape(noun[:-1])}\b", self._text)
        return noun[:-1] if is_plural else noun

    @cached_property
    def _text(self) -> str:
        return " ".join(self.members["about"]).lower()

    def is_catch_all(self) -> bool:
        """Whether the members share only what the whole file is about, such as rooms."""
        if len(self.usage.keywords) != 1 or self.kind != COMPLAINT:
            return False
        # One who is asked what to improve and answers "the search" has named a problem.
        if self.members["about"].str.count_matches(WORD).to_numpy().mean() <= _BARE_ANSWER:
            return False
        stem = stems(self.usage.keywords[0])[0]
        users = self.vocabulary.reviews[stem]
        return users >= _EVERYWHERE * self.vocabulary.size and self.usage.size < 0.6 * users

    def phrase(self) -> str | None:
        merits = self._candidates()
        finalists = sorted(merits, key=lambda text: -merits[text])[: 2 * _FINALISTS]
        words = filter(is_specific, " ".join(finalists).lower().split())
        proper = self.vocabulary.proper_nouns(words, self.is_foreign)
        finalists = [text for text in finalists if proper.isdisjoint(text.lower().split())]
        if not (finalists := finalists[:_FINALISTS]):
            return None

        topics = Topics.of(finalists, self.is_foreign)
        nearness = self._nearness(topics)
        rare = [self._rare(text) for text in finalists]
        cores = [
            " ".join(word for word in self._content(text) if word not in own)
            or " ".join(self.usage.keywords[:1])
            for text, own in zip(finalists, rare, strict=True)
        ]
        counts = np.array([len(own) for own in rare])
        needed = self._nearness(Topics.of(cores, self.is_foreign)) + _NEARER * counts
        # The vectors of other languages are too rough to vouch for a rare word.
        is_true = (counts == 0) | ((nearness >= needed) & (not self.is_foreign))
        verdicts = self._verdicts(finalists)
        is_fit = is_true & (nearness >= _NEAR_PHRASE) & (verdicts >= _SAYS_SO)
        scores = np.array([merits[text] for text in finalists])
        scores += _NEARNESS * nearness + _TITLE * topics.title + _VERDICT * verdicts
        return finalists[np.where(is_fit, scores, -np.inf).argmax()] if is_fit.any() else None

    def _candidates(self) -> dict[str, float]:
        """Each phrase that may be shown, with what its words and its shape are worth."""
        writers: dict[str, set[int]] = {}
        cuts: dict[str, int] = {}
        for record, clause in self.members.select("record", "clause").iter_rows():
            for text, cut in phrases(clause, self.is_foreign):
                writers.setdefault(text, set()).add(record)
                cuts[text] = min(cut, cuts.get(text, cut))
        merits = {}
        for text, cut in cuts.items():
            told = [self.usage.weights.get(s, 0) for s in telling_stems(text, self.language)]
            words = [word for word in text.lower().split() if may_tell(word, self.language)]
            # What several people write is a phrase, wherever it was cut.
            is_whole = cut < len(writers[text])
            is_safe = len(text) <= _MOST_CHARS and all(map(self.vocabulary.is_shared, words))
            is_quote = len(writers[text]) == 1 and len(text.split()) > _MOST_OF_ONE_WRITER
            rare = self._rare(text)
            # Many words can say one problem, but a thing that few members name is not the theme's.
            is_narrow = not self.vocabulary.things.isdisjoint(stems(" ".join(rare)))
            if any(told) and is_whole and is_safe and not is_quote and not is_narrow:
                merits[text] = (
                    sum(weight / rank for rank, weight in enumerate(sorted(told, reverse=True), 1))
                    + _A_REPEAT * math.log(len(writers[text]))
                    - _A_CUT * cut / len(writers[text])
                    - _A_RARE_WORD * len(rare)
                    - _A_FURTHER_WORD * max(0, len(text.split()) - 3)
                )
        return merits

    def _content(self, text: str) -> list[str]:
        words = text.lower().split()
        if self.is_foreign:
            return [word for word in words if may_tell(word, self.language)]
        return [word for word in words if not is_little(word) and word not in _AMOUNTS]

    def _rare(self, text: str) -> list[str]:
        least = max(_COMMON, 2 / self.usage.size)
        return [word for word in self._content(text) if self.usage.share(word) < least]

    def _nearness(self, topics: Topics) -> Floats:
        return self.themes.centred(topics.vectors) @ self.centre

    def _verdicts(self, texts: list[str]) -> Floats:
        """The probability that each reads as a complaint, or as praise, whichever the theme is."""
        side = _SIDES.get(self.kind)
        if side is None or self.is_foreign:
            return np.ones(len(texts))
        encoder = TrainedEncoder()
        head, bias = encoder.sentiment_head
        return softmax(encoder.encode(texts) @ head + bias)[:, side]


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
