"""What each effort may spend, and how much accuracy it may give up for speed."""

from dataclasses import dataclass

from crosstone.encoders.hub import LARGE_TEACHER, TEACHER
from crosstone.errors import CrosstoneError


@dataclass(frozen=True)
class Effort:
    teacher: str = TEACHER
    #: The most reviews, and characters, of the target that adaptation reads.
    sample_rows: int = 8_000
    sample_chars: int = 5_000_000
    #: The least sure share of that sample which the teacher sees while adapting, and a cap.
    taught_share: float = 0.3
    taught_chars: int = 500_000
    #: A smaller sample can't teach a student enough. None: never have one.
    student_rows: int | None = 1_500
    #: The accuracy that may be lost by not asking the teacher, and by not asking the encoder.
    #: 0 always asks that stage, and 1 never does.
    teacher_allowance: float = 0.001
    encoder_allowance: float = 0.002


EFFORTS = {
    "fast": Effort(student_rows=1_000, teacher_allowance=1, encoder_allowance=1),
    "balanced": Effort(),
    "best": Effort(LARGE_TEACHER, taught_share=1, student_rows=None, teacher_allowance=0),
}


def effort_named(name: str) -> Effort:
    if name not in EFFORTS:
        raise CrosstoneError(f"The effort must be one of {', '.join(EFFORTS)}, not {name!r}.")
    return EFFORTS[name]
