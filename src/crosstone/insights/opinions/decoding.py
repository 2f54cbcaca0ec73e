"""From the tags of a text's tokens to its clauses and their targets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, normalised
from crosstone.encoders import tags
from crosstone.encoders.trained import Tagged
from crosstone.model.scorers import NEGATIVE, POSITIVE

# The probabilities from which a token starts an opinion, and a word has each role.
_FIRST, _TARGET, _VERDICT = 0.4, 0.2, 0.5
# Away from a comma or a linking word, it takes this much to start one.
_SURELY = 0.65
_LONGEST_TARGET, _FRAGMENT_WORDS, _LONGEST_QUOTE = 5, 3, 300
_STOP = re.compile(r"[.!?]+(?=[\"')]*(?:\s|$|[A-Z]))|\n")
# The marks inside a link, a time or a number join nothing.
_JOINT = re.compile(
    r"(?i)[;()—–]|[,:](?!//)(?!(?<=\d.)\d)"
    r"|(?:but|and|yet|while|(?:al)?though|however|except|despite|with|than)\b"
)
_CLOSING = re.compile(r"[.!?]*")
_NEUTRAL = np.array([0.0, 1.0, 0.0])


class Statement(NamedTuple):
    """A clause with one of its targets. Narration is neutral, and has none."""

    #: Where the clause starts, which tells it from an equal one.
    start: int
    clause: str
    #: The clause or, if that can't stand alone, the clause with the one before it.
    quote: str
    target: str | None
    #: For a clause with no target, that of the clause before it in the sentence.
    subject: str | None
    request: float
    #: The probability that it has a word with a verdict, or shares that of the clause before it.
    stated: float
    #: The probabilities of negative, neutral and positive.
    polarity: Floats


@dataclass(frozen=True)
class _Words:
    """A word has the mean probabilities of its tokens, but the place of its first."""

    text: str
    starts: Ints
    ends: Ints
    #: Punctuation or a linking word, after which a clause may start.
    is_joint: Bools
    is_target: Bools
    #: The probability that it carries a verdict.
    verdict: Floats
    place: Floats
    polarity: Floats
    request: Floats

    @classmethod
    def of(cls, text: str, tagged: Tagged) -> "_Words":
        first = np.flatnonzero(np.diff(tagged.words, prepend=-1))
        sizes = np.diff(first, append=len(tagged.words))
        means = np.add.reduceat(tagged.probabilities, first) / sizes[:, None]
        starts, ends = tagged.starts[first], tagged.ends[first + sizes - 1]
        roles = means[:, tags.ROLE]
        return cls(
            text,
            starts,
            ends,
            np.array([_JOINT.match(text, start) is not None for start in starts.tolist()]),
            roles[:, tags.TARGET] > _TARGET,
            roles[:, tags.OPINION_WORD],
            tagged.probabilities[first, tags.PLACE],
            means[:, tags.POLARITY],
            means[:, tags.REQUEST][:, 1],
        )

    def said(self, start: int, end: int) -> str:
        return self.text[self.starts[start] : self.ends[end - 1]]

    def quoted(self, start: int, end: int) -> str:
        closing = _CLOSING.match(self.text, self.ends[end - 1])
        return self.said(start, end).strip(" ,;:-") + (closing[0] if closing else "")


def statements(text: str, tagged: Tagged) -> Iterator[Statement]:
    if not len(tagged.words):
        return
    words = _Words.of(text, tagged)
    for sentence in _sentences(words):
        before: tuple[int, str | None] | None = None
        for start, end in _clauses(words, *sentence):
            clause = quote = words.quoted(start, end)
            is_verdict = words.verdict[start:end]
            runs = _runs(words.is_target, start, end)
            targets = [run for run in runs if any(map(str.isalnum, words.said(*run)))]
            is_fragment = is_verdict.max() < 0.3 or (not targets and end - start <= _FRAGMENT_WORDS)
            if before and is_fragment and len(words.said(before[0], end)) <= _LONGEST_QUOTE:
                quote = words.quoted(before[0], end)
            request = float(words.request[start:end].mean())
            overall = normalised((is_verdict + 0.02) @ words.polarity[start:end])
            # Narration was taught no polarity, so any doubt that this is an opinion is neutral.
            doubt = min(words.place[start:end, tags.OUTSIDE].mean(), 1 - is_verdict.max())
            overall += doubt * (_NEUTRAL - overall)
            # In "dirty rooms, halls and stairs", the halls share a verdict.
            stated = (
                1.0
                if before and targets and end - start <= _FRAGMENT_WORDS
                else float(is_verdict.max())
            )
            place, name = int(words.starts[start]), None
            for first, last in targets:
                name = words.said(max(first, last - _LONGEST_TARGET), last)
                polarity = words.polarity[first:last].mean(axis=0)
                yield Statement(place, clause, quote, name, None, request, stated, polarity)
            if not targets:
                subject = before[1] if before else None
                yield Statement(place, clause, quote, None, subject, request, stated, overall)
            before = start, name
        if before is None:
            clause = words.quoted(*sentence)
            yield Statement(
                int(words.starts[sentence[0]]), clause, clause, None, None, 0, 0, _NEUTRAL
            )


def _sentences(words: _Words) -> Iterator[tuple[int, int]]:
    """A full stop ends one unless the network reads on, as it does after "Dr."."""
    after = np.searchsorted(words.starts, [stop.end() for stop in _STOP.finditer(words.text)])
    after = after[after < len(words.starts)]
    edges = {0, len(words.starts), *after[words.place[after, tags.INSIDE] < 0.8].tolist()}
    return pairwise(sorted(edges))


def _clauses(words: _Words, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Between two cuts, the stretch that is likeliest to be an opinion, if any is."""
    for left, right in pairwise(_cuts(words, start, end)):
        is_target = words.is_target[left:right]
        has_role = is_target | (words.verdict[left:right] > _VERDICT)
        evidence = 0.55 - words.place[left:right, tags.OUTSIDE] + is_target
        totals = np.append(0, evidence.cumsum())
        last = int((totals - np.minimum.accumulate(totals)).argmax())
        first = int(totals[: last + 1].argmin())
        if has_role[first:last].any() or totals[last] - totals[first] > 1:
            # A quote never starts or stops in the middle of a phrase.
            joints = left + np.flatnonzero(words.is_joint[left:right])
            opening = max(joints[joints < left + first] + 1, default=left)
            closing = min(joints[joints >= left + last], default=right)
            while closing > opening and words.is_joint[closing - 1]:
                closing -= 1
            if closing > opening:
                yield int(opening), int(closing)


