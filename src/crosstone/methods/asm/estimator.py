"""ASM as a scikit-learn estimator."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.encoders.hub import ENCODER
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.asm.corpus import corpus_of
from crosstone.methods.asm.fitted import ASMModel
from crosstone.methods.asm.groups import group_topics, select, shared_alpha
from crosstone.methods.asm.network_training import train_networks
from crosstone.methods.asm.readers import make_reader
from crosstone.methods.asm.tokens import read
from crosstone.methods.asm.topic_training import STEPS, TooLittleTextError, train_topics
from crosstone.methods.asm.topics import group_scores
from crosstone.methods.estimator import Estimator, seed_of
from crosstone.methods.task import Task

_CHOICES = {"selection": ("topics", "random"), "weighting": ("topics", "equal")}
_LEAST = {"shared_topics": 1, "specific_topics": 0, "groups": 1, "top": 1, "topic_steps": 1}


class ASM(Estimator):
    """Adapt to an unlabelled target from a handful of labels in each of several sources.

    Parameters
    ----------
    vectors
        "auto" is the word table of `encoder`, joined by vectors trained on the reviews when
        there are enough of them. "trained" is the latter alone, and "contextual" the token
        vectors of the frozen `encoder`. Otherwise a word2vec, GloVe or fastText file, or a hub
        model or folder whose word table to use.
    encoder
        A hub model or its folder.
    selection
        How a group picks its unlabelled reviews: by "topics", or at "random".
    weighting
        How a review weighs the groups' networks: by its "topics", or all "equal".
    shared_topics, specific_topics, groups
        Little text gets fewer. With too little for any topics, as `model_.about` then says,
        selection is random and weighting equal.
    top
        The unlabelled reviews that a group takes from each domain: by default 200, or 20 with
        contextual vectors, and fewer if there are many domains.
    topic_steps
        The most batches that the topic model trains on.
    random_state
        A seed, a NumPy generator, or None for another result each time.
    """

    def __init__(
        self,
        vectors: PathLike = "auto",
        *,
        encoder: PathLike = ENCODER,
        selection: str = "topics",
        weighting: str = "topics",
        shared_topics: int = 40,
        specific_topics: int = 20,
        groups: int = 5,
        top: int | None = None,
        topic_steps: int = STEPS,
        random_state: Any = 0,
    ) -> None:
        self.vectors = vectors
        self.encoder = encoder
        self.selection = selection
        self.weighting = weighting
        self.shared_topics = shared_topics
        self.specific_topics = specific_topics
        self.groups = groups
        self.top = top
        self.topic_steps = topic_steps
        self.random_state = random_state

    def _fit(self, task: Task) -> ASMModel:
        self._check()
        seed = seed_of(self.random_state, drawn=True)
        generator = np.random.default_rng(seed)
        corpus, target = corpus_of(task, seed)
        reader = make_reader(self.vectors, self.encoder, corpus, seed)
        about: dict[str, Any] = {"method": "asm", "unlabelled": len(corpus.texts)}

        topics = groups = None
        if "topics" in (self.selection, self.weighting):
            sizes = self.shared_topics, self.specific_topics, self.topic_steps
            try:
                topics = train_topics(corpus, *sizes, seed)
            except TooLittleTextError as error:
                about["note"] = f"The networks count alike and read random reviews. {error}"
        scores: Floats = generator.random((len(corpus.texts), self.groups))
        if topics:
            alpha = shared_alpha(topics, corpus)
            groups = group_topics(alpha[corpus.rows_of(target)], self.groups)
            by_topic = group_scores(alpha, groups)
            scores = by_topic if self.selection == "topics" else scores[:, : by_topic.shape[1]]
        affordable = max(1, reader.most_reviews // (scores.shape[1] * len(corpus.names)))
        selection = select(corpus, scores, self.top or min(reader.top, affordable), reader)

        rows = _some_of_each(task.labels, reader.most_reviews, generator)
        labelled = read(reader, [task.texts[row] for row in rows])
        networks = train_networks(labelled, task.labels[rows], len(task.classes), selection, seed)
        weighted = groups if self.weighting == "topics" else None
        model = ASMModel(task.classes, reader, networks, topics, weighted)
        model.about = about | {
            "labelled": len(rows),
            "shared_topics": topics.shared_count if topics else 0,
            "groups": scores.shape[1],
            "selection": self.selection if topics else "random",
            "weighting": self.weighting if topics else "equal",
        }
        return model

    def _check(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise CrosstoneError(
                    f"There is no {name} {value!r}. Choose {' or '.join(choices)}."
                )
        for name, least in _LEAST.items():
            value = getattr(self, name)
            is_count = isinstance(value, Integral) and int(value) >= least
            if not is_count and (name, value) != ("top", None):
                raise CrosstoneError(
                    f"`{name}` must be a whole number of {least} or more, not {value!r}."
                )


def _some_of_each(labels: Ints, most: int, generator: np.random.Generator) -> Ints:
    """About `most` rows at most, in the classes' proportions and with none left out."""
    share = min(1, most / len(labels))
    classes = (np.flatnonzero(labels == label) for label in np.unique(labels))
    samples = [generator.permutation(rows)[: math.ceil(share * len(rows))] for rows in classes]
    return np.sort(np.concatenate(samples))
