"""The topic model by itself. torch is imported only when one is fitted."""

from collections.abc import Mapping

from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra
from crosstone.methods.asm.corpus import read_corpus
from crosstone.methods.asm.presets import TopicSettings
from crosstone.methods.asm.topics import STEPS, TopicModel
from crosstone.methods.estimator import RandomState
from crosstone.methods.task import Texts


def fit_topics(
    texts: Mapping[str, Texts],
    *,
    shared: int = 40,
    specific: int = 20,
    steps: int = STEPS,
    random_state: RandomState = 0,
) -> TopicModel:
    """Find the topics that several domains share, and those that each has to itself.

    This needs the `train` extra. Little text gets fewer topics than asked for.

    Parameters
    ----------
    texts : dict of lists of str
        The reviews of each domain.
    shared : int
        The number of topics that all domains share.
    specific : int
        The number of topics of each domain's own. A single domain has only shared topics.
    steps : int
        The most batches to train on.
    random_state : int, numpy.random.Generator or None
        A seed, a generator, or None for another result each time.

    Returns
    -------
    TopicModel
        Its `topics()` are the topics' words, and `proportions(texts)` their weights in texts.
    """
    with needs_extra("train", "Fitting a topic model"):
        from crosstone.methods.asm.topic_training import train_topics

    if shared < 1 or specific < 0 or steps < 1:
        raise CrosstoneError("A topic model needs at least one shared topic and one step.")
    corpus = read_corpus(texts, random_state=random_state)
    return train_topics(corpus, TopicSettings(shared, specific, steps)).model
