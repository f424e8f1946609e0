"""Means with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_LOW_QUANTILE = 0.025
_HIGH_QUANTILE = 0.975
_Z = statistics.NormalDist().inv_cdf(_HIGH_QUANTILE)
_FEWEST_SCORES_FOR_BOOTSTRAP = 10
_BOOTSTRAP_SAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean_of(scores: Sequence[float], best_score: float) -> Estimate:
    """Return the mean, with Wilson's interval for passes and failures, and a bootstrap interval for grades.

    Grades that are few or all equal get Wilson's too: it errs on the wide side, where a bootstrap would be too narrow.
    """
    mean = statistics.fmean(scores)
    are_few = len(scores) < _FEWEST_SCORES_FOR_BOOTSTRAP
    are_equal = len(set(scores)) == 1
    are_pass_or_fail = set(scores) <= {0, best_score}
    if are_few or are_equal or are_pass_or_fail:
        low, high = _wilson_interval(mean, len(scores), best_score)
    else:
        low, high = _bootstrap_interval(scores)

    # Rounding can push an end off the scale, or past the mean.
    low = min(max(low, 0), mean)
    high = max(min(high, best_score), mean)
    return Estimate(mean, low, high)


def _wilson_interval(mean: float, count: int, best_score: float) -> tuple[float, float]:
    """Return Wilson's score interval for a proportion, scaled to run from 0 to `best_score`."""
    share = min(mean / best_score, 1)
    spread = _Z**2 / count
    centre = share + spread / 2
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low = best_score * (centre - margin) / (1 + spread)
    high = best_score * (centre + margin) / (1 + spread)
    return low, high


def _bootstrap_interval(scores: Sequence[float]) -> tuple[float, float]:
    """Return the interval of resampled means. With a fixed seed and sorted scores, it is the same in every run."""
    import numpy as np

    rng = np.random.default_rng(0)
    values = np.sort(scores)
    means = [rng.choice(values, len(values)).mean() for _ in range(_BOOTSTRAP_SAMPLES)]
    low, high = np.quantile(means, (_LOW_QUANTILE, _HIGH_QUANTILE))
    return float(low), float(high)


def weighted_mean(parts: Sequence[tuple[float, Estimate]]) -> Estimate:
    """Return the weighted mean of independent estimates. Their margins add in squares on each side.

    This is the method of variance estimates recovery (MOVER).
    """
    total_weight = sum(weight for weight, _ in parts)
    value = sum(weight * part.value for weight, part in parts) / total_weight
    below = math.hypot(*(weight * (part.value - part.low) for weight, part in parts)) / total_weight
    above = math.hypot(*(weight * (part.high - part.value) for weight, part in parts)) / total_weight
    return Estimate(value, value - below, value + above)
