"""Branch and bound on the MILP for one part, from a plan found by local search."""

import heapq
from itertools import count

import numpy as np

from companion.arrays import Bools
from ids.solvers.dataflow import Flow
from ids.solvers.local import improve
from ids.solvers.relaxation import Relaxation
from ids.solvers.work import Work

TOLERANCE = 1e-11  # Status.OPTIMAL means that no plan is cheaper by more than this share
WHOLE = 1e-9  # nearer than this to 0 or 1, a variable is not worth branching on
FIRST_PLAN = 0.25  # of the work, at most
BOUNDING = 0.85  # of the work, so that an unfinished solution can still be made into a plan


def branch_and_bound(flow: Flow, work: Work) -> tuple[Bools, float, float]:
    """Return the best plan found, its cost, and a lower bound on the cost of every plan."""
    best, bounding = flow.x < np.inf, work.portion(BOUNDING)
    cost = improve(flow, best, work.portion(FIRST_PLAN))
    floor = float(np.minimum(flow.x, flow.v * flow.y).sum())
    relaxation, serial = None, count()
    waiting: list[tuple[float, int, dict[int, int]]] = [(floor, 0, {})]  # least bound first
    closed = np.inf  # the least bound of the subproblems that were not split

    while waiting and waiting[0][0] < cost * (1 - TOLERANCE) < np.inf and bounding.remains():
        relaxation = relaxation or Relaxation(flow, best, cost, bounding)
        inherited, _, fixed = heapq.heappop(waiting)
        bound, deleted = relaxation.solve(fixed, enough=cost * (1 - TOLERANCE))  # steps 1 and 2
        bound = max(bound, inherited)
        if bound >= cost * (1 - TOLERANCE):
            continue
        rounded = deleted < 0.5  # step 3
        if (rounded_cost := improve(flow, rounded, work)) < cost:
            best, cost = rounded, rounded_cost
        doubt = np.minimum(deleted, 1 - deleted)
        if cost < relaxation.ceiling / 8:  # the scale was too coarse to trust: start afresh
            relaxation, waiting, closed = None, [(floor, 0, {})], np.inf
        elif doubt.max() < WHOLE:
            closed = min(closed, bound)
        else:  # step 4, on the dataset with the most storage cost in doubt
            d = int(np.where(doubt < WHOLE, -1, doubt * np.minimum(flow.x, cost)).argmax())
            for fate in (0, 1):
                heapq.heappush(waiting, (bound, next(serial), fixed | {d: fate}))

    return best, cost, min([cost, closed, *(bound for bound, _, _ in waiting)])
