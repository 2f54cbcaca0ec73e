"""The default recipe as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from typing import Self

from crosstone.encoders import hub
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.methods.estimator import Estimator, RandomState, seed_of
from crosstone.methods.task import Names, Naming, Task, Texts, as_column, as_texts, make_task
from crosstone.model.dataset import Dataset
from crosstone.model.recipe import Recipe
from crosstone.model.settings import settings_for
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.labels import SENTIMENT_LABELS, canonical_labels, own_labels, star_sentiments


class SentimentAdapter(Estimator):
    """Adapts to unlabelled reviews, from your labelled sources, the starter set, or both.

    Parameters
    ----------
    effort : {"fast", "balanced", "best"}
        How much time to spend on each review.
    encoder, teacher, multilingual_encoder : str
        Hub names or folders. Without a teacher, the one that suits `effort` is taken.
    neutral : bool
        Whether to have a neutral class even if the sources' labels have none.
    compare_sources : bool
        Whether to measure what each source and the adaptation gain, into `model_.about`.
    random_state : int, numpy.random.Generator or None
        The same seed and data give the same model.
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
        random_state: RandomState = 0,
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
        texts: Texts | None = None,
        labels: Names | None = None,
        domains: Names | None = None,
        target: Texts | None = None,
        *,
        aspects: Names | None = None,
        implicit: Iterable[bool | None] | None = None,
        unlabelled: Mapping[str, Texts] | Mapping[int, Texts] | None = None,
        target_labels: Names | None = None,
        target_stars: Names | None = None,
    ) -> Self:
        """Learn from labelled texts, if there are any, and adapt to the target.

        Parameters
        ----------
        texts, labels, domains : list, array or series, optional
            The sources' reviews, the class of each, and the source that it is from.
        target : list, array or series of str, optional
            Reviews of the domain to adapt to.
        aspects, implicit, unlabelled : None
            Only the papers' methods learn from these, so they are refused.
        target_labels, target_stars : list, array or series, optional
            A class, or a rating, for each of `target`, with None where unknown. Stars count as
            noisy labels, and are never an input to a prediction.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._refuse_unused(aspects=aspects, implicit=implicit, unlabelled=unlabelled)
        if (texts is None) != (labels is None):
            raise CrosstoneError(
                "`texts` and `labels` go together. Pass unlabelled reviews as `target`."
            )
        models = (self.encoder, self.teacher, self.multilingual_encoder)
        recipe = Recipe(
            settings_for(self.effort), *models, seed_of(self.random_state), self.compare_sources
        )
        reviews = as_texts(() if target is None else target, "target")
        checked = as_column(target_labels, "target_labels", len(reviews))
        stars = star_sentiments(as_column(target_stars, "target_stars", len(reviews)))
        if not set(stars) <= {*SENTIMENTS, None}:
            raise CrosstoneError("`target_stars` must be ratings. Pass classes as `target_labels`.")
        # With no sources, the target's own labels say what the classes are.
        given = reviews if texts is None else as_texts(texts)
        written = checked if labels is None else as_column(labels, "labels")
        origins = as_column(domains, "domains", len(given))

        def named(naming: Naming) -> tuple[Task, Dataset, Dataset]:
            least = 0 if texts is None else 2
            task = make_task(given, written, origins, least_classes=least, naming=naming)
            names = [task.classes[label] for label in task.labels]
            labelled = Dataset.of(task.texts, labels=names, domains=task.domains.tolist())
            return task, labelled, Dataset.of(reviews, labels=naming(checked), stars=stars)

        with caching():
            task, labelled, adapted = named(canonical_labels)
            wanted = set(SENTIMENTS if self.neutral or texts is None else adapted.labelled.labels)
            classes = task.classes if wanted <= set(task.classes) <= set(SENTIMENTS) else SENTIMENTS
            # Checked rows are often the hardest, so their sentiments are believed if spelled out.
            is_believed = texts is None and set(own_labels(written)) <= {*SENTIMENT_LABELS, None}
            polar = is_believed or recipe.means_sentiment(labelled)
            if not polar:
                task, labelled, adapted = named(own_labels)
                classes = task.classes
            sources = labelled[:0] if texts is None else labelled
            model = recipe.adapt(sources, adapted, classes, polar)
        return self._keep(model, task)
