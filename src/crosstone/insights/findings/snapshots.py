"""The counts of one period, and the form in which a saved model keeps them."""

import datetime
import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.measures import Subject, bin_sizes
from crosstone.insights.findings.periods import date_span
from crosstone.insights.findings.score import Score, score_of
from crosstone.insights.findings.tally import LENGTH_BANDS, Tally


@dataclass(frozen=True)
class Period:
    """One side of a comparison.

    Attributes
    ----------
    file : str or None
        Its file, if the files are the periods.
    reviews : int
        How many of its reviews were counted.
    first_date, last_date : datetime.date or None
        The dates that it covers.
    score : Score or None
        The score of its rated records.
    """

    file: str | None
    reviews: int
    first_date: datetime.date | None
    last_date: datetime.date | None
    score: Score | None


@dataclass(frozen=True)
class Snapshot:
    """A period's reviews in each band of length: all of them, and those of each subject."""

    period: Period
    sizes: Ints
    counts: dict[Subject, Ints]
    fingerprint: str

    @classmethod
    def of(
        cls,
        tally: Tally,
        evidence: Evidence,
        file: str | None = None,
        after: datetime.date | None = None,
    ) -> "Snapshot":
        """Of all the records, or only those of one file, or those after a date."""
        chosen = pl.col("file") == file if file else pl.col("record").is_not_null()
        if after:
            chosen &= (pl.col("date") > after).fill_null(False)
        inside = tally.reviews.select(chosen).to_series().to_numpy()
        bands, records = np.where(inside, tally.length_bands, -1), tally.records.filter(chosen)
        first, last = date_span(records["date"]) or (None, None)
        measures = (*tally.measures, *tally.themes)
        return cls(
            Period(file, int(inside.sum()), first, last, score_of(records, evidence)),
            bin_sizes(bands, LENGTH_BANDS),
            {measure.subject: measure.counts(bands, LENGTH_BANDS) for measure in measures},
            fingerprint(records),
        )

    def to_json(self) -> dict[str, Any]:
        """Without the file's name, which could be anything."""
        dates = self.period.first_date, self.period.last_date
        return {
            "fingerprint": self.fingerprint,
            "dates": [date and date.isoformat() for date in dates],
            "score": self.period.score and asdict(self.period.score),
            "reviews": self.sizes.tolist(),
            "subjects": [
                {**subject._asdict(), "reviews": counts.tolist()}
                for subject, counts in self.counts.items()
            ],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Snapshot":
        first, last = (date and datetime.date.fromisoformat(date) for date in stored["dates"])
        score = stored["score"] and Score(**stored["score"])
        counts = {
            Subject(*(row[name] for name in Subject._fields)): np.array(row["reviews"])
            for row in stored["subjects"]
        }
        period = Period(None, sum(stored["reviews"]), first, last, score)
        return cls(period, np.array(stored["reviews"]), counts, stored["fingerprint"])


def fingerprint(records: pl.DataFrame) -> str:
    """Tells the same export again, in any order, from its lengths, ratings and dates alone."""
    columns = records.select(
        pl.col("length", "rating", "date").to_physical().cast(pl.Float64).fill_null(-1).sort()
    )
    return hashlib.sha256(columns.to_numpy().tobytes()).hexdigest()
