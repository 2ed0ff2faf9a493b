"""A pipeline, exactly: merge its jobs in series, but keep only plans close to the LP's.

At the LP's price of money, an option's *regret* is how much more it costs than its job's best.
A plan is slower than the LP by at least the sum of its regrets, so few options can be in the best.
"""

import math

import numpy as np

from bcwm.core.arrays import ROUNDING, TOLERANCE, Tables
from bcwm.core.knapsack import relax
from bcwm.solvers.fronts import Front, in_series, unfold
from bcwm.solvers.tuning import Tuning
from companion.arrays import Bools, Ints

STEEPEST = 1e200  # time per dollar; any more, and its product with an expense could overflow


def solve(tables: Tables, budget: float, deadline: float, tuning: Tuning) -> tuple[Ints, float]:
    """The best choice within the finite limit, and its gap: 0 unless the fronts grew too long."""
    first, time, expense = tables
    if budget == math.inf:  # time and expense change places; reversing the rows keeps them sorted
        swapped = Tables(len(time) - first[::-1], expense[::-1].copy(), time[::-1].copy())
        choice, gap = solve(swapped, deadline, budget, tuning)
        return len(time) - 1 - choice[::-1], gap

    relaxed, price, base = relax(tables, budget)
    if price > STEEPEST:
        return base, math.inf
    priced = time + price * expense
    regret = priced - priced[base].repeat(first[1:] - first[:-1])
    regret[base] = math.inf
    least = np.minimum.reduceat(regret, first[:-1]).clip(0)  # of changing each job
    order, choice, regret[base] = least.argsort(), base, 0
    # Allow more and more regret, until no plan with more could beat the best that was found.
    for most in sorted({least[order[:count][-1]] for count in tuning.undecided} | {math.inf}):
        length = time[choice].sum()
        most = min(most, length - relaxed) + ROUNDING * (length + price * budget)
        jobs = order[least[order] <= most]
        front, whole = _front(tables, base, jobs, regret <= most, price, most, tuning)
        soonest = front.time[front.expense <= budget][:1] * (1 + ROUNDING)  # or as good as
        for plan in front.time.searchsorted(soonest[soonest <= length * (1 + TOLERANCE)], "right"):
            choice = unfold([(front, plan - 1)], base.copy())
        if not whole or time[choice].sum() <= relaxed + most:
            break
    return choice, 0.0 if whole else time[choice].sum() / max(relaxed, 1e-300) - 1 + TOLERANCE


def _front(
    tables: Tables, base: Ints, jobs: Ints, usable: Bools, price: float, most: float, tuning: Tuning
) -> tuple[Front, bool]:
    """The plans that change only ``jobs``, with at ``most`` so much regret; and if that is all."""
    (first, time, expense), pairs = tables, tuning.all_pairs
    whole, jobs = len(jobs) <= tuning.most_undecided, jobs[: tuning.most_undecided]
    length, cost = (math.fsum(values[np.delete(base, jobs)].tolist()) for values in (time, expense))
    front, most = Front(np.array([length]), np.array([cost])), most + length + price * cost
    for left, job in reversed(list(enumerate(jobs.tolist(), 1))):  # so fronts grow late
        rows = first[job] + usable[first[job] : first[job + 1]].nonzero()[0]
        room = max(min(tuning.most_pairs, pairs / left) // len(rows), 1)
        if (step := math.ceil(len(front.time) / room)) > 1:  # thin it out, but keep the cheapest
            kept, whole = slice((len(front.time) - 1) % step, None, step), False
            front = Front._make([*(column[kept] for column in front[:3]), *front[3:]])
        pairs -= len(front.time) * len(rows)
        most += time[base[job]] + price * expense[base[job]]
        options = Front(time[rows], expense[rows], rows, job)
        front = in_series(front, options, lambda t, e: t + price * e <= most)  # noqa: B023
    return front, whole
