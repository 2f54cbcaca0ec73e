"""Which of the target's reviews the encoder reads, and what its head says of them."""

from dataclasses import replace

import numpy as np

from crosstone.arrays import Floats, Ints
from crosstone.model.cascade import student_margins
from crosstone.model.dataset import Dataset, lengths
from crosstone.model.scorers import TO_NEGATIVE, EncoderScorer
from crosstone.model.settings import Settings
from crosstone.model.skimmer import Skimmer, excerpt_lengths
from crosstone.model.stages import Logits

_LEAST_READ = 500


def wants_student(target: Dataset, settings: Settings, skimmer: Skimmer | None) -> bool:
    """One that starts from the skimmer's needs few rows, so long ones call for it too."""
    if not settings.student_rows:
        return False
    is_long = skimmer is not None and bool(lengths(target.texts).sum() > settings.student_chars)
    return len(target) >= settings.student_rows or is_long


def skim(target: Dataset, skimmer: Skimmer, settings: Settings) -> Floats:
    """The skimmer's logits, which are its student's alone where that is sure."""
    logits = skimmer.student.logits(target.texts.tolist())
    if skimmer.has_compact:
        rows = _least_sure(target, logits, lengths(target.texts), settings.compact_chars, settings)
        logits[rows] = skimmer.logits(target.texts[rows])
    return logits


def read(target: Dataset, encoder: EncoderScorer) -> tuple[Dataset, Logits]:
    """The target with its vectors, and the head's logits."""
    vectors = encoder.vectors(target.texts)
    return replace(target, vectors=vectors), Logits.of(encoder.head.logits(vectors))


def read_skimmed(
    target: Dataset, encoder: EncoderScorer, skimmer: Skimmer, skimmed: Floats, settings: Settings
) -> tuple[Dataset, Logits]:
    """As `read`, with the `skimmed` logits as a vote, and in place of those of an unread row."""
    rows: Ints = np.arange(len(target))
    if skimmer.encoder_chars:
        costs = excerpt_lengths(target.texts, skimmer.encoder_chars)
        rows = _least_sure(target, skimmed, costs, settings.excerpt_chars, settings)
        rows = rows[: settings.encoded_rows]
    found = encoder.vectors(skimmer.excerpts(target.texts[rows], skimmer.encoder_chars))
    vectors, logits = np.zeros((len(target), found.shape[1]), found.dtype), skimmed.copy()
    vectors[rows] = found
    logits[rows] = skimmer.with_vote(target.texts[rows], encoder.head.logits(found), skimmed[rows])
    return replace(target, vectors=vectors), Logits.of(logits)


def _least_sure(
    target: Dataset, logits: Floats, costs: Ints, budget: int, settings: Settings
) -> Ints:
    """Checked rows come first, and stars that contradict the logits make them unsure."""
    margins = student_margins(target.texts, logits, polar=True)
    opposite = np.where(logits @ TO_NEGATIVE > 0, "positive", "negative")
    margins[target.stars == opposite] /= 4
    margins[target.labels.astype(bool)] = -1
    order = np.argsort(margins, kind="stable")
    is_wanted = margins[order] < settings.skimmed_margin
    # Even a skimmer that is sure of everything has some of its answers checked.
    is_wanted[:_LEAST_READ] = True
    return order[is_wanted & (costs[order].cumsum() <= budget)]
