"""Every tuned constant of the default recipe, by effort. `crosstone bench tune` refits them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from crosstone.encoders.hub import LARGE_TEACHER, TEACHER
from crosstone.errors import CrosstoneError
from crosstone.model.routing import RATED_LANGUAGES, TEACHER_LANGUAGES


@dataclass(frozen=True)
class Settings:
    """The starter set is harder than real reviews, so the weights were set on public data."""

    #: The most rows, and characters, that adaptation takes of the target and of the sources.
    sample_rows: int = 30_000
    sample_chars: int = 20_000_000
    source_rows: int = 12_000
    source_chars: int = 4_000_000
    #: The most of the target that the encoder reads, as whole reviews or as a skimmer's excerpts.
    encoded_rows: int = 8_000
    encoded_chars: int = 5_000_000
    excerpt_chars: int = 2_000_000
    #: The most that the compact tagger reads.
    compact_chars: int = 8_000_000
    #: Both are spared the reviews on which the quicker model has this margin.
    skimmed_margin: float = 5.0

    #: The skimmer's share of the head's logits. 0: have no skimmer.
    vote_weight: float = 0.22
    #: The length of its excerpts: for the encoder behind a student, and for the teacher.
    encoder_chars: int = 800
    teacher_chars: int | None = 1_600
    #: A review's first and last windows weigh this much more than the others.
    ends_weight: float = 1.5

    #: The head's L2 penalty for each source row, and more where it starts from the trained one.
    head_penalty: float = 0.002
    start_penalty: float = 3.0
    #: The factor that calibrates the head's logits.
    head_scale: float = 0.78
    #: What the head's and the teacher's logits are multiplied by in their blend.
    head_weight: float = 0.45
    teacher_weight: float = 0.95
    #: In the teacher's other languages both models lean to praise, by twice this many logits.
    foreign_lean: float = 0.35
    #: `head_weight` for the multilingual encoder, and the languages that its teachers read.
    multilingual_head_weight: float = 0.7
    teacher_languages: frozenset[str] = TEACHER_LANGUAGES
    #: Where the rater reads too, the teachers' logits are the sum of these multiples of each.
    rater_weight: float = 0.0
    weight_beside_rater: float = 1.0
    #: A blend that is set for long reviews would miss a neutral sentence, so it is spared those.
    least_taught_chars: float = 0.0

    teacher: str = TEACHER
    #: The layer over the teacher's logits: their principal components, and its L2 penalty.
    teacher_components: int = 24
    teacher_penalty: float = 450.0
    asks_teacher: Literal["only while adapting", "when unsure", "always"] = "when unsure"
    #: Unsure is below the margin at which the sample's questions cost so many characters, in all or
    #: for each row, within these bounds. An encoder that was not trained for sentiment has its own.
    teacher_budget: int = 20_000
    teacher_row_budget: int = 25
    teacher_margins: tuple[float, float] = (2.5, 3.6)
    plain_teacher_margins: tuple[float, float] = (3.5, 4.2)
    #: A sample of fewer characters leaves the encoder time, which goes to that budget.
    spare_chars: int = 300_000
    #: The most that its questions may cost while adapting.
    taught_chars: int = 500_000

    #: Imagined rows of equal priors, which damp the estimate on a small file.
    prior_rows: float = 10.0
    #: The prior favours no class by more than these odds, so it tips only unsure reviews.
    prior_odds: float = 1.4
    #: The same where stars or checked rows bear the prior out.
    confirmed_prior_odds: float = 8.0

    #: The chance that a review's words disagree with its stars, and that a person slips.
    star_noise: float = 0.03
    label_noise: float = 0.005
    #: The chance that words with no opinion come with high stars, and with low ones.
    neutral_stars: float = 0.2
    #: Stars that agree with the words less than this are a reversed scale, or rate something else.
    least_star_agreement: float = 0.65

    self_training_penalty: float = 0.3

    #: A smaller sample can't teach a student enough. None: never have one.
    student_rows: int | None = 1_500
    #: Behind a skimmer, fewer will do if they have so many characters.
    student_chars: int = 1_500_000
    student_penalty: float = 0.05
    #: Where it starts from the skimmer's: the share of those weights that stays, and its penalty.
    start_share: float = 0.6
    started_penalty: float = 1.5
    #: The student answers alone if, on held-out rows, that loses less accuracy than this.
    lone_student_allowance: float = 0.0
    #: The accuracy that may be lost by not asking the encoder.
    encoder_allowance: float = 0.004

    #: In a file of more characters, small models read the opinions first. The encoder is left about
    #: this many, or the least share of the file if that is more.
    opinion_chars: float = 1_000_000
    least_encoder_share: float = 0.05
    #: In a file of more characters, the topics of clauses without an opinion are only estimated.
    mention_chars: float = 200_000

    #: The errors that confidence can't see: on any file, and for each of an `Audit`'s shares.
    hidden_error: float = 0.004
    novelty_error: float = 0.05
    disagreement_error: float = 0.06
    #: How the true error rate scatters around the expected one, as a factor, and more with novelty.
    error_scatter: float = 0.2
    novelty_scatter: float = 1.5
    #: How often a file's labels ask a different question altogether.
    other_question: float = 0.02
    #: The bias that a class share may have, as a multiple of that class's error rate.
    share_bias: float = 0.35

    def encoder_share(self, file_chars: int) -> float:
        """The share of a large file whose opinions the encoder reads."""
        return max(self.opinion_chars / file_chars, self.least_encoder_share)

    def for_plain_encoder(self, multilingual: bool) -> "Settings":
        """An encoder that was not trained for sentiment leans more on the teacher."""
        penalty = 0.0007 if multilingual else self.head_penalty
        weight = self.multilingual_head_weight if multilingual else 0.56
        return replace(
            self,
            head_penalty=penalty,
            head_scale=1.7,
            head_weight=weight,
            teacher_weight=1.2,
            teacher_budget=80_000,
            teacher_margins=self.plain_teacher_margins,
            spare_chars=0,
            vote_weight=0,
            ends_weight=0,
        )

    def for_other_languages(self) -> "Settings":
        return replace(
            self,
            teacher_budget=self.taught_chars,
            # A student can't split every language into words.
            lone_student_allowance=0,
        )

    def for_rater(self, typical_chars: float) -> "Settings":
        """The rater learned from whole reviews, and the encoder from sentences."""

        def by_length(sentence: float, review: float) -> float:
            return float(np.interp(typical_chars, [100, 400], [sentence, review]))

        least, most = self.plain_teacher_margins
        return replace(
            self,
            teacher_languages=TEACHER_LANGUAGES | RATED_LANGUAGES,
            multilingual_head_weight=by_length(0.65, 0.05),
            rater_weight=by_length(0.33, 0.85),
            weight_beside_rater=by_length(0.42, 0.2),
            least_taught_chars=by_length(0, 100),
            plain_teacher_margins=(least * by_length(1, 1.5), most * by_length(1, 1.5)),
        )

    def for_clauses(self, count: int) -> "Settings":
        """Clauses outnumber reviews ten to one, so the more there are, the less each may cost."""
        student_rows = self.student_rows and 6 * self.student_rows
        # Behind a student, the teacher would take half the time and change few answers.
        is_large = student_rows is not None and count >= student_rows
        is_fast = self.asks_teacher == "only while adapting"
        margin = float(np.interp(count, [1_000, 3_000, 9_000], [3.5, 1.1, 0.7]))
        return replace(
            self,
            encoded_rows=count,
            encoded_chars=self.sample_chars,
            teacher_row_budget=0,
            taught_chars=100_000 if is_large else 25_000,
            student_rows=student_rows,
            asks_teacher="only while adapting" if is_large or is_fast else "when unsure",
            encoder_allowance=max(self.encoder_allowance, 0.03),
            lone_student_allowance=3 * self.lone_student_allowance,
            plain_teacher_margins=(margin / 2, margin),
        )


EFFORTS = {
    "fast": Settings(
        encoded_rows=30_000,
        excerpt_chars=600_000,
        encoder_chars=400,
        taught_chars=150_000,
        student_rows=1_000,
        lone_student_allowance=0.06,
        encoder_allowance=0.01,
        asks_teacher="only while adapting",
        opinion_chars=2_000_000,
        least_encoder_share=0,
    ),
    "balanced": Settings(),
    "best": Settings(
        teacher=LARGE_TEACHER,
        asks_teacher="always",
        teacher_chars=None,
        student_rows=None,
        opinion_chars=np.inf,
        mention_chars=np.inf,
    ),
}


def settings_for(effort: str) -> Settings:
    if effort not in EFFORTS:
        raise CrosstoneError(f"The effort must be one of {', '.join(EFFORTS)}, not {effort!r}.")
    return EFFORTS[effort]
