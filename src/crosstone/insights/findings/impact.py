"""The points of the user's score that each theme goes with."""

import numpy as np
import polars as pl
from scipy.sparse import csc_array
from scipy.special import erfcx

from crosstone.arrays import Floats, Ints
from crosstone.insights.findings import regression
from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.noise import Z_95
from crosstone.insights.findings.score import Score, points
from crosstone.insights.findings.tally import Tally

_SCHEMA = dict.fromkeys(("impact", "impact_low", "impact_high"), pl.Float64)
_FEWEST_RATED = 10
_MOST_GROUPS = 30


def impacts(tally: Tally, evidence: Evidence, score: Score | None) -> pl.DataFrame:
    """For each of the tally's themes, the points gained if it went away, with a 95% interval.

    Someone who is let down gives a bare verdict and holds back praise, so allowing for those would
    hide what the fault costs. Verdicts are never allowed for, and praise only to weigh praise.
    """
    table = np.full((len(tally.themes), len(_SCHEMA)), np.nan)
    given = tally.reviews.select(points(evidence)).to_series().to_numpy()
    rated = ~np.isnan(given)
    if score and rated.sum() >= _FEWEST_RATED and np.ptp(given[rated]) > 0:
        span, terms = score.best - score.worst, _Terms(tally)
        outcomes = (given - score.worst) / span
        for kinds, sign in ((("complaint", "request"), 1), (("praise",), -1)):
            columns = {index: column for kind in kinds for index, column in terms.add(kind)}
            weighed = [index for index in columns if rated[tally.themes[index].rows].any()]
            if weighed:
                chosen = [columns[index] for index in weighed]
                sums = _gains(terms.design()[rated], outcomes[rated], terms.families, chosen, sign)
                table[weighed] = sums * span / score.rated
    table[:, 1:].sort()  # For praise, the ends of the interval have changed places.
    # Adding zero turns -0.0 into 0.0.
    return pl.DataFrame(table + 0.0, _SCHEMA, orient="row").fill_nan(None)


class _Terms:
    """The columns of the regression, as the reviews in each. It starts with their groups."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        names, codes = tally.groups(tally.peers)
        groups = range(min(len(names), _MOST_GROUPS) if len(names) > 1 else 0)
        self._rows: list[Ints] = [np.arange(tally.reviews.height)]
        self.families = [0]
        self._add_family([np.flatnonzero(codes == group) for group in groups])

    def add(self, kind: str) -> list[tuple[int, int]]:
        """Add a kind's themes and its other specific opinions. Gives each theme's column."""
        themes = {
            i: theme.rows
            for i, theme in enumerate(self._tally.themes)
            if theme.subject.kind == kind
        }
        columns = [(index, column) for column, index in enumerate(themes, len(self._rows))]
        is_other = (pl.col("kind") == kind) & ~pl.col("themed") & ~pl.col("vague")
        others = self._tally.clauses.reduce(lambda part: part.filter(is_other)[["row"]].unique())
        self._add_family([*themes.values(), others["row"].to_numpy()])
        return columns

    def design(self) -> csc_array:
        starts = np.cumsum([0, *map(len, self._rows)])
        return csc_array((np.ones(starts[-1]), np.concatenate(self._rows), starts))

    def _add_family(self, rows: list[Ints]) -> None:
        self.families += [self.families[-1] + 1] * len(rows)
        self._rows += rows


def _gains(
    design: csc_array, outcomes: Floats, families: list[int], chosen: list[int], sign: int
) -> Floats:
    """What the outcomes would gain without each chosen column, which has this sign or is zero."""
    gains, errors = regression.fit(design, outcomes, np.array(families)).gains()
    # Nobody can move further than the end of the scale.
    room = (1 - outcomes if sign > 0 else outcomes) @ design
    sizes = _at_least_zero(sign * gains[chosen], errors[chosen])
    bounded: Floats = sign * np.minimum(sizes, room[chosen, None])
    return bounded


def _at_least_zero(gains: Floats, errors: Floats) -> Floats:
    """Each estimate and its interval, given that mending a fault cannot lower the score.

    The estimate is the mean of the normal distribution cut off at zero. Where the ratings tell
    little, it grows with the number of reviews, so noise does not put a small theme first.
    """
    expected = gains + errors * np.sqrt(2 / np.pi) / erfcx(-gains / errors / np.sqrt(2))
    low = np.maximum(gains - Z_95 * errors, 0)
    # Cut off far out in its tail, the distribution is exponential: 95% lies below three means.
    high = np.maximum(gains + Z_95 * errors, np.where(gains < 0, 3 * expected, 0))
    return np.column_stack([expected, low, high])
