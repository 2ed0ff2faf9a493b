"""Hard problems rewritten as workflows, each with the way back from a plan to a solution.

Every workflow here goes through the real job model. Its cloud has one class with a one-core and a
two-core VM, and its units make the numbers plain: a core does one unit of work a second.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from bcwm.check import fits
from bcwm.cloud import COLUMNS, CONTINUOUS
from bcwm.job import Job
from bcwm.methods import solve
from bcwm.plan import Plan
from bcwm.problem import Problem

Item = tuple[float, float]  # value and weight


class Reduction(NamedTuple):
    """The question: is there a plan within ``budget`` that ends by ``deadline``?

    ``back`` turns such a plan into a solution of the problem that the question came from.
    """

    problem: Problem
    budget: float
    deadline: float
    back: Callable[[Plan], Any]

    def witness(self) -> Plan | None:
        """A plan that answers yes, found by the exact method, or None if the answer is no."""
        if not fits(self.problem.least_expense, self.budget):
            return None
        plan = solve(self.problem, budget=self.budget, method="exact")
        return plan if fits(plan.makespan, self.deadline) else None


def knapsack_as_printed(
    classes: Sequence[Sequence[Item]], capacity: float, goal: float, priced_by: int = 0
) -> Reduction:
    """The construction in the paper's proof of its Theorem 1, which can give the wrong answer.

    It asks for a price for each class, but a cloud has one: that of class ``priced_by``. The
    other arguments are those of ``knapsack``.
    """
    pairs = _heavier_first(classes, capacity, goal)
    for (o1, q1), (o2, q2) in pairs:
        if not (o1 > o2 and q1 > q2 > 0):
            raise ValueError("the printed construction needs o1 > o2 and q1 > q2 > 0 in each class")
    prices = [printed_price(pair) for pair in pairs]
    workloads = {k: [q1, 2 * q2] for k, ((_, q1), (_, q2)) in enumerate(pairs)}
    budget = math.fsum(p * q1 + o1 for p, ((o1, q1), _) in zip(prices, pairs, strict=True)) - goal
    problem = _workflow(workloads, pairwise(workloads), prices[priced_by])
    return Reduction(problem, budget, capacity, lambda plan: _items(plan, pairs))


def printed_price(pair: Sequence[Item]) -> float:
    """The price of a core that the paper's construction needs for one class."""
    (o1, q1), (o2, q2) = pair
    if 2 * q2 == q1:
        raise ValueError(f"the printed price divides by zero for the weights {q1} and {q2}")
    return (o1 - o2) / (2 * q2 - q1)


def knapsack(classes: Sequence[Sequence[Item]], capacity: float, goal: float) -> Reduction:
    """Two-choice knapsack as a pipeline. A plan maps back to a list of one item from each class.

    Args:
        classes: Pairs of ``(value, weight)`` items.
        capacity: The most that the chosen items may weigh.
        goal: The least that they must be worth.
    """
    pairs, workloads = [], {}
    times, expenses = [capacity], [-goal]
    for k, (heavy, light) in enumerate(_heavier_first(classes, capacity, goal)):
        if heavy[0] <= light[0] or heavy[1] == light[1]:  # one item is as good in both ways
            heavy = light = max(light, heavy, key=lambda item: item[0])
        (o1, q1), (o2, q2) = heavy, light
        dq, do = q1 - q2, o1 - o2
        workloads[k] = [2 * dq + do, 2 * (dq + do)]  # one task: heavy; two tasks: light
        times.append(dq + do - q2)  # the constant a
        expenses.append(2 * dq + do + o1)  # the constant b
        pairs.append((heavy, light))
    problem = _workflow(workloads, pairwise(workloads))
    budget, deadline = math.fsum(expenses), math.fsum(times)
    return Reduction(problem, budget, deadline, lambda plan: _items(plan, pairs))


def vertex_cover(graph: nx.Graph, size: int) -> Reduction:
    """VERTEX COVER as a workflow. A plan maps back to a cover of at most ``size`` vertices."""
    workloads: dict[Hashable, list[float]] = {("vertex", v): [3, 4] for v in graph}
    edges, arcs = nx.Graph(graph).edges, []
    for u, v in edges:
        x, y, z = ("x", u, v), ("y", u, v), ("z", u, v)
        workloads |= {x: [5, 6], y: [3, 4], z: [4]}
        arcs += [(("vertex", u), x), (x, y), (("vertex", v), z), (z, y)]
    least_expense = sum(loads[0] for loads in workloads.values())

    def cover(plan: Plan) -> set[Hashable]:  # the split vertices, and one end of each bare edge
        tasks = plan.schedule["tasks"].to_dict()
        split = {v for v in graph if tasks["vertex", v] == 2}
        return split | {u for u, v in edges if u not in split and v not in split}

    return Reduction(_workflow(workloads, arcs), least_expense + len(edges) + size, 9, cover)


def _workflow(
    workloads: Mapping[Any, Sequence[float]], arcs: Iterable[Sequence[Any]], price: float = 1
) -> Problem:
    """Jobs on cores that cost ``price`` a second. A unit of work is 1e9 cycles at 1 GHz."""
    vms = [(f"{cores}-core", "cpu", 1, cores, cores, 3600 * price * cores) for cores in (1, 2)]
    jobs = {name: Job([1e9 * load for load in loads]) for name, loads in workloads.items()}
    catalog = pd.DataFrame(vms, columns=COLUMNS)
    return Problem.from_jobs(jobs, arcs, catalog=catalog, billing=CONTINUOUS)


def _heavier_first(
    classes: Sequence[Sequence[Item]], capacity: float, goal: float
) -> list[list[Item]]:
    if not math.isfinite(capacity + goal):
        raise ValueError(f"the capacity and the goal must be finite, not {capacity} and {goal}")
    for k, pair in enumerate(classes):
        if [len(item) for item in pair] != [2, 2] or not math.isfinite(sum(map(sum, pair))):
            raise ValueError(f"class {k} needs two items, each a finite value and weight")
    return [sorted(pair, key=lambda item: -item[1]) for pair in classes]


def _items(plan: Plan, pairs: Sequence[Sequence[Item]]) -> list[Item]:
    tasks = plan.schedule["tasks"]
    return [pair[tasks[k] - 1] for k, pair in enumerate(pairs)]
