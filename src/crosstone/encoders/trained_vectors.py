"""Word vectors trained on unlabelled reviews, with gensim's word2vec."""

from collections.abc import Sequence

import numpy as np

from crosstone.encoders.word_vectors import WordVectors
from crosstone.extras import needs_extra

WIDTH = 100
# A window of a whole paragraph puts words of like verdict together. A narrow one would put
# "good" beside "bad", which fit the same places in a sentence.
_WINDOW = 30
_WORDS_TO_READ = 15_000_000
_LEAST_EPOCHS, _MOST_EPOCHS = 4, 20


def train_vectors(
    reviews: Sequence[Sequence[str]], vocabulary: Sequence[str], seed: int = 0
) -> WordVectors:
    """Vectors for the `vocabulary` alone, whose words must all occur in the `reviews`."""
    with needs_extra("train", "Training word vectors"):
        from gensim.models import Word2Vec

    kept = set(vocabulary)
    order = np.random.default_rng(seed).permutation(len(reviews))
    sentences = [[word for word in reviews[row] if word in kept] for row in order]
    epochs = round(_WORDS_TO_READ / sum(map(len, sentences)))
    model = Word2Vec(
        sentences,
        vector_size=WIDTH,
        window=_WINDOW,
        min_count=1,
        sample=1e-4,
        alpha=0.1,
        epochs=min(max(epochs, _LEAST_EPOCHS), _MOST_EPOCHS),
        seed=seed,
        # More workers would race, and one seed would no longer give one result.
        workers=1,
    )
    return WordVectors(vocabulary, model.wv[list(vocabulary)])
