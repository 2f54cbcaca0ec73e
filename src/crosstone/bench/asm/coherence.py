"""How readable the topics are, beside those of scikit-learn's LDA."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

from crosstone.arrays import Ints
from crosstone.bench.asm.protocol import DOMAINS, Data, Fold
from crosstone.bench.harness import Bench, Table
from crosstone.methods.asm import ASM
from crosstone.methods.asm.topics import TopicModel
from crosstone.methods.asm.words import Counts

_TOP = 10
_LDA_REVIEWS, _LDA_PASSES = 10_000, 3


def topic_tables(bench: Bench, data: Data, presets: Sequence[str]) -> list[Table]:
    fold = Fold(data, DOMAINS[0], label_count=10, run=0)
    facts = [
        bench.cell(f"asm topics {preset} {data.reviews}", partial(_facts, fold, preset))
        for preset in presets
    ]
    rows = [row for own in facts for row in own["quality"]]
    note = f"Over each topic's top {_TOP} words, by co-occurrence in a review, in the first run."
    if not bench.preset:
        rows += bench.cell(f"asm topics LDA {data.reviews}", partial(_lda, fold))
        note += (
            f" LDA has the same vocabulary, and makes {_LDA_PASSES} online passes over up to "
            f"{_LDA_REVIEWS:,} reviews."
        )
    columns = ["Model", "Epochs alone", "Topics", "NPMI", "Different words, %"]
    return [
        Table("Topic coherence", columns, rows, note),
        Table(f"Topics of the preset {presets[0]}", ["Domain", "Words"], facts[0]["words"]),
    ]


def _topics(fold: Fold, preset: str) -> TopicModel:
    estimator = ASM(preset=preset, corpus=fold.corpus).fit(*fold.sources(), fold.tests)
    return cast(TopicModel, estimator.model_.topics)


def _facts(fold: Fold, preset: str) -> dict[str, Any]:
    model = _topics(fold, preset)
    counts = fold.corpus.counts(model.words)
    shared, specific = np.split(np.argsort(-model.decoder)[:, :_TOP], [model.shared_count])
    return {
        "quality": [
            [f"ASM, preset {preset}, {name}", model.epochs, *_quality(tops, counts)]
            for name, tops in (("shared", shared), ("domain-specific", specific))
            if len(tops)
        ],
        "words": [[topic.domain or "shared", " ".join(topic.words)] for topic in model.topics(8)],
    }


def _lda(fold: Fold) -> list[list[object]]:
    model = _topics(fold, "separate")
    counts = fold.corpus.counts(model.words)
    sample = np.random.default_rng(0).permutation(counts.shape[0])[:_LDA_REVIEWS]
    lda = LatentDirichletAllocation(
        len(model.owners), learning_method="online", max_iter=_LDA_PASSES, random_state=0
    ).fit(counts[sample])
    tops = np.argsort(-lda.components_)[:, :_TOP]
    # LDA leaves topics unused when it has too many, and their words are noise.
    most_used = np.argsort(-lda.components_.sum(axis=1))[: model.shared_count]
    return [
        ["LDA, all topics", None, *_quality(tops, counts)],
        ["LDA, its most used", None, *_quality(tops[most_used], counts)],
    ]


def _quality(tops: Ints, counts: Counts) -> tuple[int, str, float]:
    """The number of topics, the mean NPMI of their pairs of words, and the share that differ."""
    present = counts.sign().tocsc()
    coherences = []
    for words in tops:
        joint = (present[:, words].T @ present[:, words]).toarray() / counts.shape[0] + 1e-12
        npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        coherences.append(npmi[np.triu_indices(len(words), 1)].mean())
    return len(tops), f"{np.mean(coherences):.3f}", 100 * len(np.unique(tops)) / tops.size
