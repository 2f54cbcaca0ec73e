"""Asking the teacher about the reviews that the head is least sure of."""

from dataclasses import replace
from functools import cache

import numpy as np

from crosstone.arrays import Bools, Floats
from crosstone.encoders.hub import MULTILINGUAL_TEACHER, ModelRef
from crosstone.encoders.legibility import spelled_out
from crosstone.encoders.teacher import Teacher
from crosstone.methods.linear import Linear, balanced, fit_linear
from crosstone.model.cascade import ALWAYS_ASK, question_costs, teacher_margins
from crosstone.model.dataset import Dataset, among, lengths, one_hot
from crosstone.model.scorers import TeacherScorer
from crosstone.model.settings import Settings
from crosstone.model.skimmer import Skimmer
from crosstone.model.stages import Logits
from crosstone.model.starter_set import caching_starter, starter_set
from crosstone.reviews import SENTIMENTS

PROMPT = "Review: {}\nIs this review positive or negative?"
_ANSWERS = "positive negative neutral mixed good bad great terrible yes no"
# The teacher never answers "neutral", but its logits for common tokens show when it would like to.
_COMMON_TOKENS = range(3, 1027)
# For each character that the encoder is spared, the teacher may read this many.
_SPARE_WORTH = 0.06
# From the logits of one to five stars. Three stars more often mean a mild verdict than none.
_STARS = Linear(
    np.array([[0.5, 0, 0], [0.5, 0, 0], [0, 1, 0], [0, 0, 0.5], [0, 0, 0.5]]),
    np.array([0.0, -1.2, 0.0]),
)


def answer_tokens(teacher: Teacher) -> list[int]:
    """The tokens whose logits are read: "positive", "negative", and then the others."""
    return [*teacher.first_tokens(_ANSWERS.split()), *_COMMON_TOKENS]


@cache
def fit_teacher(ref: ModelRef, components: int, penalty: float) -> TeacherScorer:
    """Learn from the starter set what the teacher's logits say about all three classes."""
    teacher, starter = Teacher(ref), starter_set()
    tokens = answer_tokens(teacher)
    with caching_starter():
        logits = teacher.ask(PROMPT, spelled_out(starter.texts), tokens).pooled()
    centre = logits.mean(axis=0)
    centred = (logits - centre).astype(np.float64)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    whitening = directions[:, -components:] / np.sqrt(variances[-components:] + 1e-3)
    vote = np.zeros(len(centre))
    vote[:2] = 1, -1
    projection = np.column_stack([whitening, vote])
    labels = balanced(one_hot(starter.labels, SENTIMENTS))
    fitted = fit_linear(centred @ projection, labels, penalty)
    weights = projection @ fitted.weights
    return TeacherScorer(teacher, PROMPT, tokens, Linear(weights, fitted.bias - centre @ weights))


def with_rater(teacher: TeacherScorer, settings: Settings) -> TeacherScorer:
    """Add the multilingual teacher, which guesses a review's stars."""
    weight = settings.rater_weight
    head = Linear(weight * _STARS.weights, weight * _STARS.bias)
    rater = TeacherScorer(Teacher(MULTILINGUAL_TEACHER), "{}", list(range(5)), head)
    return replace(
        teacher,
        rater=rater,
        weight_beside_rater=settings.weight_beside_rater,
        least_chars=settings.least_taught_chars,
    )


def blend(
    target: Dataset,
    head: Logits,
    teacher: TeacherScorer,
    settings: Settings,
    skimmer: Skimmer | None = None,
) -> tuple[Logits, float]:
    """The head's logits, blended with the teacher's below a margin; and that margin.

    Scoring asks by the same rule, so in an analysis these answers are all used again.
    """
    values = head.evidence
    rows = np.flatnonzero(target.is_encoded & among(target.languages, settings.teacher_languages))
    margins = teacher_margins(target.texts[rows], values[rows], skimmer)
    rows, margins = rows[np.argsort(margins)], np.sort(margins)
    spent = question_costs(target.texts[rows], skimmer).cumsum()
    spare = max(0, settings.spare_chars - lengths(target.texts).sum()) * _SPARE_WORTH
    budget = max(settings.teacher_budget + spare, settings.teacher_row_budget * len(target))
    threshold = _affordable(margins, spent <= budget, settings)
    asked = rows[(margins < threshold) & (spent <= settings.taught_chars)]
    texts = target.texts[asked]
    votes = teacher.logits(skimmer.excerpts(texts, skimmer.teacher_chars) if skimmer else texts)
    values[asked] = settings.head_weight * values[asked] + settings.teacher_weight * votes
    return Logits.of(values).under(head.prior), threshold


def _affordable(margins: Floats, is_paid: Bools, settings: Settings) -> float:
    """Where the budget runs out among the sorted `margins`, within the settings' bounds."""
    if settings.asks_teacher == "always":
        return ALWAYS_ASK
    # Halfway between two reviews, so that rounding can't put either on the other side.
    halfway = (np.append(0, margins) + np.append(margins, np.inf)) / 2
    return float(np.clip(halfway[is_paid.sum()], *settings.teacher_margins))
