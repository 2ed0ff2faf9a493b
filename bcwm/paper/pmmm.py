"""Alg. 1, PMMM: a pipeline's least makespan under a budget, to within a factor 1 + ε1."""

from bisect import bisect_left

import numpy as np

from bcwm.core.arrays import Tables
from bcwm.core.knapsack import relax
from bcwm.core.tables import fastest
from bcwm.paper.rounding import fill_table, read_plan
from companion.arrays import Ints

EPSILON_1 = 0.05


def pmmm(tables: Tables, budget: float, epsilon: float | None = None) -> Ints:
    """Choose options for jobs that run one after another, within a budget of ``e_min`` or more."""
    path = np.arange(len(tables.first) - 1)
    lower, upper = bracket(tables, budget)
    if lower == 0:
        return fastest(tables)
    unit = (EPSILON_1 if epsilon is None else epsilon) * lower / len(path)
    least = fill_table(tables, path, unit, 0, int(upper / unit) + 1)  # lines 1 and 2
    # The last cell holds an affordable plan, even if a rounding error in its sum says otherwise.
    affordable = least[-1] <= max(budget, least[-1, -1])
    return read_plan(tables, path, unit, least, int(affordable.argmax()))


def bracket(tables: Tables, budget: float) -> tuple[float, float]:
    """Bounds with ``lower <= OPT <= upper <= 2 * lower``.

    ``lower`` is the least ``max(cap, LP(cap))``, where ``LP(cap)`` is the knapsack's LP bound over
    the options that take at most ``cap``. The LP bound alone can be any distance below OPT.
    """
    best = relax(tables, budget)
    lower = best.bound
    if tables.time.max() > lower:  # otherwise the largest cap, which removes nothing, is the best
        caps = np.unique(tables.time).tolist()
        crossing = bisect_left(caps, True, key=lambda cap: relax(tables, budget, cap).bound <= cap)
        either_side = caps[max(crossing - 1, 0) : crossing + 1]
        relaxed = {cap: relax(tables, budget, cap) for cap in either_side}
        lower, cap = min((max(cap, relaxed[cap].bound), cap) for cap in either_side)
        best = relaxed[cap]
    return lower, float(tables.time[best.choice].sum())
