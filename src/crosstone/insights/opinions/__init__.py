"""From reviews to the clauses that state an opinion, each with its target and its sentiment."""

from crosstone.insights.opinions.reader import OpinionReader, with_languages

__all__ = ["OpinionReader", "with_languages"]
