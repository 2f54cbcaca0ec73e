"""ASM as a scikit-learn estimator."""

import math
from numbers import Integral

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.encoders.hub import ENCODER
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.asm.corpus import corpus_of
from crosstone.methods.asm.fitted import ASMModel
from crosstone.methods.asm.groups import group_topics, select, shared_alpha
from crosstone.methods.asm.readers import make_reader
from crosstone.methods.asm.tokens import read
from crosstone.methods.asm.topics import STEPS, TooLittleTextError, group_scores
from crosstone.methods.estimator import Estimator, RandomState, check_choice, seed_of
from crosstone.methods.task import Task

_CHOICES = {"selection": ("topics", "random"), "weighting": ("topics", "equal")}
_LEAST = {"shared_topics": 1, "specific_topics": 0, "groups": 1, "top": 1, "topic_steps": 1}


class ASM(Estimator):
    """Adapt to an unlabelled target from a handful of labels in each of several sources.

    Fitting needs the `train` extra. A saved model scores without it.

    Parameters
    ----------
    vectors : str or Path
        "auto" is the word table of `encoder`, joined by vectors trained on the reviews when
        there are enough of them. "trained" is the latter alone, and "contextual" the token
        vectors of the frozen `encoder`. Otherwise a word2vec, GloVe or fastText file, or a hub
        model or folder whose word table to use.
    encoder : str or Path
        A hub model or its folder, for "auto" and "contextual" vectors.
    selection : {"topics", "random"}
        How a group picks its unlabelled reviews.
    weighting : {"topics", "equal"}
        How a review weighs the groups' networks.
    shared_topics, specific_topics : int
        The numbers of topics that all domains share, and that each has to itself. Little text
        gets fewer. With too little for any, as `model_.about` then says, selection is random and
        weighting equal.
    groups : int
        The number of groups of shared topics. Each group has a network.
    top : int, optional
        The unlabelled reviews that a group takes from each domain: by default 200, or 20 with
        contextual vectors, and fewer if there are many domains.
    topic_steps : int
        The most batches that the topic model trains on.
    random_state : int, numpy.random.Generator or None
        A seed, a generator, or None for another result each time.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : ASMModel
        The fitted model, with `attention` and `topics`.
    """

    learns_from = ("unlabelled",)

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
        random_state: RandomState = 0,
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

    def _packages(self) -> list[str]:
        return ["torch"]

    def _fit(self, task: Task) -> ASMModel:
        from crosstone.methods.asm.network_training import train_networks
        from crosstone.methods.asm.topic_training import train_topics

        self._check()
        seed = seed_of(self.random_state, drawn=True)
        generator = np.random.default_rng(seed)
        corpus, target = corpus_of(task, seed)
        reader = make_reader(self.vectors, self.encoder, corpus, seed)
        about: dict[str, object] = {"method": "asm", "unlabelled": len(corpus.texts)}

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
            check_choice(name, getattr(self, name), choices)
        if self.vectors not in ("auto", "contextual") and self.encoder != ENCODER:
            raise CrosstoneError(
                '`encoder` is used only where `vectors` is "auto" or "contextual": leave it out.'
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