def _cuts(words: _Words, start: int, end: int) -> list[int]:
    """Where the network starts an opinion, and between words of opposite sentiment."""
    first = words.place[:, tags.FIRST]
    inner = np.arange(start + 1, end)
    inner = inner[words.is_joint[inner - 1] & ~words.is_joint[inner] | (first[inner] > _SURELY)]
    edges = {start, end, *inner[first[inner] > _FIRST].tolist()}
    is_verdict = (words.verdict[start:end] > _VERDICT) & ~words.is_joint[start:end]
    verdict_words = [(word, word + 1) for word in (start + np.flatnonzero(is_verdict)).tolist()]
    # Between two verdicts there must be a place to cut. Between two targets, any will do.
    for runs, places in (
        (_runs(words.is_target, start, end), np.arange(start, end)),
        (verdict_words, inner),
    ):
        for one, other in pairwise(runs):
            verdicts = {int(words.polarity[a:b].mean(axis=0).argmax()) for a, b in (one, other)}
            between = places[(places >= one[1]) & (places <= other[0])].tolist()
            if verdicts == {NEGATIVE, POSITIVE} and between and edges.isdisjoint(between):
                edges.add(max(between, key=lambda word: first[word]))
    return sorted(edges)


def _runs(is_in: Bools, start: int, end: int) -> Iterator[tuple[int, int]]:
    turns = start + np.flatnonzero(np.diff(is_in[start:end], prepend=False, append=False))
    return zip(turns[::2].tolist(), turns[1::2].tolist(), strict=True)
