"""From reviews to the clauses that state an opinion, each with its target and its sentiment."""

from crosstone.insights.opinions.kinds import COMPLAINT, MENTION, PRAISE, REQUEST
from crosstone.insights.opinions.passages import passages, with_languages
from crosstone.insights.opinions.reader import OpinionReader

__all__ = [
    "COMPLAINT",
    "MENTION",
    "PRAISE",
    "REQUEST",
    "OpinionReader",
    "passages",
    "with_languages",
]
