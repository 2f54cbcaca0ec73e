"""Everything that an analysis hands to its statistics and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from crosstone.parts import Parts
from crosstone.reviews.reading import Reading


@dataclass(frozen=True)
class Evidence:
    """What was read and what the model made of it.

    Attributes:
        readings: How each file was read.
        reviews: One row per input record, in order: record (from 1), file, text (null if there
            is nothing to score), title, body, liked, disliked, rating, stars, date, group,
            version, place, author, sentiment, confidence, p_<class>, mixed, aspects, themes,
            language, note, checked (by a person) and answers. With several files, `group` is the
            file's name and `place` the file's own group.
        records: The input's own columns, row for row.
        opinions: record, aspect, sentiment, confidence, quote, target, kind, theme, question,
            vague (a bare verdict) and typicality (closeness to its theme's centre). `kind` alone
            decides what is counted. A theme is known by its question, kind and name. The rows
            are in the order of their records, and no review's are split between two parts.
        discovered: The aspects that the user did not name.
        to_check: record, text, predicted, confidence, reason and an empty label.
        trust: shares, share_intervals, expected_accuracy, stars and stages.
        previous: The `Findings.snapshot()` of an earlier analysis, to compare with.
        corrections: If the user made any, how many were `applied` and how many `unmatched`,
            and how many of those are about the reviews of an earlier file, `from_earlier_file`.
        is_hasty: Whether the compact tagger read the opinions, and the encoder only some.
    """

    readings: Sequence[Reading]
    reviews: Parts
    records: Parts
    opinions: Parts
    discovered: Sequence[str]
    to_check: pl.DataFrame
    trust: Mapping[str, Any]
    previous: Mapping[str, Any] | None = None
    corrections: Mapping[str, Any] | None = None
    is_hasty: bool = False

    @property
    def classes(self) -> list[str]:
        """The class names, from positive to negative where they are sentiments."""
        order = {"positive": -1, "negative": 1} if self.polar else {}
        return sorted(self.trust["shares"], key=lambda name: order.get(name, 0))

    @property
    def polar(self) -> bool:
        """Whether the classes are sentiments, not names of the user's own."""
        return {"positive", "negative"} <= set(self.trust["shares"])

    @property
    def scale(self) -> tuple[float, float] | None:
        """The rating scale, if all the rated files share one: only then do averages mean much."""
        scales = {reading.scale for reading in self.readings if reading.scale}
        return scales.pop() if len(scales) == 1 else None

    @property
    def is_nps(self) -> bool:
        """Whether the ratings say how likely people are to recommend."""
        rated = [reading for reading in self.readings if reading.scale]
        return bool(rated) and all(reading.is_nps for reading in rated)
