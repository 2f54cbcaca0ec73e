"""The model's check of the reading: does the rating follow the sentiment of the text?"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats
from crosstone.errors import CrosstoneError
from crosstone.jobs.inputs import TargetFiles
from crosstone.parts import Parts
from crosstone.reviews import Reading
from crosstone.reviews.cells import as_values
from crosstone.reviews.ratings import Ratings, parse_ratings

# A rating correlates with a good model's reading at 0.5 or more, and another number near 0.
_RELATED = 0.2
_TOO_WEAK = 0.3  # for a rating, even as the upper bound
_CLEARLY_CLOSER = 0.1
_Z = 2.33  # one side of 99%
_LEAST_ROWS, _LEAST_OF_EACH_TONE = 30, 8
_CLEAR_TONE = 0.3


@dataclass(frozen=True)
class _Fit:
    """The correlation of a column's ratings with the texts' tone, and its bounds."""

    value: float = 0.0
    low: float = -1.0
    high: float = 1.0

    @classmethod
    def of(cls, ratings: pl.Series, positive: Floats) -> "_Fit":
        values = ratings.to_numpy()
        both = ~np.isnan(values + positive)
        values, positive = values[both], positive[both]
        tones = np.sum(positive < _CLEAR_TONE), np.sum(positive > 1 - _CLEAR_TONE)
        if len(values) < _LEAST_ROWS or min(tones) < _LEAST_OF_EACH_TONE or not values.std():
            return cls()
        value = float(np.clip(np.corrcoef(values, positive)[0, 1], -0.999, 0.999))
        margin = _Z / np.sqrt(len(values) - 3)
        return cls(value, *np.tanh(np.arctanh(value) + np.array([-margin, margin])).tolist())

    @property
    def is_reversed(self) -> bool:
        return self.high < -_RELATED

    @property
    def is_unrelated(self) -> bool:
        return self.low > -_TOO_WEAK and self.high < _TOO_WEAK


def verify_ratings(target: TargetFiles, positive: Floats) -> TargetFiles:
    """Correct each file's rating where the texts clearly contradict it, and say so in its notes.

    A scale that runs against the texts is turned round, and a 0 is taken as its texts read. A
    number that doesn't follow them gives way to a column that does, or else is dropped. What the
    user chose with --rating or --scale stands, with a note.

    Parameters
    ----------
    target : TargetFiles
        The files as they were read.
    positive : array of float
        Each record's probability of being positive, from a model that hasn't learnt from these
        ratings. It is NaN for a record that wasn't scored, so a sample is enough.

    Returns
    -------
    TargetFiles
        `target` itself if there is nothing to say. Its `fields` are the same object unless a
        rating changed.

    Raises
    ------
    CrosstoneError
        If the rating doesn't follow the texts and several other columns follow them equally.
    """
    if all(reading.rating is None for reading in target.readings):
        return target
    # An answer to "What should we improve?" sounds unhappy whatever the rating.
    asks_one_side = pl.col("answers").is_not_null() & pl.col("body").is_null()
    texts = target.fields.select("file", "text", "answers", "body")
    keys = texts.compute(pl.col("file", "text").hash(), asks_one_side)
    is_evidence = pl.col("text").is_first_distinct().over("file") & ~pl.col("answers")
    positive = np.where(keys.select(is_evidence).to_series().to_numpy(), positive, np.nan)
    fields = target.fields.select("rating", "stars").collect()
    readings, parts, start = [], [], 0
    for reading in target.readings:
        rows = slice(start, start := start + reading.records)
        part = fields[rows]
        if reading.rating is not None:
            check = _Check(reading, target.records.rows(rows.start, rows.stop), positive[rows])
            is_users = target.overrides.rating is not None or target.overrides.scale is not None
            reading, part = check.remark(part) if is_users else check.correct(part)
        readings.append(reading)
        parts.append(part)
    if readings == target.readings:
        return target
    checked = pl.concat(parts)
    verified = target.fields if checked.equals(fields) else target.fields.beside(checked)
    return replace(target, readings=readings, fields=verified)


@dataclass(frozen=True)
class _Check:
    """One file's reading and records, and the tone of each record."""

    reading: Reading
    records: Parts
    positive: Floats

    def remark(self, fields: pl.DataFrame) -> tuple[Reading, pl.DataFrame]:
        """The user's own choice stands."""
        fit = _Fit.of(fields["rating"], self.positive)
        if not (fit.is_reversed or fit.is_unrelated):
            return self.reading, fields
        note = f'"{self.reading.rating}" doesn\'t rise with the tone of the texts.'
        note += " If low is best, give --scale from worst to best." * fit.is_reversed
        return replace(self.reading, notes=[*self.reading.notes, note]), fields

    def correct(self, fields: pl.DataFrame) -> tuple[Reading, pl.DataFrame]:
        name, (low, high) = str(self.reading.rating), self.reading.scale or (0, 0)
        fit = _Fit.of(fields["rating"], self.positive)
        if fit.is_reversed:
            note = f'In "{name}" the best rating is {low:g}, so its scale is turned round.'
            return self._with(fields, name, self._parsed(name, (high, low)), note)
        if fit.low > _RELATED and (start := self._start_of_scale(name, fields)) is not None:
            meaning = "means unrated" if start else "is the worst rating"
            note = f'By their texts, a 0 in "{name}" {meaning}.'
            return self._with(fields, name, self._parsed(name, (start, high)), note)
        # The standard question's meaning is certain, however little the comments follow it.
        if fit.high > 2 * _RELATED or self.reading.is_nps:
            return self.reading, fields
        note = f'"{name}" doesn\'t follow the tone of the texts'
        if other := self._stand_in(name, max(fit.high, _RELATED)):
            note += f', so "{other}" is the rating.'
            return self._with(fields, other, self._parsed(other), note)
        if fit.is_unrelated:
            return self._with(fields, None, None, f"{note}, so it is not used. --rating keeps it.")
        return self.reading, fields

    def _start_of_scale(self, name: str, fields: pl.DataFrame) -> float | None:
        """0 or 1, if the texts that go with a 0 show that the reader took it the wrong way."""
        low, high = self.reading.scale or (0, 0)
        is_zero = as_values(self.records[name]).str.contains(r"^0(?:[.,]0+)?$").fill_null(False)
        tone = pl.Series(self.positive, nan_to_null=True)
        zeros, poor = tone.filter(is_zero), tone.filter((fields["stars"] == "negative") & ~is_zero)
        if (
            self.reading.is_nps
            or high < 5
            or min(zeros.count(), poor.count()) < _LEAST_OF_EACH_TONE
        ):
            return None
        gap = np.nanmean(zeros.to_numpy()) - np.nanmean(poor.to_numpy())
        return 1 if low == 0 and gap > 0.35 else 0 if low > 0 and gap < 0.05 else None

    def _stand_in(self, name: str, to_beat: float) -> str | None:
        """The other column that follows the texts, and clearly more closely than any third."""
        others = [other for other in self.reading.rating_candidates if other != name]
        fits = {other: _Fit.of(self._parsed(other).values, self.positive) for other in others}
        following = {other: fit.value for other, fit in fits.items() if fit.low > to_beat}
        closest = max(following.values(), default=0.0)
        best = [other for other, value in following.items() if value > closest - _CLEARLY_CLOSER]
        if best[1:]:
            names = ", ".join(f'"{other}"' for other in best)
            raise CrosstoneError(
                f'In {self.reading.name}, "{name}" doesn\'t follow the tone of the texts, but '
                f"{names} do. Name the rating with --rating, or pass --rating none."
            )
        return next(iter(best), None)

    def _parsed(self, name: str, scale: tuple[float, float] | None = None) -> Ratings:
        return parse_ratings(self.records[name], self.reading.rating_candidates[name], scale)

    def _with(
        self, fields: pl.DataFrame, name: str | None, ratings: Ratings | None, note: str
    ) -> tuple[Reading, pl.DataFrame]:
        """The reading and the fields with other ratings, or with none."""
        old = self.reading
        outdated = self._parsed(str(old.rating)).notes
        notes = [kept for kept in old.notes if kept not in outdated]
        reading = replace(
            old,
            rating=name,
            scale=ratings.scale if ratings else None,
            is_nps=bool(ratings and ratings.is_nps),
            unread=[column for column in (*old.unread, str(old.rating)) if column != name],
            notes=[*notes, note, *(ratings.notes if ratings else [])],
        )
        return reading, fields.with_columns(
            rating=ratings.values if ratings else pl.lit(None, pl.Float64),
            stars=ratings.stars if ratings else pl.lit(None, pl.String),
        )
