"""Means with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)
_LEAST_FOR_BOOTSTRAP = 10


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean_of(scores: Sequence[float], top: float) -> Estimate:
    """Wilson's interval for passes and failures, and a bootstrap for grades.

    Grades that are few or all alike get Wilson's too: it errs on the wide side, where a bootstrap would be too narrow.
    """
    mean, count = statistics.fmean(scores), len(scores)
    if count < _LEAST_FOR_BOOTSTRAP or len(set(scores)) == 1 or set(scores) <= {0, top}:
        share, spread = min(mean / top, 1), _Z**2 / count
        centre, half = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
        low, high = (top * (centre + side) / (1 + spread) for side in (-half, half))
    else:
        import numpy as np

        dice, values = np.random.default_rng(0), np.sort(scores)
        low, high = np.quantile([dice.choice(values, count).mean() for _ in range(2000)], (0.025, 0.975))
    return Estimate(mean, min(max(float(low), 0), mean), max(min(float(high), top), mean))


def weighted(parts: Sequence[tuple[float, Estimate]]) -> Estimate:
    """The weighted mean of independent estimates. Their margins add in squares on each side (MOVER)."""
    total = sum(weight for weight, _ in parts)
    value = sum(weight * part.value for weight, part in parts) / total
    below = math.hypot(*(weight * (part.value - part.low) for weight, part in parts)) / total
    above = math.hypot(*(weight * (part.high - part.value) for weight, part in parts)) / total
    return Estimate(value, value - below, value + above)
