"""In a large file, which clauses the encoder reads, and how the estimates of the rest are set."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from crosstone.arrays import Floats
from crosstone.insights.aspects.keywords import Mentions
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.opinions import PRAISE
from crosstone.insights.themes import Clauses, Themes

#: The least doubts with which the encoder reads every clause that may have a theme, and none.
ALL_LISTED, NONE_READ = 0.0, 1.0

# The usual error of an estimated vector's score for an aspect.
_SCORE_ERROR = 1.3
# Beside the theme of a complaint or a request: a wrong aspect, and anything wrong in praise.
_AN_ASPECT, _OF_PRAISE = 0.3, 0.5
# Reading a clause costs its own characters and as much as this many more.
_OVERHEAD = 30
# A smaller share mends too little to pay for matching every clause twice.
_LEAST_SHARE = 0.01
# Imagined members with the usual offset, which steady that of a small theme or aspect.
_PRIOR_MEMBERS = 20


def calibrated(
    themes: Themes, matcher: Matcher, sample: Clauses, searched: Mentions, share: float
) -> tuple[Themes, Matcher, float]:
    """Both with offsets, and the least doubt with which the encoder reads `share` of the text.

    The encoder has read the `sample`'s listed clauses.
    """
    themes, matcher = replace(themes, offsets=None), replace(matcher, offsets=None)
    is_open = sample.are_listed & ~sample.is_foreign
    lengths = _lengths(sample) * ~sample.is_foreign
    if lengths[is_open].sum() <= share * lengths.sum():
        return themes, matcher, ALL_LISTED

    both = sample, sample.estimating(~sample.is_foreign)
    is_english = is_open[sample.rows[sample.is_listed]]
    leads = (np.subtract(*themes.fits(clauses))[is_english] for clauses in both)
    scores = (matcher.scores(clauses, searched)[is_open] for clauses in both)
    themes = replace(themes, offsets=_offsets(*leads))
    matcher = replace(matcher, offsets=_offsets(*scores))
    if share < _LEAST_SHARE:
        return themes, matcher, NONE_READ
    doubts = _doubts(themes, matcher, both[1], searched)
    order = np.argsort(-doubts, kind="stable")
    last = order[np.searchsorted(lengths[order].cumsum(), share * lengths.sum())]
    return themes, matcher, float(doubts[last])


def with_estimates(
    clauses: Clauses, searched: Mentions, themes: Themes, matcher: Matcher, least_doubt: float
) -> Clauses:
    """The clauses with estimated vectors, except for the listed ones that are doubtful enough."""
    if least_doubt == ALL_LISTED:
        return clauses.estimating(~clauses.are_listed)
    estimated = clauses.estimating(~clauses.is_foreign)
    if least_doubt == NONE_READ:
        return estimated
    return estimated.estimating(_doubts(themes, matcher, estimated, searched) < least_doubt)


def _doubts(themes: Themes, matcher: Matcher, estimated: Clauses, searched: Mentions) -> Floats:
    """The errors that the encoder may be expected to mend in each clause, for each character."""
    closest = abs(matcher.scores(estimated, searched)).min(axis=1, initial=np.inf)[estimated.rows]
    errors = themes.nearest(estimated).doubt + _AN_ASPECT * ndtr(-closest / _SCORE_ERROR)
    weights = np.where(estimated.statements["kind"] == PRAISE, _OF_PRAISE, 1) * estimated.is_listed
    doubts = np.zeros(len(estimated.table))
    np.maximum.at(doubts, estimated.rows, weights * errors)
    return np.asarray(doubts * estimated.is_estimated / _lengths(estimated))


def _lengths(clauses: Clauses) -> Floats:
    return np.asarray(clauses.table["about"].str.len_chars() + _OVERHEAD, float)


def _offsets(exact: Floats, estimated: Floats) -> Floats:
    """What to add to each column of estimates, for as many to be above zero as truly are."""
    counts = (exact > 0).sum(axis=0)
    gaps = np.sort(exact, axis=0)[::-1] - np.sort(estimated, axis=0)[::-1]
    # One rank would be noisy, so it is the mean over those around the count.
    own = np.array(
        [gap[n // 2 : n + n // 2 + 1].mean() for gap, n in zip(gaps.T, counts, strict=True)]
    )
    usual = counts @ own / max(1, counts.sum())
    return np.asarray((counts * own + _PRIOR_MEMBERS * usual) / (counts + _PRIOR_MEMBERS))
