"""Where the sentences of tagged words start and end, and the clauses that state an opinion."""

import re

import numpy as np

from crosstone.arrays import Bools, Ints
from crosstone.encoders import tags
from crosstone.insights.opinions.words import Words
from crosstone.model.scorers import NEGATIVE, POSITIVE
from crosstone.spans import Spans

# The probabilities from which a word starts an opinion, and carries a verdict.
_FIRST, _VERDICT = 0.4, 0.5
# Away from a comma or a linking word, it takes this much to start one.
_SURELY = 0.65
# A line break, or a closing mark. `re` is much quicker when a pattern opens with a single set.
_STOP = re.compile(r"[\n.!?](?:(?<=\n)|(?=[\"')]*(?:\s|$|[A-Z])))")


def find_sentences(words: Words) -> Spans:
    """A full stop ends one unless the network reads on, as it does after "Dr."."""
    stops = np.array([stop.end() for stop in _STOP.finditer(words.text)], np.intp)
    after = words.first_from(stops)
    after = after[after < len(words)]
    is_edge = np.zeros(len(words) + 1, bool)
    is_edge[after[words.place[after, tags.INSIDE] < 0.8]] = True
    is_edge[words.first_from(words.lines.starts)] = is_edge[-1] = True
    return Spans.between(np.flatnonzero(is_edge))


def find_clauses(words: Words, sentences: Spans) -> Spans:
    """Between two cuts, the stretch that is likeliest to be an opinion, if any is."""
    pieces = _cut(words, sentences)
    evidence = 0.55 - words.place[:, tags.OUTSIDE] + words.is_target
    stretches, totals = pieces.best_stretches(evidence)
    has_role = stretches.any(words.is_target | (words.verdict > _VERDICT))
    is_opinion = totals > np.where(has_role, 0, 1)
    return _whole_phrases(words, stretches[is_opinion], pieces[is_opinion])


def _whole_phrases(words: Words, stretches: Spans, pieces: Spans) -> Spans:
    """A quote never starts or stops in the middle of a phrase, or ends in a joint."""
    starts = np.maximum(_last_before(stretches.starts, words.is_joint) + 1, pieces.starts)
    ends = np.minimum(_first_from(stretches.ends, words.is_joint), pieces.ends)
    ends = _last_before(ends, ~words.is_joint) + 1
    return Spans(starts, ends)[ends > starts]


def _last_before(positions: Ints, is_true: Bools) -> Ints:
    found = np.flatnonzero(is_true)
    return np.append(-1, found)[np.searchsorted(found, positions)]


def _first_from(positions: Ints, is_true: Bools) -> Ints:
    found = np.flatnonzero(is_true)
    return np.append(found, len(is_true))[np.searchsorted(found, positions)]


def _cut(words: Words, sentences: Spans) -> Spans:
    """Where the network starts an opinion, and between words of opposite sentiment."""
    first = words.place[:, tags.FIRST]
    may_start = first > _SURELY
    may_start[1:] |= words.is_joint[:-1] & ~words.is_joint[1:]
    is_cut = may_start & (first > _FIRST)
    is_cut[sentences.starts] = True
    verdicts = np.flatnonzero((words.verdict > _VERDICT) & ~words.is_joint)
    # Between two verdicts there must be a place to cut. Between two targets, any will do.
    for runs, is_place in (
        (sentences.runs(words.is_target), np.ones(len(words), bool)),
        (Spans(verdicts, verdicts + 1), may_start),
    ):
        gaps = _between_opposites(words, runs, sentences)
        gaps = gaps[gaps.any(is_place) & ~gaps.any(is_place & is_cut)]
        is_cut[gaps.argmax(np.where(is_place, first, -1))] = True
    return Spans.between(np.flatnonzero(np.append(is_cut, True)))


def _between_opposites(words: Words, runs: Spans, sentences: Spans) -> Spans:
    """The words at which a cut would part a sentence's neighbouring runs of opposite sentiment."""
    leaning = runs.mean(words.polarity).argmax(axis=1)
    signs = (leaning == POSITIVE).astype(int) - (leaning == NEGATIVE)
    is_opposed = (signs[:-1] * signs[1:] < 0) & (np.diff(sentences.holding(runs.starts)) == 0)
    return Spans(runs.ends[:-1], runs.starts[1:] + 1)[is_opposed]
