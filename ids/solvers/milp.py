"""Branch and bound on the MILP for one part, from a plan found by local search."""

import heapq
from itertools import count

import numpy as np

from companion.arrays import Bools, Floats, Ints
from companion.compiling import light_kernel
from ids.solvers.dataflow import Flow
from ids.solvers.local import improve
from ids.solvers.relaxation import Relaxation
from ids.solvers.work import Work

TOLERANCE = 1e-11  # Status.OPTIMAL means that no plan is cheaper by more than this share
WHOLE = 1e-9  # nearer than this to 0 or 1, a variable is not worth branching on
IMPROVING = 0.25  # of the work that is left, at most, to improve one rounded solution
BOUNDING = 0.85  # of the work, so that an unfinished solution can still be made into a plan


def branch_and_bound(flow: Flow, work: Work) -> tuple[Bools, float, float]:
    """Return the best plan found, its cost, and a lower bound on the cost of every plan."""
    best, bounding = flow.x < np.inf, work.portion(BOUNDING)
    cost = improve(flow, best, work)
    floor = bound_by_arcs(flow)
    relaxation, serial = None, count()
    waiting: list[tuple[float, int, dict[int, int]]] = [(floor, 0, {})]  # least bound first
    closed = np.inf  # the least bound of the subproblems that were not split

    while waiting and waiting[0][0] < cost * (1 - TOLERANCE) and bounding.remains():
        relaxation = relaxation or Relaxation(flow, best, cost, bounding)
        inherited, _, fixed = heapq.heappop(waiting)
        bound, deleted = relaxation.solve(fixed, enough=cost * (1 - TOLERANCE))  # steps 1 and 2
        bound = max(bound, inherited)
        if bound >= cost * (1 - TOLERANCE):
            continue
        rounded = deleted < 0.5  # step 3
        if (rounded_cost := improve(flow, rounded, work.portion(IMPROVING))) < cost:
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


def bound_by_arcs(flow: Flow) -> float:
    """The local ratio bound, which counts when the relaxation is too large to solve.

    Each dataset pays at least the lesser of ``x`` and ``v y``. Beyond that, for each arc a plan
    pays to store one of its ends, or pays ``y v`` for the pair.
    """
    alone, child = np.minimum(flow.x, flow.v * flow.y), flow.child()
    dearest_first = np.argsort(-flow.x[flow.parent] - flow.x[child], kind="stable")
    parent, child = flow.parent[dearest_first], child[dearest_first]
    charges = charge_arcs(parent, child, flow.y[parent] * flow.v[child], flow.x - alone)
    return float(alone.sum() + charges.sum())


@light_kernel
def charge_arcs(parent: Ints, child: Ints, charges: Floats, unspent: Floats) -> Floats:
    """Cut each arc's charge to what is unspent of both its ends' storage costs, and spend it."""
    for arc in range(len(charges)):
        a, d = parent[arc], child[arc]
        charges[arc] = min(charges[arc], unspent[a], unspent[d])
        unspent[a] -= charges[arc]
        unspent[d] -= charges[arc]
    return charges
