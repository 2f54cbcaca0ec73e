"""SymAsym and its baselines as a scikit-learn estimator."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

import numpy as np

from crosstone.arrays import Ints
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import ENCODER
from crosstone.encoders.weighted_words import WeightedWords
from crosstone.encoders.word_vectors import WordVectors
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.estimator import Estimator, RandomState, check_choice, seed_of
from crosstone.methods.symasym.fitted import ENCODINGS, SymAsymModel
from crosstone.methods.symasym.rows import Rows
from crosstone.methods.symasym.settings import Settings, check_boolean
from crosstone.methods.symasym.variants import VARIANTS
from crosstone.methods.task import Name, Task

# Training draws fewer target rows than this, so encoding more would only cost time.
_MOST_TARGET_ROWS = 10_000
_FINE_TUNING = {"steps": 300, "batch_size": 32, "learning_rate": 5e-5}


class SymAsym(Estimator):
    """Adapt from several labelled sources to an unlabelled target.

    Fitting needs the `train` extra. A saved model scores without it.

    Parameters
    ----------
    encoder : str or Path
        A hub model or its folder. For word vectors, also a word2vec, GloVe or fastText file.
    encoding : {"frozen", "fine-tuned", "word-vectors"}
        How the encoder turns a text into a vector.
    variant : str
        "symasym", "symasym-published", or a baseline: "source-only", "single-source", "pooled",
        "pooled-alignment", "pooled-shares" or "dann".
    settings : dict, optional
        Values for fields of `Settings`, such as {"steps": 500}. The search leaves these alone.
    search : bool
        Whether to choose the other settings on a held-out source.
    source : str, optional
        The domain that a one-source baseline learns from. By default it is the largest.
    random_state : int, numpy.random.Generator or None
        A seed, a generator, or None for another result each time.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : SymAsymModel
        The fitted model.
    settings_ : Settings
        The settings that the model was trained with.
    """

    learns_from = ("aspects", "implicit")

    def __init__(
        self,
        encoder: PathLike = ENCODER,
        *,
        encoding: str = "frozen",
        variant: str = "symasym",
        settings: Mapping[str, float | Sequence[float] | None] | None = None,
        search: bool = True,
        source: Name | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.encoder = encoder
        self.encoding = encoding
        self.variant = variant
        self.settings = settings
        self.search = search
        self.source = source
        self.random_state = random_state

    def _packages(self) -> list[str]:
        if self.encoding == "fine-tuned":
            return ["torch", "transformers"]
        return ["torch"]

    def _fit(self, task: Task) -> SymAsymModel:
        from crosstone.methods.symasym.training import train

        given: dict[str, Any] = dict(self.settings or {})
        check_choice("encoding", self.encoding, ENCODINGS)
        check_choice("variant", self.variant, VARIANTS)
        check_boolean("search", self.search)
        for key in given:
            check_choice("setting", key, [field.name for field in fields(Settings)])
        settings = Settings(**VARIANTS[self.variant].settings | given)
        seed = seed_of(self.random_state)
        kept = self._source_rows(task)
        texts = [task.texts[row] for row in kept]
        target = task.target if settings.adapts or settings.shift_aware else []
        sample = np.random.default_rng(seed).permutation(len(target))[:_MOST_TARGET_ROWS]
        target = [target[row] for row in sorted(sample)]

        name = os.fspath(self.encoder)
        encoder: FrozenEncoder | WeightedWords
        if self.encoding == "word-vectors":
            encoder = WeightedWords.fit(WordVectors.load(name), texts + target)
        else:
            encoder = FrozenEncoder(name)
        vectors = encoder.encode(texts + target)
        if not vectors.any():
            raise CrosstoneError(f"{name} has a vector for no word of the texts. Choose another.")
        rows = Rows.of(
            vectors[: len(texts)],
            task.labels[kept],
            task.domains[kept],
            vectors[len(texts) :],
            len(task.classes),
            [task.implicit[row] for row in kept],
            [task.aspects[row] for row in kept],
        )

        if self.encoding == "fine-tuned":
            from crosstone.methods.symasym.finetuning import fine_tune

            # The search trains on frozen vectors, whose schedule is not that of fine-tuning.
            schedule = {key: given.get(key, value) for key, value in _FINE_TUNING.items()}
            frozen = replace(settings, **{key: getattr(Settings, key) for key in schedule})
            settings = replace(self._searched(rows, frozen, seed), **schedule)
            encoder, head = fine_tune(name, texts, target, rows, settings, seed)
        else:
            settings = self._searched(rows, settings, seed)
            head = train(rows, settings, seed)
        self.settings_ = settings
        model = SymAsymModel(task.classes, encoder, head)
        model.about = {
            "method": self.variant,
            "encoding": self.encoding,
            "settings": {
                key: np.asarray(value).tolist() for key, value in asdict(settings).items()
            },
        }
        return model

    def _searched(self, rows: Rows, settings: Settings, seed: int) -> Settings:
        from crosstone.methods.symasym.selection import choose_settings

        return (
            choose_settings(rows, settings, seed, self.settings or ()) if self.search else settings
        )

    def _source_rows(self, task: Task) -> Ints:
        if not VARIANTS[self.variant].one_source:
            if self.source is not None:
                raise CrosstoneError(
                    f"{self.variant} learns from every source: leave out `source`."
                )
            return np.arange(len(task.texts))
        names, sizes = np.unique(task.domains, return_counts=True)
        name = str(names[sizes.argmax()] if self.source is None else self.source)
        check_choice("source", name, names.tolist())
        rows = np.flatnonzero(task.domains == name)
        if len(set(task.labels[rows])) < 2:
            raise CrosstoneError(
                f"The source {name!r} has only one class. Choose another `source`."
            )
        return rows


#: Each takes the arguments of `SymAsym`.
METHODS: dict[str, Callable[..., Estimator]] = {
    **{name: partial(SymAsym, variant=name) for name in VARIANTS},
    "symasym-fine-tuned": partial(SymAsym, encoding="fine-tuned"),
    "symasym-word-vectors": partial(SymAsym, encoding="word-vectors"),
}
