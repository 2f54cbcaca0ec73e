"""A fitted ASM. Nothing here imports a training library."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from crosstone.arrays import Floats, Ints, normalised
from crosstone.methods.asm.attention import Networks
from crosstone.methods.asm.tokens import Reader, read, reader_from_stored
from crosstone.methods.asm.topics import TopicModel, group_scores
from crosstone.methods.asm.words import count_words, documents
from crosstone.methods.fitted import Model
from crosstone.methods.task import Texts, as_texts
from crosstone.storage import Stored


class Attended(NamedTuple):
    """A word, its share of its review's attention, and the class that it speaks for."""

    word: str
    weight: float
    leaning: str


class ASMModel(Model):
    """`groups` gives the network of each shared topic. Without it the networks count alike."""

    kind = "asm"

    def __init__(
        self,
        classes: Sequence[str],
        reader: Reader,
        networks: Networks,
        topics: TopicModel | None,
        groups: Ints | None,
    ) -> None:
        super().__init__(classes)
        self.reader = reader
        self.networks = networks
        self.topics = topics
        self.groups = groups

    def network_weights(self, texts: Texts) -> Floats:
        """How much each group's network counts for each text.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews.

        Returns
        -------
        numpy.ndarray of shape (texts, groups)
            A row sums to one.
        """
        return self._network_weights(as_texts(texts))

    def network_probabilities(self, texts: Texts) -> Floats:
        """What each group's network says by itself.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews.

        Returns
        -------
        numpy.ndarray of shape (texts, groups, classes)
            `predict_proba` is its mean over the groups, weighted by `network_weights`.
        """
        return self._network_probabilities(as_texts(texts))

    def attention(self, texts: Texts) -> list[list[Attended]]:
        """The words that decided each text's class.

        Parameters
        ----------
        texts : list, array or series of str
            The reviews.

        Returns
        -------
        list of lists of (word, weight, leaning)
            Each text's known words in order, with their attention weights, which sum to one, and
            the class that each speaks for.
        """
        results = []
        for chunk in self._chunks(as_texts(texts)):
            words, rows, vectors = self.reader.spell(chunk)
            salience, votes = self.networks.salience_and_votes(vectors)
            for spelled, own, mixture in zip(
                words, rows, self._network_weights(chunk), strict=True
            ):
                weights = salience[own] / salience[own].sum(axis=0) * mixture
                leanings = np.einsum("ng,ngc->nc", weights, votes[own]).argmax(axis=1)
                names = [self.classes[leaning] for leaning in leanings]
                results.append(list(map(Attended, spelled, weights.sum(axis=1).tolist(), names)))
        return results

    def _probabilities(self, texts: list[str]) -> Floats:
        return np.concatenate(
            [
                mixed(self._network_probabilities(chunk), self._network_weights(chunk))
                for chunk in self._chunks(texts)
            ]
        )

    def _network_probabilities(self, texts: list[str]) -> Floats:
        parts = (self.networks.probabilities(read(self.reader, c)) for c in self._chunks(texts))
        return np.concatenate([np.empty((0, *self.networks.decoder_bias.shape)), *parts])

    def _network_weights(self, texts: list[str]) -> Floats:
        if self.topics is None or self.groups is None:
            return normalised(np.ones((len(texts), len(self.networks.query))))
        alpha = self.topics.alpha(count_words(documents(texts), self.topics.words))
        return normalised(group_scores(alpha, self.groups))

    def _chunks(self, texts: list[str]) -> Iterator[list[str]]:
        start = size = 0
        for end, text in enumerate(texts, start=1):
            size += len(text)
            if size >= self.reader.chunk or end == len(texts):
                yield texts[start:end]
                start, size = end, 0

    def _to_stored(self) -> Stored:
        parts = {"reader": self.reader.to_stored(), "networks": self.networks.to_stored()}
        if self.topics:
            parts["topics"] = self.topics.to_stored()
        return Stored({}, {} if self.groups is None else {"groups": self.groups}, parts)

    @classmethod
    def _from_stored(cls, stored: Stored, classes: tuple[str, ...]) -> Self:
        parts = stored.parts
        return cls(
            classes,
            reader_from_stored(parts["reader"]),
            Networks.from_stored(parts["networks"]),
            TopicModel.from_stored(parts["topics"]) if "topics" in parts else None,
            stored.arrays.get("groups"),
        )


def mixed(probabilities: Floats, weights: Floats) -> Floats:
    """The mean of each review's `probabilities` over its experts, by its own `weights`."""
    return normalised((probabilities * weights[..., None]).sum(axis=1))
