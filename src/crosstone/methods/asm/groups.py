"""Aspect groups, and the unlabelled reviews that each group's network learns from."""

from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.tokens import Reader, Tokens, read


@dataclass(frozen=True)
class Selection:
    """Row g of `members` lists group g's reviews, as rows of `tokens` and `domains`."""

    tokens: Tokens
    domains: Ints
    members: Ints


def group_topics(target_alpha: Floats, groups: int) -> Ints:
    """The group of each shared topic. Group 0 has the topics that the target uses most."""
    ranks = np.argsort(np.argsort(-target_alpha.mean(axis=0), kind="stable"))
    return ranks * min(groups, len(ranks)) // len(ranks)


def select(corpus: Corpus, scores: Floats, top: int, reader: Reader) -> Selection:
    """For each column of `scores`, the `top` reviews of every domain."""
    best = [
        rows[np.argsort(-scores[rows], axis=0, kind="stable")[:top]]
        for rows in map(corpus.rows_of, corpus.names)
    ]
    chosen, members = np.unique(np.concatenate(best).T, return_inverse=True)
    tokens = read(reader, [corpus.texts[row] for row in chosen])
    return Selection(tokens, corpus.domains[chosen], members)
