"""For a part too large to finish: cut it into windows, and solve each of them alone.

Dropping the arcs between windows makes no plan dearer, so the windows' bounds add up to a bound
on the part. Their plans, put together, are a good start for local search.
"""

import numpy as np

from companion.arrays import Bools
from ids.solvers.dataflow import Flow
from ids.solvers.local import improve
from ids.solvers.milp import BOUNDING, TOLERANCE, branch_and_bound
from ids.solvers.work import Work

# The first windows hold about this many arcs, and at least this many datasets.
ARCS, NARROWEST = 800, 100


def whole_then_windows(flow: Flow, work: Work) -> tuple[Bools, float | None]:
    """Return the best plan found, and a lower bound unless that plan is optimal."""
    size, bounding = len(flow.x), work.portion(BOUNDING)
    width = max(ARCS * size // max(len(flow.parent), 1), NARROWEST)
    best, cost, bound = branch_and_bound(flow, work.portion(0.5 if size > 2 * width else 1))
    while 2 * width < size and bound < cost * (1 - TOLERANCE) and bounding.remains():
        plan, floor = by_windows(flow, width, work.portion(BOUNDING))
        if (plan_cost := improve(flow, plan, work)) < cost:
            best, cost = plan, plan_cost
        bound, width = max(bound, floor), 4 * width
    return best, None if bound >= cost * (1 - TOLERANCE) else bound


def by_windows(flow: Flow, width: int, work: Work) -> tuple[Bools, float]:
    """Return a plan and a lower bound from windows of ``width`` consecutive datasets."""
    plan, bound = flow.x < np.inf, 0.0
    for start in range(0, len(plan), width):
        if not work.remains():
            break
        end = start + width
        share = work.portion(min(2 * width / (len(plan) - start), 1))  # twice what is fair
        plan[start:end], _, least = branch_and_bound(flow.window(start, end), share)
        bound += least
    return plan, bound
