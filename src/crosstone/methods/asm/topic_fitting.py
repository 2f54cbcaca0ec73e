"""The topic model by itself. torch is imported only when one is fitted."""

from collections.abc import Mapping

from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.topics import STEPS, TopicModel
from crosstone.methods.estimator import RandomState, seed_of
from crosstone.methods.task import Texts, as_texts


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

    if not isinstance(texts, Mapping):
        raise CrosstoneError('`texts` maps each domain to its reviews: pass {"hotels": reviews}.')
    seed = seed_of(random_state, drawn=True)
    by_domain = {name: as_texts(own, f"texts[{name!r}]") for name, own in texts.items()}
    return train_topics(Corpus(by_domain, seed), shared, specific, steps, seed)
