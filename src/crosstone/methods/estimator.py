"""The scikit-learn interface that all methods share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.fitted import Model
from crosstone.methods.task import Task, make_task

RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None


def seed_of(random_state: RandomState, *, drawn: bool = False) -> int:
    """A seed below 2**32: a whole number itself, or a draw from a generator or from entropy.

    With `drawn`, a whole number only seeds the draw. ASM's measured figures come from such seeds.
    """
    if isinstance(random_state, int | np.integer):
        random_state = int(random_state) % 2**32
        if not drawn:
            return random_state
    try:
        return int(np.random.default_rng(random_state).integers(2**31))
    except (TypeError, ValueError):
        raise CrosstoneError(
            "`random_state` must be a whole number, a NumPy generator or None, "
            f"not {random_state!r}."
        ) from None


class Estimator(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass stores its settings in `__init__` and turns a `Task` into a `Model` in `_fit`."""

    @abstractmethod
    def _fit(self, task: Task) -> Model: ...

    def fit(
        self,
        texts: Iterable[Any],
        labels: Iterable[Any],
        domains: Iterable[Any] | None = None,
        target: Iterable[Any] | None = None,
        *,
        aspects: Iterable[Any] | None = None,
        implicit: Iterable[Any] | None = None,
        unlabelled: Mapping[Any, Iterable[Any]] | None = None,
    ) -> Self:
        """Learn from labelled `texts` of the named `domains`, and adapt to the `target` texts.

        `aspects` and `implicit` annotate the labelled rows, with None where unknown.
        `unlabelled` maps a source domain to more of its text.
        """
        task = make_task(texts, labels, domains, target, aspects, implicit, unlabelled)
        return self._keep(self._fit(task), task)

    def _keep(self, model: Model, task: Task) -> Self:
        if model.classes == task.classes:
            model.classes_ = np.array(task.values)
        self.model_ = model
        self.classes_ = model.classes_
        return self

    def predict_proba(self, texts: Iterable[Any]) -> Floats:
        """Columns follow `classes_`. A text that can't be scored gets a row of NaN."""
        check_is_fitted(self)
        return self.model_.predict_proba(texts)

    def predict(self, texts: Iterable[Any]) -> NDArray[Any]:
        """The likeliest class, or None for a text that can't be scored."""
        check_is_fitted(self)
        return self.model_.predict(texts)

    def save(self, folder: PathLike) -> None:
        """Write a folder that `crosstone.load` and the command can open."""
        check_is_fitted(self)
        self.model_.save(folder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
