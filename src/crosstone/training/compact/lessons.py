"""What the trained encoder says of the training texts, for the compact tagger to imitate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Bools, Floats, Ints, softmax
from crosstone.encoders import hub
from crosstone.encoders.cache import caching
from crosstone.encoders.checkpoint import Checkpoint
from crosstone.encoders.trained import TrainedEncoder
from crosstone.model.dataset import Dataset, one_hot
from crosstone.model.learner import Learner
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS
from crosstone.spans import Spans
from crosstone.training.examples import Example

_COMPONENTS = 128
# Between leaving the components at their own sizes, at 0, and whitening them, at 0.5.
_WHITENING = 0.35


@dataclass(frozen=True)
class Lessons:
    #: A row for each token of all the texts.
    ids: Ints
    ends_sentence: Bools
    logits: Floats
    #: The tokens of each window, and the windows of each text.
    windows: Spans
    texts: Spans
    #: For each text, the encoder's probabilities, averaged with its label if it has one.
    sentiments: Floats

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Lessons":
        encoder, texts = TrainedEncoder(), [example.text for example in examples]
        tokens, scorer = (
            encoder.tokenize(texts),
            Learner(encoder, Settings()).scorer(Dataset.of([])),
        )
        windows, owners = encoder.sentence_windows(tokens)
        with caching():
            logits = encoder.tag_logits(tokens, windows)
            guesses = softmax(scorer.head.logits(scorer.vectors(texts)))
        labels = one_hot(np.array([example.label for example in examples], object), SENTIMENTS)
        ids = tokens.ids[windows.positions]
        return cls(
            ids,
            encoder.ends_sentence[ids],
            logits,
            Spans.end_to_end(windows.lengths),
            Spans.end_to_end(np.bincount(owners)),
            (guesses + labels) / (1 + labels.sum(axis=1, keepdims=True)),
        )


def token_features() -> Floats:
    """Each token's input embedding, and the encoder's reading of that token alone.

    The tagger's table is a function of these, so it knows words that its texts never use.
    """
    network = TrainedEncoder().network
    table = Checkpoint(hub.pinned_source(hub.ENCODER))["embeddings.word_embeddings.weight"]
    opening, closing = network.frame()
    alone = [[*opening, token, *closing] for token in range(len(table))]
    states = np.stack(network.map(network.hidden_states, alone, "Reading"))[:, len(opening)]
    states -= states.mean(axis=0)
    variances, directions = np.linalg.eigh(states.T @ states)
    states = states @ directions[:, -_COMPONENTS:] / variances[-_COMPONENTS:] ** _WHITENING
    table -= table.mean(axis=0)
    return np.hstack([table / table.std(), states / states.std()])
