"""The user's own score in words, and how the ratings are spread."""

import math
from dataclasses import dataclass

import polars as pl

from crosstone.insights.findings import Evidence, Findings, Score
from crosstone.insights.findings.score import points
from crosstone.report.links import Row

_BANDS, _MOST_SINGLE_RATINGS = 5, 7
_NPS_BANDS = {
    100: ("Promoters", "positive"),
    0: ("Passives", "neutral"),
    -100: ("Detractors", "negative"),
}


@dataclass(frozen=True)
class Scale:
    """Spells out a score, and gains in it."""

    score: Score

    @property
    def is_nps(self) -> bool:
        return self.score.name == "nps"

    @property
    def is_share(self) -> bool:
        """Whether a rating is only good or bad, so that their mean is a percentage."""
        return (self.score.worst, self.score.best) == (0, 1)

    @property
    def name(self) -> str:
        if self.is_share:
            return "share of good ratings"
        return "Net Promoter Score" if self.is_nps else "average rating"

    @property
    def heading(self) -> str:
        return "NPS" if self.is_nps else "Rating"

    @property
    def unit(self) -> str:
        return "stars" if self.score.best == 5 else "points"

    def value(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.is_nps:
            return f"{round(value):+}".replace("-", "−") if round(value) else "0"
        return f"{value:.0%}" if self.is_share else f"{value:.{self._decimals}f}"

    def whole(self, value: float) -> str:
        return self.value(value) + (
            "" if self.is_nps or self.is_share else f" out of {self.score.best:g}"
        )

    def size(self, gain: float) -> str:
        """A number of points, without a sign."""
        return f"{abs(gain) * self._points:.{self._decimals}f}" if gain else "0"

    def gain(self, gain: float) -> str:
        least = 10**-self._decimals
        return f"<{least:g}" if abs(gain) * self._points < least / 2 else f"+{self.size(gain)}"

    def interval(self, theme: Row) -> str:
        low, high = sorted(abs(theme[end]) for end in ("impact_low", "impact_high"))
        # Rounded outwards, so that a narrow interval never shrinks to a point.
        step = 10**self._decimals * self._points
        ends = math.floor(low * step) / step, math.ceil(high * step) / step
        return " to ".join(map(self.size, ends))

    @property
    def _decimals(self) -> int:
        return 2 if (self.score.best - self.score.worst) * self._points <= 10 else 1

    @property
    def _points(self) -> int:
        """How many of the points that are shown make one of the scale's."""
        return 100 if self.is_share else 1


def rating_bands(evidence: Evidence, findings: Findings) -> list[Row]:
    """From best to worst: each band's label, `rated` records, listed `reviews` and `filter`."""
    if not findings.score:
        return []
    rated, rating = findings.tally.records.drop_nulls("rating"), pl.col("rating")
    if evidence.is_nps:
        band = points(evidence)
    elif rated["rating"].n_unique() <= _MOST_SINGLE_RATINGS:
        band = rating
    else:
        band = (rating / findings.score.best * _BANDS).round(6).ceil().clip(1, _BANDS)
    table = rated.group_by(band=band).agg(
        low=rating.min(),
        high=rating.max(),
        rated=pl.len(),
        reviews=pl.col("sentiment").count(),
        style=pl.col("stars").drop_nulls().mode().min().fill_null("neutral"),
    )
    bands: list[Row] = []
    for row in table.sort("band", descending=True).iter_rows(named=True):
        label = "–".join(dict.fromkeys(f"{row[end]:g}" for end in ("low", "high")))
        if evidence.is_nps:
            label, row["style"] = _NPS_BANDS[row["band"]]
        elif Scale(findings.score).is_share:
            label = {"1": "Good", "0": "Bad"}.get(label, label)
        elif findings.score.best == 5:
            label += " star" if label == "1" else " stars"
        bands.append(row | {"label": label, "filter": f"{row['low']}~{row['high']}"})
    return bands
