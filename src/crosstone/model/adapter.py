"""The default recipe as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from crosstone.encoders import hub
from crosstone.errors import CrosstoneError
from crosstone.methods.estimator import Estimator
from crosstone.methods.fitted import Model
from crosstone.methods.task import Task, as_column, as_texts, make_task
from crosstone.model.effort import effort_named
from crosstone.model.recipe import Recipe
from crosstone.reviews import canonical_labels


class SentimentAdapter(Estimator):
    """Adapts to unlabelled reviews, from your labelled sources, the starter set, or both.

    Args:
        effort: "fast", "balanced" or "best".
        encoder: A hub name or a folder, for English reviews.
        teacher: A hub name or a folder. None takes the one that suits `effort`.
        multilingual_encoder: A hub name or a folder, for other languages.
        neutral: Whether to have a neutral class even if the sources' labels have none.
        compare_sources: Measure what each source and the adaptation gain, into `model_.about`.
        random_state: The same seed and data give the same model.
    """

    def __init__(
        self,
        effort: str = "balanced",
        *,
        encoder: str = hub.ENCODER,
        teacher: str | None = None,
        multilingual_encoder: str = hub.MULTILINGUAL_ENCODER,
        neutral: bool = False,
        compare_sources: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.effort = effort
        self.encoder = encoder
        self.teacher = teacher
        self.multilingual_encoder = multilingual_encoder
        self.neutral = neutral
        self.compare_sources = compare_sources
        self.random_state = random_state

    def fit(
        self,
        texts: Iterable[Any] | None = None,
        labels: Iterable[Any] | None = None,
        domains: Iterable[Any] | None = None,
        target: Iterable[Any] | None = None,
        *,
        aspects: Iterable[Any] | None = None,
        implicit: Iterable[Any] | None = None,
        unlabelled: Mapping[Any, Iterable[Any]] | None = None,
        target_labels: Iterable[Any] | None = None,
        target_stars: Iterable[Any] | None = None,
    ) -> Self:
        """Learn from labelled `texts` of the named `domains`, if any, and adapt to `target`.

        `target_labels` and `target_stars` follow `target` row for row, with None where unknown.
        Stars count as noisy labels, and are never an input to a prediction.
        """
        if (texts is None) != (labels is None):
            raise CrosstoneError(
                "`texts` and `labels` go together. Pass unlabelled reviews as `target`."
            )
        if texts is None or labels is None:
            task = make_task((), (), least_classes=0)
        else:
            task = make_task(texts, labels, domains, None, aspects, implicit, unlabelled)
        reviews = as_texts(() if target is None else target, "target")
        known = (
            canonical_labels(as_column(values, name, len(reviews)))
            for name, values in (("target_labels", target_labels), ("target_stars", target_stars))
        )
        return self._keep(self._recipe().adapt(task, reviews, *known, neutral=self.neutral), task)

    def _fit(self, task: Task) -> Model:
        return self._recipe().adapt(task, task.target, neutral=self.neutral)

    def _recipe(self) -> Recipe:
        seed = self.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**31))
        models = (self.encoder, self.teacher, self.multilingual_encoder)
        return Recipe(effort_named(self.effort), *models, seed, self.compare_sources)
