"""What the networks say of the words and phrases that could name a theme. Each is read once."""

from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Floats, softmax
from crosstone.encoders.memory import Memory
from crosstone.encoders.topics import ENGLISH, FOREIGN, Topics, topic_encoder
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.themes.words import CAPITALISED_TERMS, Vocabulary
from crosstone.reviews import SENTIMENTS

# The head that knows proper nouns learned from English, and suspects many foreign words.
_PROPER, _PROPER_GERMAN = {False: 0.5, True: 0.98}, 0.9


class Judge:
    """Ask about many texts at once, and later questions about any of them cost little."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._memory = vocabulary, Memory()

    def topics(self, texts: Sequence[str], is_foreign: bool) -> Topics:
        side = FOREIGN if is_foreign else ENGLISH
        encoded = {side: self._memory.encode(topic_encoder(side), texts)} if texts else {}
        return Topics.at(encoded, np.full(len(texts), is_foreign))

    def proper_nouns(self, words: Sequence[str], is_foreign: bool) -> set[str]:
        """Those that sound like the name of a person, a place or a brand, in any letter case."""
        listed = sorted(set(words) - set(CAPITALISED_TERMS))
        chances = self.topics([word.removesuffix("'s") for word in listed], is_foreign).proper
        nouns = self.vocabulary.german_nouns
        needed = [_PROPER_GERMAN if word in nouns else _PROPER[is_foreign] for word in listed]
        return {word for word, is_proper in zip(listed, chances > needed, strict=True) if is_proper}

    def sentiments(self, texts: Sequence[str]) -> Floats:
        """The probabilities of the sentiments, for English texts."""
        if not texts:
            return np.zeros((0, len(SENTIMENTS)))
        encoder = TrainedEncoder()
        head, bias = encoder.sentiment_head
        return softmax(self._memory.encode(encoder, texts) @ head + bias)
