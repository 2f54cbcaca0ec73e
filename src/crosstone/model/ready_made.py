"""The multilingual cascade that ships in the package, trained on the starter set alone.

With it, a model adapted on English reviews can score a stray foreign one later, although it never
loaded the multilingual encoder. `python -m crosstone.model.ready_made` rebuilds it.
"""

from pathlib import Path

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import Dataset
from crosstone.model.learner import Learner
from crosstone.model.settings import Settings
from crosstone.storage import read_stored, write_stored

_FOLDER = Path(__file__).with_name("multilingual")


def multilingual_cascade() -> Cascade:
    return Cascade.from_stored(read_stored(_FOLDER))


if __name__ == "__main__":
    learner = Learner(FrozenEncoder(MULTILINGUAL_ENCODER), Settings())
    cascade, _ = learner.adapt(learner.encoded(Dataset.of([])), Dataset.of([]))
    write_stored(cascade.to_stored(), _FOLDER)
