"""Whether a difference between shares is more than chance would give."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, ndtri, xlogy

from crosstone.arrays import Bools, Floats, Ints

# The chance that a report on pure noise claims any change, and likewise any difference.
FALSE_ALARMS = 0.02
# Something seen fewer times can't be told from noise, and testing it would cost the rest power.
FEWEST_EVENTS = 8
# In a large file every wobble is significant, so a gap must also be large enough to matter.
_SMALLEST_GAP = 0.01
_SMALLEST_RATIO = 1.2
# Chance reaches this likelihood ratio less than once in 10^11 tries.
_BEYOND_DOUBT = 50.0
_WORDIER = 1.5
Z_95 = 1.96


def level_for(weight: float, all_weights: float) -> float:
    """One test's part of the false alarms (weighted Bonferroni), which is at most the whole."""
    return FALSE_ALARMS * min(1, weight / max(all_weights, 1))


def wilson(count: Ints, total: Ints | int) -> tuple[Floats, Floats]:
    """The 95% Wilson interval of each share."""
    size = np.maximum(total, 1)
    centre = count + Z_95**2 / 2
    reach = Z_95 * np.sqrt(count * (size - count) / size + Z_95**2 / 4)
    low, high = np.clip(np.array([centre - reach, centre + reach]) / (size + Z_95**2), 0, 1)
    return low, high


def matters(first: float, second: float) -> bool:
    """Whether two shares are far enough apart to be worth a reader's attention."""
    low, high = sorted((first, second))
    apart = high >= _SMALLEST_RATIO * low or 1 - low >= _SMALLEST_RATIO * (1 - high)
    return apart and high - low >= _SMALLEST_GAP


def follows_length(shares: Sequence[Floats], lengths: Sequence[Floats]) -> Bools:
    """Whether the side with more complaints may simply write more, and so mention more."""
    first_is_higher = shares[0] > shares[1]
    low, high = np.minimum(*shares), np.maximum(*shares)
    long, short = (np.where(first_is_higher, *pair) for pair in (lengths, lengths[::-1]))
    wordier: Bools = (long >= _WORDIER * short) & (high * short < _WORDIER * low * long)
    return wordier


def real_split(sizes: Ints, counts: Ints, level: float, fewest: int = 1) -> int | None:
    """Where a row of bins splits into two different shares: the first bin of the second part.

    `counts` of each bin's `sizes` reviews show the event, and each part needs `fewest` reviews.
    The answer is None unless shuffling the reviews would give so clear a split, anywhere, with a
    chance below `level`. With two bins this is an exact test of a two-by-two table.
    """
    total, events = int(sizes.sum()), int(counts.sum())
    seen, found = sizes.cumsum()[:-1], counts.cumsum()[:-1]
    allowed = np.flatnonzero((sizes[1:] > 0) & (seen >= fewest) & (total - seen >= fewest))
    if not allowed.size or events in (0, total):
        return None
    seen, found = seen[allowed], found[allowed]
    ratios = _likelihood_ratio(found, seen, events, total)
    best = int(ratios.argmax())
    clearest = float(ratios[best])
    # What fails as a single test fails as the best of many, so the exact sum is seldom needed.
    if clearest < ndtri(level / 2) ** 2:
        return None
    if not matters(found[best] / seen[best], (events - found[best]) / (total - seen[best])):
        return None
    if clearest < _BEYOND_DOUBT and _chance_of(clearest, seen, events, total) > level:
        return None
    return int(allowed[best]) + 1


def real_gap(sizes: Ints, counts: Ints, level: float) -> bool:
    """Whether two sides have different shares, by more than chance and by enough to matter."""
    return real_split(sizes, counts, level) is not None


def stand_out(sizes: Ints, counts: Ints, tested: Bools, level: float) -> list[int]:
    """The tested groups that have a real gap to all the others."""
    total, events = int(sizes.sum()), int(counts.sum())
    groups = np.flatnonzero(tested)
    ratios = _likelihood_ratio(counts[groups], sizes[groups], events, total)
    sides = np.column_stack([sizes, total - sizes]), np.column_stack([counts, events - counts])
    return [
        group
        for group in groups[ratios >= ndtri(level / 2) ** 2].tolist()
        if real_gap(sides[0][group], sides[1][group], level)
    ]


