"""The scikit-learn interface that all methods share."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError
from crosstone.extras import check_extra
from crosstone.files import PathLike
from crosstone.methods.fitted import Model, fingerprints
from crosstone.methods.task import Names, Task, Texts, as_column, make_task
from crosstone.reviews.labels import canonical_labels

RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None

_USED_BY = {"aspects": "SymAsym", "implicit": "SymAsym", "unlabelled": "ASM"}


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


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise CrosstoneError(f"There is no {what} {value!r}. Choose {', '.join(choices)}.")


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of texts that adapts from source domains to a target.

    A subclass stores its settings in `__init__`. It either turns a `Task` into a `Model` in `_fit`,
    or has a `fit` of its own that starts with `_refuse_unused` and ends with `_keep`.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : Model
        The fitted model, which is what `save` writes and `crosstone.load` returns.
    """

    #: Those of `aspects`, `implicit` and `unlabelled` that the method learns from.
    learns_from: ClassVar[tuple[str, ...]] = ()

    def fit(
        self,
        texts: Texts,
        labels: Names,
        domains: Names | None = None,
        target: Texts | None = None,
        *,
        aspects: Names | None = None,
        implicit: Iterable[bool | None] | None = None,
        unlabelled: Mapping[str, Texts] | Mapping[int, Texts] | None = None,
    ) -> Self:
        """Learn from labelled texts, and adapt to unlabelled ones.

        Parameters
        ----------
        texts : list, array or series of str
            The sources' reviews. Missing and blank ones are left out.
        labels : list, array or series
            The class of each text. A text labelled None is unlabelled text of its domain.
        domains : list, array or series, optional
            The source that each text is from. By default there is one, named "source".
        target : list, array or series of str, optional
            Unlabelled reviews of the domain to adapt to.
        aspects : list, array or series, optional
            The aspect that each text is about, or None where unknown. Only SymAsym takes it.
        implicit : list, array or series of bool, optional
            Whether each text implies its sentiment without an opinion word, or None where
            unknown. Only SymAsym takes it.
        unlabelled : dict of lists of str, optional
            More text for each source domain. Only ASM, BO and MoE take it.

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        CrosstoneError
            If an argument can't be used, or the method needs a package that is not installed.
        """
        self.check_installed()
        self._refuse_unused(aspects=aspects, implicit=implicit, unlabelled=unlabelled)
        task = make_task(texts, labels, domains, target, aspects, implicit, unlabelled)
        self.fit_task(task)
        return self

    def fit_task(self, task: Task) -> Model:
        """The same for data that is checked already, and whose classes have their names."""
        model = self._fit(task)
        if model.prior is None:
            model.prior = np.bincount(task.labels) / len(task.labels)
        model.learned_from = np.unique(fingerprints(task.texts))
        return self._keep(model, task).model_

    def check_installed(self) -> None:
        """Raise a `CrosstoneError` that says what to install, if fitting lacks a package."""
        check_extra("train", f"Fitting {type(self).__name__}", self._packages())

    def predict_proba(self, texts: Texts) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews to score.

        Returns
        -------
        numpy.ndarray of shape (texts, classes)
            Columns follow `classes_`. A text that can't be scored gets a row of NaN.
        """
        check_is_fitted(self)
        return self.model_.predict_proba(texts)

    def predict(self, texts: Texts) -> NDArray[Any]:
        """The likeliest class.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews to score.

        Returns
        -------
        numpy.ndarray of shape (texts,)
            One of `classes_` for each text, or None for a text that can't be scored.
        """
        check_is_fitted(self)
        return self.model_.predict(texts)

    def score(self, X: Texts, y: Names, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on labelled texts.

        Parameters
        ----------
        X : list, array or series of str
            The reviews. One that can't be scored, such as a blank one, counts as a mistake.
        y : list, array or series
            Their classes, written as `classes_` has them or in any way that `fit` reads as the
            same. Rows labelled None are left out.
        sample_weight : array-like of float, optional
            The weight of each row.

        Returns
        -------
        float
            From 0 to 1.
        """
        predicted = as_column(self.predict(X), "X")
        labels = as_column(y, "y", len(predicted))
        name_of = dict(zip(self.classes_.tolist(), self.model_.classes, strict=True))
        classes, canonical = set(self.model_.classes), canonical_labels(labels)
        as_written = [name_of.get(label) for label in labels]
        truth = max(as_written, canonical, key=lambda names: sum(n in classes for n in names))
        if classes.isdisjoint(truth):
            raise CrosstoneError(f"No label in `y` is one of the classes {list(name_of)}.")
        is_right = np.array(
            [p is not None and name_of[p] == t for p, t in zip(predicted, truth, strict=True)]
        )
        is_labelled = np.array([name is not None for name in canonical])
        weights = is_labelled * np.asarray(1 if sample_weight is None else sample_weight)
        return float(np.average(is_right, weights=weights))

    def save(self, folder: PathLike) -> None:
        """Write the fitted model, for `crosstone.load` and the command to open.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder, or one that holds an earlier model.
        """
        check_is_fitted(self)
        self.model_.save(folder)

    def _packages(self) -> list[str]:
        """What `fit` will import from the `train` extra."""
        return []

    def _fit(self, task: Task) -> Model:
        raise NotImplementedError

    def _refuse_unused(self, **arguments: Iterable[object] | None) -> None:
        """An empty mapping, or a column in which nothing is known, counts as left out."""
        for name, given in arguments.items():
            if name in self.learns_from:
                continue
            values = given if isinstance(given, Mapping) else as_column(given, name)
            if any(value is not None for value in values):
                raise CrosstoneError(
                    f"{type(self).__name__} doesn't learn from `{name}`, so leave it out. "
                    f"{_USED_BY[name]} does."
                )

    def _keep(self, model: Model, task: Task) -> Self:
        if model.classes == task.classes:
            model.classes_ = np.array(task.values)
        self.model_ = model
        self.classes_ = model.classes_
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
