"""A theme's name: its members' own phrase if one is true of most of them, or else its keywords."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, permutations
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats
from crosstone.insights.opinions import COMPLAINT, PRAISE, REQUEST
from crosstone.insights.themes.judge import Judge
from crosstone.insights.themes.keywords import Usage, may_tell, telling_stems
from crosstone.insights.themes.model import Themes
from crosstone.insights.themes.phrases import is_little, is_specific, phrases, said_to_be_absent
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


class Draft(NamedTuple):
    """A theme that has no name yet, and will get none if it is vague."""

    #: Statements with their `stems`, the most typical first.
    members: pl.DataFrame
    centre: Floats
    is_vague: bool


def name_themes(drafts: Sequence[Draft], vocabulary: Vocabulary, themes: Themes) -> list[Name]:
    """A call of a network costs as much as dozens of words, so each step is taken for all."""
    judge = Judge(vocabulary)
    namings = [_Naming.of(draft, judge, themes) for draft in drafts if not draft.is_vague]
    for is_foreign in (False, True):
        alike = [naming for naming in namings if naming.is_foreign == is_foreign]
        judge.proper_nouns([word for each in alike for word in each.words_shown], is_foreign)
        judge.topics([text for each in alike for text in each.finalists], is_foreign)
        judge.topics([text for each in alike for text in each.cores.values()], is_foreign)
    judged = [naming for naming in namings if naming.side is not None]
    judge.sentiments([text for each in judged for text in each.true_phrases])
    judge.sentiments([text for each in judged if not each.phrase for text in each.wordings()])
    names = (naming.name() for naming in namings)
    return [Name(None, []) if draft.is_vague else next(names) for draft in drafts]


@dataclass(frozen=True)
class _Naming:
    members: pl.DataFrame
    usage: Usage
    judge: Judge
    themes: Themes
    centre: Floats
    language: str
    is_foreign: bool
    kind: str

    @classmethod
    def of(cls, draft: Draft, judge: Judge, themes: Themes) -> "_Naming":
        is_foreign = bool(draft.members["foreign"].to_numpy().mean() > 0.5)
        spoken = draft.members.filter(foreign=is_foreign)
        language = spoken["language"].mode().sort()[0]
        spoken = spoken.filter(language=language).head(_MEMBERS)
        usage, kind = Usage(spoken, judge.vocabulary), spoken["list"][0]
        return cls(spoken, usage, judge, themes, draft.centre, language, is_foreign, kind)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.judge.vocabulary

    @property
    def side(self) -> int | None:
        """The sentiment that a name must have, where that can be told."""
        return None if self.is_foreign else _SIDES.get(self.kind)

    def name(self) -> Name:
        name = self.phrase or self._from_keywords()
        if not name or self._is_catch_all():
            return Name(None, self._keywords)
        return Name(_spelled(name, self.members), self._keywords)

    @cached_property
    def words_shown(self) -> list[str]:
        """Those that might go into the name or the keywords, and must be no proper nouns."""
        words = " ".join(self._shortlist).lower().split()
        return [*self.usage.keywords, *filter(is_specific, words)]

    @cached_property
    def _keywords(self) -> list[str]:
        proper = self.judge.proper_nouns(self.usage.keywords, self.is_foreign)
        return [word for word in self.usage.keywords if word not in proper]

    def wordings(self) -> list[str]:
        """What `_from_keywords` needs a verdict on."""
        return [*self._terms, *self._pairs()] if self.kind == COMPLAINT else []

    def _from_keywords(self) -> str | None:
        """For when each reviewer faults the bed in another way, or has another word for noise."""
        terms = self._terms
        if self.is_foreign or not terms:
            return ", ".join(terms) or None
        nouns = self._nouns()
        if self.kind == PRAISE:
            return " and ".join(nouns[:2] or terms[:1])
        if self.kind == REQUEST:
            return f"{self._singular(nouns[0])} requests" if nouns else None
        faults = list(compress(terms, self._verdicts(terms) > _PLAINLY))
        if terms[0] in faults or not nouns:
            return ", ".join(faults) or None
        pairs = self._pairs()
        plain = compress(pairs, self._verdicts(pairs) > _PLAINLY)
        return next(plain, f"{' and '.join(map(self._singular, nouns[:2]))} problems")

    def _nouns(self) -> list[str]:
        return [term for term in self._terms if self.vocabulary.is_noun(term.split()[-1])]

    def _pairs(self) -> list[str]:
        nouns = self._nouns()
        return [f"{nouns[0]}: {term}" for term in self._terms if nouns and term not in nouns]

    @cached_property
    def _terms(self) -> list[str]:
        """The few keywords that many members use, or one term such as "front desk"."""
        chosen: list[str] = []
        for word in self._keywords:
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

    def _is_catch_all(self) -> bool:
        """Whether the members share only what the whole file is about, such as rooms."""
        if len(self.usage.keywords) != 1 or self.kind != COMPLAINT:
            return False
        # One who is asked what to improve and answers "the search" has named a problem.
        if self.members["about"].str.count_matches(WORD).to_numpy().mean() <= _BARE_ANSWER:
            return False
        stem = stems(self.usage.keywords[0])[0]
        users = self.vocabulary.reviews[stem]
        return users >= _EVERYWHERE * self.vocabulary.size and self.usage.size < 0.6 * users

    @cached_property
    def phrase(self) -> str | None:
        texts = self.true_phrases
        topics, verdicts = self.judge.topics(texts, self.is_foreign), self._verdicts(texts)
        scores = np.array([self._merits[text] for text in texts])
        scores += _NEARNESS * self._nearness(texts) + _TITLE * topics.title + _VERDICT * verdicts
        is_fit = verdicts >= _SAYS_SO
        best = texts[np.where(is_fit, scores, -np.inf).argmax()] if is_fit.any() else None
        # A group that such a phrase suits best has mixed problems, so no runner-up is true either.
        return None if not best or self._overstates(best) else best

    @cached_property
    def _shortlist(self) -> list[str]:
        return sorted(self._merits, key=lambda text: -self._merits[text])[: 2 * _FINALISTS]

    @cached_property
    def finalists(self) -> list[str]:
        proper = self.judge.proper_nouns(self.words_shown, self.is_foreign)
        plain = [text for text in self._shortlist if proper.isdisjoint(text.lower().split())]
        return plain[:_FINALISTS]

    @cached_property
    def _near(self) -> list[str]:
        return list(compress(self.finalists, self._nearness(self.finalists) >= _NEAR_PHRASE))

    @cached_property
    def cores(self) -> dict[str, str]:
        """Each near phrase that has rare words, without them."""
        # The vectors of other languages are too rough to vouch for a rare word.
        return {
            text: " ".join(word for word in self._content(text) if word not in rare)
            or " ".join(self.usage.keywords[:1])
            for text in self._near
            if (rare := self._rare(text)) and not self.is_foreign
        }

    @cached_property
    def true_phrases(self) -> list[str]:
        """The near phrases that tell no single reviewer's story."""
        texts, cores = list(self.cores), list(self.cores.values())
        needed = self._nearness(cores) + _NEARER * np.array([len(self._rare(t)) for t in texts])
        vouched = set(compress(texts, self._nearness(texts) >= needed))
        return [text for text in self._near if text in vouched or not self._rare(text)]

    @cached_property
    def _merits(self) -> dict[str, float]:
        """Each phrase that may be shown, with what its words and its shape are worth."""
        writers: dict[str, set[int]] = {}
        cuts: dict[str, int] = {}
        for record, clause in self.members.select("record", "clause").iter_rows():
            for text, cut in phrases(clause, self.is_foreign):
                writers.setdefault(text, set()).add(record)
                cuts[text] = min(cut, cuts.get(text, cut))
        merits = {}
        for text, cut in cuts.items():
            # What several people write is a phrase, wherever it was cut.
            is_whole = cut < len(writers[text])
            is_quote = len(writers[text]) == 1 and len(text.split()) > _MOST_OF_ONE_WRITER
            if not is_whole or is_quote or len(text) > _MOST_CHARS:
                continue
            told = [self.usage.weights.get(s, 0) for s in telling_stems(text, self.language)]
            words = [word for word in text.lower().split() if may_tell(word, self.language)]
            rare = self._rare(text)
            # Many words can say one problem, but a thing that few members name is not the theme's.
            is_narrow = not self.vocabulary.things.isdisjoint(stems(" ".join(rare)))
            if any(told) and not is_narrow and all(map(self.vocabulary.is_shared, words)):
                merits[text] = (
                    sum(weight / rank for rank, weight in enumerate(sorted(told, reverse=True), 1))
                    + _A_REPEAT * math.log(len(writers[text]))
                    - _A_CUT * cut / len(writers[text])
                    - _A_RARE_WORD * len(rare)
                    - _A_FURTHER_WORD * max(0, len(text.split()) - 3)
                )
        return merits

    def _overstates(self, text: str) -> bool:
        """Whether it says "no breakfast" of a group in which few say that there was none."""
        absent = _absent_stems(text)
        if self.is_foreign or not absent:
            return False
        rows = self.members.select("record", "clause").iter_rows()
        agreeing = {record for record, clause in rows if absent & _absent_stems(clause)}
        return len(agreeing) < _COMMON * self.usage.size

    def _content(self, text: str) -> list[str]:
        words = text.lower().split()
        if self.is_foreign:
            return [word for word in words if may_tell(word, self.language)]
        return [word for word in words if not is_little(word) and word not in _AMOUNTS]

    def _rare(self, text: str) -> list[str]:
        least = max(_COMMON, 2 / self.usage.size)
        return [word for word in self._content(text) if self.usage.share(word) < least]

    def _nearness(self, texts: list[str]) -> Floats:
        return self.themes.centred(self.judge.topics(texts, self.is_foreign).vectors) @ self.centre

    def _verdicts(self, texts: list[str]) -> Floats:
        """The probability that each reads as a complaint, or as praise, whichever the theme is."""
        if self.side is None:
            return np.ones(len(texts))
        return self.judge.sentiments(texts)[:, self.side]


def _absent_stems(text: str) -> set[str]:
    return set(stems(" ".join(said_to_be_absent(text))))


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
