"""Soft labels for unlabelled reviews, from their words, their topics and the networks' guesses."""

import numpy as np

from crosstone.arrays import Floats, Ints, softmax
from crosstone.methods.asm.words import Counts

ITERATIONS = 2
SHARPNESS = 4
#: A word's weight shrinks as if this share of the reviews had used it too, and said nothing.
SMOOTHING = 0.002
#: Beside the words' score, whose weight is 1.
TOPIC_WEIGHT = 0.4
#: The first guesses count as much as the words do, at this many unlabelled reviews for each label.
LABEL_WORTH = 20


class SoftLabeller:
    """For reviews with the word `counts` and `domains`, and `labelled` ones with the same columns.

    `first_guesses` are the class probabilities of networks that know only the `labels`. They stay
    in every score, and keep it from drifting to another way of sorting the reviews.
    """

    def __init__(
        self, counts: Counts, domains: Ints, labelled: Counts, labels: Ints, first_guesses: Floats
    ) -> None:
        self._present, self._labelled = counts.sign(), labelled.sign()
        reviews, classes = first_guesses.shape
        self._domains = np.eye(domains.max() + 1)[domains]
        self._classes = np.eye(classes)[labels]
        self._uses = self._present.sum(axis=0)[:, None] + SMOOTHING * reviews
        leanings = first_guesses - 1 / classes
        self._anchor = LABEL_WORTH * len(labels) / reviews * leanings / _spread(leanings)

    def refined(self, guesses: Floats, proportions: Floats | None) -> Floats:
        """Better class probabilities than `guesses`, given the shared topics' `proportions`."""
        for _ in range(ITERATIONS):
            # Otherwise the words of a domain that is guessed too kindly would count as praise.
            residuals = self._within_domains(guesses, _lengths(self._present))
            scores = self._word_scores(residuals) + self._anchor
            if proportions is not None:
                scores += TOPIC_WEIGHT * self._topic_scores(residuals, proportions)
            guesses = softmax(SHARPNESS * scores / _spread(scores))
        return guesses

    def _word_scores(self, residuals: Floats) -> Floats:
        weights = self._present.T @ residuals / self._uses
        # This lifts the few words that take sides clearly above the many that lean by chance.
        weights *= np.sqrt(np.linalg.norm(weights, axis=1, keepdims=True))
        scores, of_labelled = (
            present @ weights / np.sqrt(_lengths(present))
            for present in (self._present, self._labelled)
        )
        # The labels set the threshold. The corpus's mean would split a lopsided one in half.
        sizes = self._classes.sum(axis=0)
        midpoint = (self._classes.T @ of_labelled / sizes[:, None]).mean(axis=0)
        log_prior = np.log(sizes) - np.log(sizes).mean()
        calibrated: Floats = (scores - midpoint) / _spread(scores) + log_prior
        return calibrated

    def _topic_scores(self, residuals: Floats, proportions: Floats) -> Floats:
        """A ridge regression on the topics."""
        topics = self._within_domains(np.sqrt(proportions), np.ones((len(proportions), 1)))
        gram = topics.T @ topics + np.eye(topics.shape[1])
        scores: Floats = topics @ np.linalg.solve(gram, topics.T @ residuals)
        return scores / _spread(scores)

    def _within_domains(self, values: Floats, weights: Floats) -> Floats:
        """Each row less its domain's weighted mean."""
        members = self._domains * weights
        centred: Floats = values - self._domains @ (
            members.T @ values / members.sum(axis=0)[:, None]
        )
        return centred


def _lengths(present: Counts) -> Floats:
    lengths: Floats = np.maximum(present.sum(axis=1), 1)[:, None]
    return lengths


def _spread(scores: Floats) -> float:
    """The standard deviation about each class's own mean, or 1 where only rounding is left."""
    spread = float((scores - scores.mean(axis=0)).std())
    return spread if spread > 1e-9 else 1
