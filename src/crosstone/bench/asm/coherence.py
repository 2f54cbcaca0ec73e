"""How readable the topics are, beside those of scikit-learn's LDA."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

from crosstone.arrays import Ints
from crosstone.bench.harness import Table
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.topics import TopicModel
from crosstone.methods.asm.words import Counts, count_words

_TOP = 10
_LDA_REVIEWS, _LDA_PASSES = 10_000, 3


def topic_facts(model: TopicModel, corpus: Corpus) -> dict[str, Any]:
    counts = count_words(corpus.reviews, model.words)
    sample = np.random.default_rng(0).permutation(len(corpus.reviews))[:_LDA_REVIEWS]
    lda = LatentDirichletAllocation(
        len(model.owners), learning_method="online", max_iter=_LDA_PASSES, random_state=0
    ).fit(counts[sample])
    ours, theirs = (np.argsort(-weights)[:, :_TOP] for weights in (model.decoder, lda.components_))
    # LDA leaves topics unused when it has too many, and their words are noise.
    most_used = np.argsort(-lda.components_.sum(axis=1))[: model.shared_count]
    tops = {
        "ASM, all topics": ours,
        "ASM, shared": ours[: model.shared_count],
        "ASM, domain-specific": ours[model.shared_count :],
        "LDA, all topics": theirs,
        "LDA, its most used": theirs[most_used],
    }
    return {
        "quality": [[name, len(top), *_quality(top, counts)] for name, top in tops.items()],
        "words": [[topic.domain or "shared", " ".join(topic.words)] for topic in model.topics(8)],
    }


def _quality(tops: Ints, counts: Counts) -> tuple[float, float]:
    """The mean NPMI of each topic's pairs of words, and the share of words that are different."""
    present = counts.sign().tocsc()
    coherences = []
    for words in tops:
        joint = (present[:, words].T @ present[:, words]).toarray() / counts.shape[0] + 1e-12
        npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        coherences.append(npmi[np.triu_indices(len(words), 1)].mean())
    return float(np.mean(coherences)), 100 * len(np.unique(tops)) / tops.size


def topic_tables(facts: dict[str, Sequence[Any]]) -> list[Table]:
    rows = [
        [name, count, f"{npmi:.3f}", diverse] for name, count, npmi, diverse in facts["quality"]
    ]
    note = (
        f"Over each topic's top {_TOP} words, by co-occurrence in a review. LDA has the same "
        f"vocabulary, and makes {_LDA_PASSES} online passes over up to {_LDA_REVIEWS:,} reviews."
    )
    return [
        Table("Topic coherence", ["Model", "Topics", "NPMI", "Different words, %"], rows, note),
        Table("Topics of the first run", ["Domain", "Words"], facts["words"]),
    ]
