"""One run of ASM, its ablations, BO and MoE. The folds budget all that needs no labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from crosstone.arrays import Floats
from crosstone.bench.asm.coherence import topic_facts
from crosstone.bench.asm.protocol import ENDS, Accuracies, Budget, Data, key
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.methods.asm import ASM
from crosstone.methods.asm.baselines.bo import fit_bo
from crosstone.methods.asm.baselines.fitted import Terms
from crosstone.methods.asm.baselines.moe_training import fit_moe
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.fitted import mixed
from crosstone.methods.asm.groups import group_topics, select, shared_alpha
from crosstone.methods.asm.network_training import train_networks
from crosstone.methods.asm.readers import make_reader
from crosstone.methods.asm.tokens import ContextualReader, Reader, StaticReader, read
from crosstone.methods.asm.topic_training import train_topics
from crosstone.methods.asm.topics import group_scores
from crosstone.methods.asm.words import count_words, documents

FULL, PLAIN_MEAN, RANDOM_DATA = "ASM", "ASM, plain mean", "ASM, random data, plain mean"
CONTEXTUAL = "ASM, contextual vectors"
ONE_TABLE = ("ASM, the encoder's word table alone", "ASM, trained vectors alone")
_DEFAULTS = ASM()


class CachingEncoder(FrozenEncoder):
    """Token vectors are too large for the benchmarks' file, so they stay in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, tuple[list[str], Floats]] = {}

    def encode_tokens(self, texts: Sequence[str]) -> list[tuple[list[str], Floats]]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known |= zip(new, super().encode_tokens(new), strict=True)
        return [self._known[text] for text in texts]


class _Run:
    def __init__(self, data: Data, run: int) -> None:
        self.data, self.run = data, run
        self.corpus = Corpus(data.unlabelled, run)
        sizes = _DEFAULTS.shared_topics, _DEFAULTS.specific_topics, _DEFAULTS.topic_steps
        self.topics = train_topics(self.corpus, *sizes, run)
        self.alpha = shared_alpha(self.topics, self.corpus)
        self.accuracies: Accuracies = defaultdict(dict)

    def score(self, method: str, target: str, label_count: int, probabilities: Floats) -> None:
        accuracy = self.data.accuracy(target, probabilities)
        self.accuracies[method][key(target, label_count)] = accuracy

    def ensembles(
        self, reader: Reader, label_counts: Sequence[int], at_random: bool = False
    ) -> Iterator[tuple[str, int, Floats, Floats]]:
        """For each fold, the probabilities under ASM's weights and under equal ones."""
        for target, texts in self.data.tests.items():
            groups = group_topics(self.alpha[self.corpus.rows_of(target)], _DEFAULTS.groups)
            scores = group_scores(self.alpha, groups)
            if at_random:
                scores = np.random.default_rng(self.run).random(scores.shape)
            selection = select(self.corpus, scores, reader.top, reader)
            tests = read(reader, texts)
            counts = count_words(documents(texts), self.topics.words)
            weights = group_scores(self.topics.alpha(counts), groups)
            for count in label_counts:
                task = self.data.sources(target, count, self.run)
                labelled = read(reader, task.texts)
                networks = train_networks(labelled, task.labels, 2, selection, self.run)
                by_group = networks.probabilities(tests)
                yield target, count, mixed(by_group, weights), by_group.mean(axis=1)


def static_run(data: Data, budget: Budget, run: int) -> dict[str, Any]:
    """The first run also tries each kind of vector alone, and describes its topics."""
    one = _Run(data, run)
    reader = make_reader(_DEFAULTS.vectors, _DEFAULTS.encoder, one.corpus, run)
    for target, count, weighted, equal in one.ensembles(reader, budget.label_counts):
        one.score(FULL, target, count, weighted)
        one.score(PLAIN_MEAN, target, count, equal)
    for target, count, _, equal in one.ensembles(reader, budget.label_counts, at_random=True):
        one.score(RANDOM_DATA, target, count, equal)

    terms = Terms.of(one.corpus)
    tests = {target: terms.count(texts) for target, texts in data.tests.items()}
    for target, count in budget.folds():
        task, counts = data.sources(target, count, run), tests[target]
        one.score("BO", target, count, fit_bo(task, terms, counts, run).from_counts(counts))
        one.score("MoE", target, count, fit_moe(task, terms, run).from_counts(counts))
    if run:
        return {"accuracies": one.accuracies}

    assert isinstance(reader, StaticReader)
    for method, table in zip(ONE_TABLE, reader.tables, strict=False):
        for target, count, weighted, _ in one.ensembles(StaticReader([table]), ENDS):
            one.score(method, target, count, weighted)
    return {"accuracies": one.accuracies, "topics": topic_facts(one.topics, one.corpus)}


def contextual_run(data: Data, budget: Budget, run: int, encoder: FrozenEncoder) -> Accuracies:
    one = _Run(data, run)
    for target, count, weighted, _ in one.ensembles(ContextualReader(encoder), budget.label_counts):
        one.score(CONTEXTUAL, target, count, weighted)
    return one.accuracies
