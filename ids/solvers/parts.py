"""Settle what is plain, split what is left into parts, and give each part its best method."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from companion.arrays import Bools, Ints
from companion.plans import Status
from ids.check import costs
from ids.problem import Problem
from ids.solvers.brute import cheapest_plan
from ids.solvers.dataflow import Flow
from ids.solvers.settle import undecided
from ids.solvers.tree import solve_trees
from ids.solvers.work import Progress, Work

FEW = 12  # so few datasets that trying every plan is quicker than starting HiGHS
LEAST_SHARE = 0.5  # of the work that is left, for each part, as most need far less
TREE_SHARE = 0.7  # if the dynamic programme needs more, a search finds a fair plan with the rest


def solve(
    problem: Problem, time_limit: float | None = None, progress: Progress | None = None
) -> tuple[Bools, float | None, Status]:
    """Return a plan for any DAG, a lower bound unless the plan is optimal, and the status."""
    work = Work(time_limit, len(problem), progress)
    stored, datasets, flow = undecided(problem)
    parts = [(datasets[own], part) for own, part in split(flow)]
    waiting, unproven = sum(len(own) for own, _ in parts), []
    for own, part in parts:
        stored[own], bound = solve_part(part, work.portion(max(len(own) / waiting, LEAST_SHARE)))
        waiting -= len(own)
        if bound is not None:
            unproven.append((own, bound))
    if not unproven:
        return stored, None, Status.OPTIMAL
    least = costs(problem, stored)
    for own, bound in unproven:
        least[own] = bound / len(own)
    status = Status.TIME_LIMIT if work.timed and work.cut_short else Status.FEASIBLE
    return stored, math.fsum(least) * (1 - 1e-12), status  # with room for rounding


def split(flow: Flow) -> Iterator[tuple[Ints, Flow]]:
    """Yield the connected parts that hold a choice, each with its datasets.

    First come all the out-trees as one forest, then the mirror image of all the in-trees as
    another, and then each other part, smallest first.
    """
    if np.isinf(flow.x).all():  # as in many real dataflows, no choice is left
        return
    arcs = np.ones(len(flow.parent)), flow.parent, flow.first
    _, label = connected_components(sparse.csr_array(arcs, (len(flow.x),) * 2), directed=False)

    def any_in_part(marked: Bools) -> Bools:
        return np.bincount(label, marked)[label] > 0

    has_choice, joins = any_in_part(flow.x < np.inf), any_in_part(np.diff(flow.first) > 1)
    forks = any_in_part(np.bincount(flow.parent, minlength=len(label)) > 1)
    if len(out_trees := np.flatnonzero(has_choice & ~joins)):
        yield out_trees, flow.select(out_trees)
    if len(in_trees := np.flatnonzero(has_choice & joins & ~forks)):
        yield in_trees[::-1], flow.select(in_trees).mirrored()
    by_size = np.lexsort((label, np.bincount(label)[label]))
    others = by_size[(has_choice & joins & forks)[by_size]]
    in_a_row = flow.select(others)
    borders = np.flatnonzero(np.diff(label[others], prepend=-1, append=-1))
    for start, end in pairwise(borders.tolist()):
        yield others[start:end], in_a_row.window(start, end)


def solve_part(part: Flow, work: Work) -> tuple[Bools, float | None]:
    """Return a plan for one part, and a lower bound unless that plan is optimal."""
    is_forest = np.diff(part.first).max() <= 1
    if is_forest and (plan := solve_trees(part, work.portion(TREE_SHARE))) is not None:
        return plan, None
    if len(part.x) <= FEW:
        return cheapest_plan(part), None
    from ids.solvers.windows import whole_then_windows  # HiGHS loads only if a part needs it

    return whole_then_windows(part, work)
