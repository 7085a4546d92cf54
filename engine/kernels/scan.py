"""Kulldorff's Bernoulli scan statistic over windows that grow from each centre.

Window j of a centre holds the sites `members[starts[centre] : starts[centre] + j + 1]`.
"""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, inlined
from engine.kernels.lanes import (
    LANES,
    broadcast,
    first_row,
    less,
    load,
    store,
    without_first_row,
)


@inlined
def _log_likelihood_ratio(cases: int, size: int, all_cases: int, n: int, x_log_x: Array) -> float:
    """Of a higher rate inside the window than outside, against one rate everywhere."""
    if cases * n <= size * all_cases:
        return 0.0
    inside = x_log_x[cases] + x_log_x[size - cases] - x_log_x[size]
    outside = x_log_x[all_cases - cases] + x_log_x[n - size - all_cases + cases] - x_log_x[n - size]
    ratio: float = inside + outside - (x_log_x[all_cases] + x_log_x[n - all_cases] - x_log_x[n])
    return ratio


@hot_loop
def best_windows(
    starts: Array,
    members: Array,
    sizes: Array,
    cases: Array,
    x_log_x: Array,
    ratios: Array,
    lengths: Array,
) -> None:
    """Fill each centre's highest ratio, and the number of sites in that window."""
    n, all_cases = sizes.sum(), cases.sum()
    for centre in range(len(starts) - 1):
        inside = size = 0
        for place in range(starts[centre], starts[centre + 1]):
            inside += cases[members[place]]
            size += sizes[members[place]]
            ratio = _log_likelihood_ratio(inside, size, all_cases, n, x_log_x)
            if ratio > ratios[centre]:
                ratios[centre], lengths[centre] = ratio, place - starts[centre] + 1


@hot_loop
def highest_ratios(
    starts: Array,
    members: Array,
    sizes: Array,
    cases: Array,
    all_cases: int,
    x_log_x: Array,
    highest: Array,
    work: Array,
) -> None:
    """Fill `highest` (64) with the scan statistic of 64 shuffles: float32 (sites, 64) `cases`.

    A ratio is at most Pearson's χ², which takes no logarithm. Only the rare window whose χ² beats
    the best so far is worked out. `work` is float32 (2, 64).
    """
    n = sizes.sum()
    rate = all_cases / n
    for centre in range(len(starts) - 1):
        inside, size = broadcast(0.0, cases), 0
        for place in range(starts[centre], starts[centre + 1]):
            inside = inside + load(cases, members[place] * LANES)
            size += sizes[members[place]]
            # The slack covers rounding in float32.
            excess = inside - broadcast(size * rate * (1 - 1e-6) - 1e-3, cases)
            spread = broadcast(np.sqrt(size * (1 - size / n) * rate * (1 - rate)), cases)
            promising = less(load(work, 0) * spread, excess)
            if promising:
                store(work, LANES, inside)
            while promising:
                lane = first_row(promising)
                ratio = _log_likelihood_ratio(int(work[1, lane]), size, all_cases, n, x_log_x)
                if ratio > highest[lane]:
                    highest[lane], work[0, lane] = ratio, np.sqrt(ratio) * (1 - 1e-6)
                promising = without_first_row(promising)
