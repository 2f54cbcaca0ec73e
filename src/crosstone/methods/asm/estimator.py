"""ASM as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral

from crosstone.encoders.hub import ENCODER
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.asm.corpus import Corpus, corpus_of
from crosstone.methods.asm.fitted import ASMModel
from crosstone.methods.asm.presets import PRESETS
from crosstone.methods.asm.readers import make_reader
from crosstone.methods.estimator import Estimator, RandomState, check_choice, seed_of
from crosstone.methods.task import Task

_CHOICES = {
    "preset": tuple(PRESETS),
    "selection": ("topics", "random"),
    "weighting": ("topics", "equal"),
}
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
    preset : {"joint", "separate", "paper"}
        "separate" trains the topic model, and then the networks. "joint" goes on to train both as
        one, so that the networks learn sentiment from the unlabelled reviews too. "paper" is
        "separate" with every setting that the paper gives, and takes minutes on much text. With
        contextual vectors or under 200 reviews, "joint" is the same as "separate".
    encoder : str or Path
        A hub model or its folder, for "auto" and "contextual" vectors.
    selection : {"topics", "random"}
        How a group picks its unlabelled reviews.
    weighting : {"topics", "equal"}
        How a review weighs the groups' networks. If selection is random too, there is no topic
        model.
    shared_topics, specific_topics : int
        The numbers of topics that all domains share, and that each has to itself. Little text
        gets fewer. With too little for any, as `model_.about` then says, selection is random and
        weighting equal.
    groups : int
        The number of groups of shared topics. Each group has a network.
    top : int, optional
        The unlabelled reviews that a group takes from each domain: by default 200, or 20 with
        contextual vectors, and fewer if there are many domains.
    topic_steps : int, optional
        The most batches that the topic model trains on by itself: by default 1,000, or with the
        paper's preset as many as early stopping allows.
    corpus : Corpus, optional
        Unlabelled text that `read_corpus` has read already, in place of `fit`'s `unlabelled`.
        Fits that share it also share its word vectors and topic models.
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
    model_: ASMModel

    def __init__(
        self,
        vectors: PathLike = "auto",
        *,
        preset: str = "joint",
        encoder: PathLike = ENCODER,
        selection: str = "topics",
        weighting: str = "topics",
        shared_topics: int = 40,
        specific_topics: int = 20,
        groups: int = 5,
        top: int | None = None,
        topic_steps: int | None = None,
        corpus: Corpus | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.vectors = vectors
        self.preset = preset
        self.encoder = encoder
        self.selection = selection
        self.weighting = weighting
        self.shared_topics = shared_topics
        self.specific_topics = specific_topics
        self.groups = groups
        self.top = top
        self.topic_steps = topic_steps
        self.corpus = corpus
        self.random_state = random_state

    def _packages(self) -> list[str]:
        return ["torch"]

    def _fit(self, task: Task) -> ASMModel:
        from crosstone.methods.asm.training import Plan, train

        self._check()
        seed = seed_of(self.random_state, drawn=True)
        corpus = corpus_of(task, self.corpus, seed)
        preset = PRESETS[self.preset]
        topics = replace(
            preset.topics,
            shared=self.shared_topics,
            specific=self.specific_topics,
            steps=self.topic_steps or preset.topics.steps,
        )
        plan = Plan(
            replace(preset, topics=topics),
            self.groups,
            self.top,
            selects=self.selection == "topics",
            weights=self.weighting == "topics",
        )
        model = train(task, corpus, make_reader(self.vectors, self.encoder, corpus), plan, seed)
        model.about |= {"method": "asm", "preset": self.preset}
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
            if not is_count and not (value is None and name in ("top", "topic_steps")):
                raise CrosstoneError(
                    f"`{name}` must be a whole number of {least} or more, not {value!r}."
                )
