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
    is_long = skimmer is not None and bool(lengths(target.texts).sum() > settings.skimmed_chars)
    return len(target) >= settings.student_rows or is_long


def read(
    target: Dataset, encoder: EncoderScorer, settings: Settings, skimmer: Skimmer | None
) -> tuple[Dataset, Logits]:
    """The target with its vectors, and the head's logits, or the skimmer's for an unread row."""
    if not skimmer:
        vectors = encoder.vectors(target.texts)
        return replace(target, vectors=vectors), Logits.of(encoder.head.logits(vectors))
    logits = skimmer.student.logits(target.texts.tolist())
    rows = _least_sure(target, logits, settings) if skimmer.encoder_chars else slice(None)
    found = encoder.vectors(skimmer.excerpts(target.texts[rows], skimmer.encoder_chars))
    vectors = np.zeros((len(target), found.shape[1]), found.dtype)
    vectors[rows] = found
    logits[rows] = skimmer.with_vote(target.texts[rows], encoder.head.logits(found))
    return replace(target, vectors=vectors), Logits.of(logits)


def _least_sure(target: Dataset, logits: Floats, settings: Settings) -> Ints:
    """Checked rows come first, and stars that contradict the skimmer make it unsure."""
    margins = student_margins(target.texts, logits, polar=True)
    opposite = np.where(logits @ TO_NEGATIVE > 0, "positive", "negative")
    margins[target.stars == opposite] /= 4
    margins[target.labels.astype(bool)] = -1
    order = np.argsort(margins, kind="stable")[: settings.encoded_rows]
    spent = excerpt_lengths(target.texts[order], settings.encoder_chars).cumsum()
    is_wanted = margins[order] < settings.skimmed_margin
    # Even a skimmer that is sure of everything has some of its answers checked.
    is_wanted[:_LEAST_READ] = True
    return order[is_wanted & (spent <= settings.skimmed_chars)]
