"""Fitting the topic space: a discriminant projection of English, and a regression onto it."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import safetensors.numpy
from sklearn.linear_model import LogisticRegression, Ridge

from crosstone.arrays import Floats, unit_length
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.topics import ENCODERS, WIDTH
from crosstone.training.topics.remarks import (
    Remark,
    proper_examples,
    title_examples,
    vague_examples,
)

# Both scatters are shrunk toward the identity, so that what the corpus never mentions survives.
_WITHIN_SHRINKAGE, _BETWEEN_SHRINKAGE, _BETWEEN_POWER = 1.5, 0.5, 0.35
_HEAD_C, _RIDGE = 20.0, 0.1


def write_maps(corpus: Sequence[Remark], path: Path) -> None:
    """For each encoder, a matrix whose last row is the bias."""
    random, maps = Random(0), {}
    heads = (vague_examples, title_examples, proper_examples)
    tasks = [draw(corpus, random) for draw in heads]
    themed = [remark for remark in corpus if remark.theme]
    english = FrozenEncoder(ENCODERS["english"])
    projection = _projection(english.encode([remark.text for remark in themed]), themed)
    texts = [text for task in tasks for text in task]
    places = unit_length(english.encode(texts) @ projection)
    for side, name in ENCODERS.items():
        vectors = FrozenEncoder(name).encode(texts)
        parts = [np.vstack([projection, np.zeros(WIDTH)])]
        if side != "english":
            parts = [_with_bias(Ridge(_RIDGE).fit(vectors, places))]
        ends = np.cumsum([len(task) for task in tasks])
        for task, rows in zip(tasks, np.split(vectors, ends[:-1]), strict=True):
            head = LogisticRegression(C=_HEAD_C, class_weight="balanced", max_iter=300)
            parts.append(_with_bias(head.fit(rows, list(task.values()))))
        maps[side] = np.ascontiguousarray(np.hstack(parts), np.float16)
    path.write_bytes(safetensors.numpy.save(maps))


def _with_bias(fitted: Ridge | LogisticRegression) -> Floats:
    return np.vstack([fitted.coef_.T, fitted.intercept_])


def _projection(vectors: Floats, corpus: Sequence[Remark]) -> Floats:
    """Shrinks what varies within a theme, and stretches what tells one trade's themes apart."""
    by_theme = _group_means(vectors, [f"{remark.trade} {remark.theme}" for remark in corpus])
    by_trade = _group_means(vectors, [remark.trade for remark in corpus])
    values, axes = np.linalg.eigh(_scatter(vectors - by_theme, _WITHIN_SHRINKAGE))
    whitening = axes / np.sqrt(values)
    between = _scatter(by_theme - by_trade, _BETWEEN_SHRINKAGE)
    values, axes = np.linalg.eigh(whitening.T @ between @ whitening)
    stretched = whitening @ axes * values**_BETWEEN_POWER
    # The encoder itself leaves some directions almost empty.
    _, _, principal = np.linalg.svd(vectors @ stretched, full_matrices=False)
    projection: Floats = stretched @ principal[:WIDTH].T
    return projection / float(np.linalg.norm(vectors @ projection, axis=1).mean())


def _group_means(vectors: Floats, groups: Sequence[str]) -> Floats:
    """For each row, the mean of its group."""
    codes = np.unique(groups, return_inverse=True)[1]
    return np.stack([vectors[codes == code].mean(axis=0) for code in range(codes.max() + 1)])[codes]


def _scatter(offsets: Floats, shrinkage: float) -> Floats:
    scatter = offsets.T.astype(np.float64) @ offsets / len(offsets)
    return np.asarray(scatter + shrinkage * scatter.diagonal().mean() * np.eye(len(scatter)))
