"""Fitting the table of `encoders.static`, by ridge regression onto the encoder's own vectors."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.encoders.static import token_counts, write_table
from crosstone.encoders.topics import ENGLISH, topic_encoder
from crosstone.insights.themes.words import Bags
from crosstone.reviews.clauses import split_clauses
from crosstone.training.examples import Example
from crosstone.training.topics.remarks import Remark

_LONGEST, _ENOUGH_USES = 200, 4
# A token that is used this often starts with half the weight of a rare one.
_HALVING_USES = 300
# Tokens with so many uses have good vectors, and are like the rare ones.
_TELLING_USES = range(10, 500)
_PENALTY, _PRIOR_PENALTY, _STEPS = 0.6, 0.3, 8
# The cosine that the student reaches, and the least length that a sum is taken to have.
_COSINE, _SHORTEST = 0.85, 0.7


def write_tokens(examples: Iterable[Example], corpus: Iterable[Remark], path: Path) -> None:
    """Most tokens are rare, and stay near a linear map of the encoder's vector for them alone."""
    clauses = _clauses([(e.text, e.source) for e in examples] + [(r.text, "") for r in corpus])
    bags, targets = Bags(clauses), topic_encoder(ENGLISH).encode(clauses.to_list())
    tokens = token_counts(bags.words, bags.counts)
    uses = np.bincount(tokens.indices, minlength=tokens.shape[1])
    alone = _alone(len(uses))
    weights = (1 / (1 + uses / _HALVING_USES))[:, None].astype(np.float32)
    prior: Floats = weights * unit_length(alone - alone.mean(axis=0))
    table = prior
    features = weights * np.pad(alone, [(0, 0), (0, 1)], constant_values=1)
    for _ in range(2):
        table = _fitted(tokens, targets, table, prior)
        prior = _predicted(features, table, uses)
    write_table(_fitted(tokens, targets, table, prior), path)


def _clauses(texts: list[tuple[str, str]]) -> pl.Series:
    """From texts and their sources. The long reviews give only clauses with a rare token."""
    table = pl.DataFrame(texts, ["text", "source"], orient="row")
    clauses, clause = split_clauses(table["text"]), pl.col("clause")
    clauses = (
        clauses.with_columns(is_spare=table["source"].gather(clauses["record"] - 1) == "fdu16")
        .unique("clause", keep="first", maintain_order=True)
        .filter(clause.str.len_chars() <= _LONGEST)
        .sort("is_spare", clause.hash())
    )
    network = topic_encoder(ENGLISH).network
    uses, is_kept = np.zeros(network.tokenizer.get_vocab_size()), np.zeros(len(clauses), bool)
    spelled = network.token_ids(clauses["clause"].to_list())
    for row, (ids, is_spare) in enumerate(zip(spelled, clauses["is_spare"], strict=True)):
        is_kept[row] = not is_spare or (uses[ids] < _ENOUGH_USES).any()
        uses[ids] += is_kept[row]
    return clauses["clause"].filter(is_kept)


def _alone(size: int) -> Floats:
    network = topic_encoder(ENGLISH).network
    opening, closing = network.frame()
    framed = [[*opening, token, *closing] for token in range(size)]
    vectors = network.map(lambda batch: network.hidden_states(batch).mean(1), framed, "Encoding")
    return unit_length(np.stack(vectors))


def _predicted(features: Floats, table: Floats, uses: Ints) -> Floats:
    """Each token's vector from its features: one map for words, and one for their later pieces."""
    spell = topic_encoder(ENGLISH).network.tokenizer.id_to_token
    is_piece = np.array([str(spell(token)).startswith("##") for token in range(len(uses))])
    predicted = np.empty_like(table)
    for rows in (is_piece, ~is_piece):
        known = rows & np.isin(uses, _TELLING_USES)
        gram = features[known].T @ features[known] + _PRIOR_PENALTY * np.eye(features.shape[1])
        predicted[rows] = features[rows] @ np.linalg.solve(gram, features[known].T @ table[known])
    return predicted


def _fitted(tokens: csr_array, targets: Floats, table: Floats, prior: Floats) -> Floats:
    """Only a sum's direction counts, so each is scaled by its length under the `table` so far."""
    lengths = np.linalg.norm(tokens @ table, axis=1, keepdims=True).clip(_SHORTEST)
    design = csr_array(tokens / lengths, dtype=np.float32)
    transposed = csr_array(design.T)
    # Conjugate gradients for all the columns at once, which SciPy's solvers take one at a time.
    diagonal = ((design * design).sum(axis=0) + _PENALTY)[:, None]
    residual = transposed @ (targets / _COSINE - design @ prior)
    fitted, direction = prior.copy(), residual / diagonal
    size = np.vdot(residual, direction)
    for _ in range(_STEPS):
        pull = transposed @ (design @ direction) + _PENALTY * direction
        step = size / np.vdot(direction, pull)
        fitted += step * direction
        residual -= step * pull
        before, size = size, np.vdot(residual, residual / diagonal)
        direction = residual / diagonal + size / before * direction
    return fitted
