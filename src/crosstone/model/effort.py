"""What each effort may spend, and how much accuracy it may give up for speed."""

from dataclasses import dataclass, replace

import numpy as np

from crosstone.encoders.hub import LARGE_TEACHER, TEACHER
from crosstone.errors import CrosstoneError


@dataclass(frozen=True)
class Effort:
    teacher: str = TEACHER
    #: The most reviews, and characters, of the target that adaptation reads.
    sample_rows: int = 8_000
    sample_chars: int = 5_000_000
    #: While adapting, the teacher sees this least sure share of as many rows as its cap allows.
    taught_share: float = 0.3
    taught_chars: int = 500_000
    #: A smaller sample can't teach a student enough. None: never have one.
    student_rows: int | None = 1_500
    #: The accuracy that may be lost by not asking the teacher, and by not asking the encoder.
    #: 0 always asks that stage, and 1 never does.
    teacher_allowance: float = 0.001
    encoder_allowance: float = 0.001
    #: Where the sample is too small to measure that, the teacher is asked below this margin.
    small_file_margin: float = 4.0
    #: That margin is lowered once the reviews below it have this many characters.
    small_file_chars: int = 80_000
    #: This much of the class shares is held equal, so a rare complaint in a happy file is found.
    share_floor: float = 0.2
    #: Added to the estimated share of neutral texts, for the same reason.
    least_neutral: float = 0.06
    #: Below this many rows, the sample says too little about where the teacher helps.
    small_file_rows: int = 1_000

    def for_other_languages(self) -> "Effort":
        return replace(
            self,
            taught_share=max(self.taught_share, 0.6),
            small_file_chars=self.taught_chars,
            # A student can't split every language into words, so it never answers alone.
            encoder_allowance=min(self.encoder_allowance, 0.02),
        )

    def for_clauses(self, count: int) -> "Effort":
        """Clauses outnumber reviews ten to one, so the more there are, the less each may cost."""
        student_rows = self.student_rows and 6 * self.student_rows
        # Behind a student, the teacher would take half the time and change few answers.
        is_large = student_rows is not None and count >= student_rows
        return replace(
            self,
            taught_share=0.5,
            taught_chars=100_000 if is_large else 25_000,
            student_rows=student_rows,
            teacher_allowance=1 if is_large else max(self.teacher_allowance, 0.004),
            encoder_allowance=max(self.encoder_allowance, 0.03),
            small_file_margin=float(np.interp(count, [1_000, 3_000, 9_000], [3.5, 1.1, 0.7])),
            small_file_rows=count + 1,
            # Much of a review is narration, and its complaints are what people look for.
            share_floor=0.4,
            least_neutral=0.08,
        )


EFFORTS = {
    # Short texts teach a student less each, and at this effort it has nobody to ask.
    "fast": Effort(
        sample_rows=30_000, student_rows=1_000, teacher_allowance=1, encoder_allowance=1
    ),
    "balanced": Effort(),
    "best": Effort(LARGE_TEACHER, taught_share=1, student_rows=None, teacher_allowance=0),
}


def effort_named(name: str) -> Effort:
    if name not in EFFORTS:
        raise CrosstoneError(f"The effort must be one of {', '.join(EFFORTS)}, not {name!r}.")
    return EFFORTS[name]