def holds_within(sizes: Ints, counts: Ints, level: float = 0.05) -> bool:
    """Whether the gap between two sides remains when each stratum is compared only with itself.

    Both arrays are strata by sides. This is the Cochran-Mantel-Haenszel test.
    """
    before, after = counts.sum(axis=0) / sizes.sum(axis=0)
    excess, variance = _mantel(np.stack([sizes - counts, counts], axis=1))
    if excess * np.sign(after - before) <= -ndtri(level / 2) * np.sqrt(variance):
        return False
    gap = excess / (sizes.prod(axis=1) / np.maximum(sizes.sum(axis=1), 1)).sum()
    return matters(before, before + gap)


def survives_length(sizes: Ints, counts: Ints, level: float) -> bool:
    """Whether a gap is more than a shift in review length. Both arrays are length bands by sides.

    People who complain write more, so holding length fixed would hide part of any real rise. It
    is held fixed only if most of its shift came by itself, among reviews alike in the event.
    """
    shift, variance = _mantel(np.stack([sizes - counts, counts]))
    whole, _ = _mantel(sizes[None])
    slight = abs(shift) <= max(Z_95 * variance**0.5, abs(whole) / 2)
    return slight or holds_within(sizes, counts, level)


def _mantel(table: Ints) -> tuple[float, float]:
    """How far the second side's sum of levels exceeds chance, and the variance of that sum.

    `table` counts reviews by stratum, level and side.
    """
    cells = table[table.sum(axis=1).all(axis=1)].astype(float)
    by_level, (first, second) = cells.sum(axis=2), cells.sum(axis=1).T
    total, levels = first + second, np.arange(table.shape[1])
    deviations = levels - (by_level @ levels / total)[:, None]
    squares = (by_level * deviations**2).sum(axis=1)
    variance = (first * second * squares / (total * (total - 1))).sum()
    return float((cells[:, :, 1] * deviations).sum()), float(variance)


def _likelihood_ratio(found: Ints, seen: Ints | int, events: int, total: int) -> Floats:
    def fit(count: Ints | int, size: Ints | int) -> Floats:
        best: Floats = xlogy(count, count / size) + xlogy(size - count, 1 - count / size)
        return best

    return 2 * (fit(found, seen) + fit(events - found, total - seen) - fit(events, total))


def _chance_of(ratio: float, splits: Ints, events: int, total: int) -> float:
    """The chance that shuffled reviews reach `ratio` at any split (Worsley's recursion).

    It follows the running count of events from split to split, dropping the paths that reach the
    ratio. What is left of those that end on the true total is the chance of never reaching it.
    """
    lowest, paths, previous = 0, np.ones(1), 0
    for seen in map(int, (*splits, total)):
        start, step = _binomial(seen - previous, events / total)
        paths = np.convolve(paths, step)
        found = lowest + start + np.arange(len(paths))
        alive = np.flatnonzero((found <= events) & (events - found <= total - seen))
        if seen < total:
            alive = alive[_likelihood_ratio(found[alive], seen, events, total) < ratio - 1e-7]
        if not alive.size:
            return 1.0
        lowest, paths, previous = int(found[alive[0]]), paths[alive], seen
    start, every_path = _binomial(total, events / total)
    return float(1 - paths[0] / every_path[events - start])


def _binomial(size: int, share: float) -> tuple[int, Floats]:
    """The first count that has any real chance, and the chances from there on."""
    reach = 9 * np.sqrt(size * share * (1 - share)) + 12
    count = np.arange(max(0, int(size * share - reach)), min(size, int(size * share + reach)) + 1)
    logs = count * np.log(share / (1 - share)) - gammaln(count + 1) - gammaln(size - count + 1)
    chances = np.exp(logs - logs.max())
    return int(count[0]), chances / chances.sum()
