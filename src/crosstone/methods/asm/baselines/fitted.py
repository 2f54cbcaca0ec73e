"""Fitted BO and MoE models. Nothing here imports a training library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.errors import CrosstoneError
from crosstone.methods.asm.fitted import mixed
from crosstone.methods.asm.words import LEAST_REVIEWS, Counts, count_words, documents
from crosstone.methods.fitted import Model
from crosstone.storage import Stored

MOST_TERMS = 5000


@dataclass(frozen=True)
class Terms:
    """A corpus's commonest words, and their inverse document frequencies."""

    words: list[str]
    idf: Floats

    @classmethod
    def of(cls, common: Mapping[str, float]) -> "Terms":
        words = list(common)[:MOST_TERMS]
        if not words:
            raise CrosstoneError(
                f"This method needs words that at least {LEAST_REVIEWS} different reviews use, "
                "and there are none. Give more text, labelled or not."
            )
        return cls(words, 1 - np.log([common[word] for word in words], dtype=np.float32))

    def count(self, texts: Sequence[str]) -> Counts:
        return count_words(documents(texts), self.words)

    def weigh(self, counts: Counts) -> Counts:
        """Rows of tf-idf weights, each of length one."""
        weights = counts.log1p().multiply(self.idf).tocsr()
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights


class TermModel(Model):
    def __init__(self, classes: Sequence[str], terms: Terms, weights: dict[str, Floats]) -> None:
        super().__init__(classes)
        self.terms = terms
        self.weights = weights

    def _first_layer(self, texts: list[str]) -> Floats:
        rows = self.terms.weigh(self.terms.count(texts))
        output: Floats = rows @ self.weights["layer"] + self.weights["bias"]
        return output.astype(np.float64)

    def _to_stored(self) -> Stored:
        # "rarity" is the saved format's name for the IDF.
        terms = Stored({"words": self.terms.words}, {"rarity": self.terms.idf})
        return Stored(arrays=self.weights, parts={"terms": terms})

    @classmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self:
        terms = stored.parts["terms"]
        return cls(classes, Terms(terms.settings["words"], terms.arrays["rarity"]), stored.arrays)


class BOModel(TermModel):
    kind = "bo"

    def _probabilities(self, texts: list[str]) -> Floats:
        return softmax(self._first_layer(texts))


class MoEModel(TermModel):
    kind = "moe"

    def _probabilities(self, texts: list[str]) -> Floats:
        weights = self.weights
        hidden = np.maximum(self._first_layer(texts), 0)
        experts = np.einsum("nh,shc->nsc", hidden, weights["experts"]) + weights["expert_bias"]
        placed = np.einsum("nh,shr->nsr", hidden, weights["metrics"])
        distances = np.sort(np.linalg.norm(placed[:, :, None] - weights["centres"], axis=-1))
        return mixed(softmax(experts), softmax(distances[..., 1] - distances[..., 0]))
