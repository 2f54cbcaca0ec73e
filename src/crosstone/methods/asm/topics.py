"""A fitted domain-aware topic model. Nothing here imports a training library."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crosstone.arrays import Floats, Ints, normalised
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.words import Counts, count_words, documents
from crosstone.methods.task import Texts, as_texts
from crosstone.storage import Stored

LEAST_ALPHA = 1e-5
#: The most batches that a topic model trains on, by default.
STEPS = 1000
_ARRAYS = ("hidden", "hidden_bias", "encoder", "encoder_bias", "decoder")


class TooLittleTextError(CrosstoneError):
    """Not even two topics can be told apart."""


@dataclass(frozen=True)
class Topic:
    """`domain` is None for a topic that all domains share."""

    domain: str | None
    words: list[str]


@dataclass(frozen=True)
class TopicModel:
    """Topic i belongs to `owners[i]`, or is shared where that is None. Shared ones come first.

    Batch normalisation is folded into the weights. `encoder` and `decoder` have a row a topic.
    """

    words: list[str]
    owners: list[str | None]
    hidden: Floats
    hidden_bias: Floats
    encoder: Floats
    encoder_bias: Floats
    decoder: Floats
    log_counts: bool = True
    #: The passes over the reviews that the model made by itself. None if it kept no count.
    epochs: float | None = None

    @property
    def shared_count(self) -> int:
        return self.owners.count(None)

    def topics(self, top: int = 10) -> list[Topic]:
        """Each topic with the words that it raises most.

        Parameters
        ----------
        top : int
            The number of words for each topic.

        Returns
        -------
        list of Topic
            Each has its `words` and its `domain`, which is None for a shared topic.
        """
        ranked = np.argsort(-self.decoder, axis=1, kind="stable")[:, :top]
        return [
            Topic(owner, [self.words[column] for column in columns])
            for owner, columns in zip(self.owners, ranked, strict=True)
        ]

    def proportions(self, texts: Texts, domain: str | None = None) -> Floats:
        """How much of each text is on each topic.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews.
        domain : str, optional
            The domain whose own topics count beside the shared ones. All others get zero.

        Returns
        -------
        numpy.ndarray of shape (texts, topics)
            Columns follow `topics()`, and a row sums to one.
        """
        if domain is not None and domain not in self.owners:
            known = ", ".join(sorted(set(filter(None, self.owners)))) or "none"
            raise CrosstoneError(
                f"No topics belong to {domain!r}. Domains that have some: {known}."
            )
        alpha = self.alpha(count_words(documents(as_texts(texts)), self.words))
        return normalised(alpha * [owner in (None, domain) for owner in self.owners])

    def alpha(self, counts: Counts) -> Floats:
        """The Dirichlet parameter of every topic, for counts of `words`."""
        inputs = counts.log1p() if self.log_counts else counts
        hidden = np.maximum(inputs @ self.hidden + self.hidden_bias, 0)
        # Unlike a matrix product, einsum rounds a row the same way in any batch.
        raw = np.einsum("nh,th->nt", hidden, self.encoder) + self.encoder_bias
        alpha: Floats = np.maximum(np.logaddexp(raw, 0, dtype=np.float64), LEAST_ALPHA)
        return alpha

    def to_stored(self) -> Stored:
        settings = dict(vars(self))
        arrays = {name: settings.pop(name) for name in _ARRAYS}
        return Stored(settings, arrays)

    @classmethod
    def from_stored(cls, stored: Stored) -> "TopicModel":
        fields: dict[str, Any] = {**stored.settings, **stored.arrays}
        return cls(**fields)


def group_scores(alpha: Floats, groups: Ints) -> Floats:
    """ω: for each review, the sum of α over each group's topics. `groups` covers shared ones."""
    sums = np.zeros((len(alpha), groups.max() + 1))
    for topic, group in enumerate(groups):
        sums[:, group] += alpha[:, topic]
    return sums
