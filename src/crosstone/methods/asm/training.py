"""The steps of one fit of ASM, from a corpus and a few labels to a model."""

import math
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.fitted import ASMModel
from crosstone.methods.asm.groups import group_topics, select
from crosstone.methods.asm.joint_training import LEAST_UNLABELLED, TopicHalf, train_jointly
from crosstone.methods.asm.network_training import Examples, train_networks
from crosstone.methods.asm.presets import Preset
from crosstone.methods.asm.tokens import Reader, StaticReader, read
from crosstone.methods.asm.topic_training import train_topics
from crosstone.methods.asm.topics import TooLittleTextError, group_scores
from crosstone.methods.task import Task


@dataclass(frozen=True)
class Plan:
    """`selects` and `weights` say whether topics pick a group's reviews, and weigh its network."""

    preset: Preset
    groups: int
    top: int | None
    selects: bool
    weights: bool


def train(task: Task, corpus: Corpus, reader: Reader, plan: Plan, seed: int) -> ASMModel:
    generator = np.random.default_rng(seed)
    preset, about = plan.preset, {}
    target = corpus.rows_among(task.target) if task.target else np.arange(len(corpus.texts))
    trained = groups = None
    if plan.selects or plan.weights:
        try:
            trained = corpus.cached(preset.topics, lambda: train_topics(corpus, preset.topics))
        except TooLittleTextError as error:
            about["note"] = f"The networks count alike and read random reviews. {error}"

    scores: Floats = generator.random((len(corpus.texts), plan.groups))
    if trained:
        groups = group_topics(trained.alpha[target, : trained.model.shared_count], plan.groups)
        by_topic = group_scores(trained.alpha, groups)
        scores = by_topic if plan.selects else scores[:, : by_topic.shape[1]]
    affordable = max(1, reader.most_reviews // (scores.shape[1] * len(corpus.names)))
    selection = select(corpus, scores, plan.top or min(reader.top, affordable), reader)
    rows = _some_of_each(task.labels, reader.most_reviews, generator)
    texts, classes = [task.texts[row] for row in rows], len(task.classes)
    examples = Examples(texts, read(reader, texts), task.labels[rows], classes, selection)
    networks = train_networks(examples, preset.networks, seed)
    topics = trained.model if trained else None

    is_joint = False
    if preset.joint and isinstance(reader, StaticReader) and len(corpus.texts) >= LEAST_UNLABELLED:
        is_joint, half = True, None
        if trained and groups is not None:
            half = TopicHalf(trained, groups, corpus.domains, classes)
        networks = train_jointly(corpus, target, reader, examples, networks, half, seed)
        topics = half.fitted() if half else None

    model = ASMModel(task.classes, reader, networks, topics, groups if plan.weights else None)
    model.about = about | {
        "unlabelled": len(corpus.texts),
        "labelled": len(rows),
        "shared_topics": topics.shared_count if topics else 0,
        "groups": scores.shape[1],
        "selection": "topics" if topics and plan.selects else "random",
        "weighting": "topics" if topics and plan.weights else "equal",
        "joint": is_joint,
    }
    return model


def _some_of_each(labels: Ints, most: int, generator: np.random.Generator) -> Ints:
    """About `most` rows at most, in the classes' proportions and with none left out."""
    share = min(1, most / len(labels))
    classes = (np.flatnonzero(labels == label) for label in np.unique(labels))
    samples = [generator.permutation(rows)[: math.ceil(share * len(rows))] for rows in classes]
    return np.sort(np.concatenate(samples))
