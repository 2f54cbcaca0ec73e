"""What the starter set teaches the default models, which ships in the package.

With the multilingual cascade, a model adapted on English reviews can score a stray foreign one
later, although it never loaded that encoder. `python -m crosstone.model.ready_made` rebuilds both.
"""

from dataclasses import replace
from pathlib import Path

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER, TEACHER, ModelRef, resolve
from crosstone.encoders.teacher import Teacher
from crosstone.model.cascade import Cascade
from crosstone.model.dataset import Dataset
from crosstone.model.learner import Learner
from crosstone.model.scorers import TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.stages.teacher import fit_teacher
from crosstone.storage import read_stored, write_stored

_MULTILINGUAL, _TEACHER = (Path(__file__).with_name(name) for name in ("multilingual", "teacher"))


def multilingual_cascade() -> Cascade:
    return Cascade.from_stored(read_stored(_MULTILINGUAL))


def teacher_scorer(ref: ModelRef, settings: Settings) -> TeacherScorer:
    """Only another teacher, or other constants, need a pass over the starter set."""
    shipped, constants = TeacherScorer.from_stored(read_stored(_TEACHER)), _constants(settings)
    if ref.checksum == shipped.teacher.ref.checksum and constants == _constants(Settings()):
        return replace(shipped, teacher=Teacher(ref))
    return fit_teacher(ref, *constants)


def _constants(settings: Settings) -> tuple[int, float]:
    return settings.teacher_components, settings.teacher_penalty


if __name__ == "__main__":
    learner = Learner(FrozenEncoder(MULTILINGUAL_ENCODER), Settings())
    cascade, _ = learner.adapt(learner.encoded(Dataset.of([])), Dataset.of([]))
    write_stored(cascade.to_stored(), _MULTILINGUAL)
    write_stored(fit_teacher(resolve(TEACHER), *_constants(Settings())).to_stored(), _TEACHER)
