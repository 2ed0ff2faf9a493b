"""The ``auto`` method: reduce the workflow exactly, then bound and search what is left."""

import math

from bcwm.core.arrays import ROUNDING, TOLERANCE, Tables
from bcwm.core.paths import is_pipeline, makespan
from bcwm.core.request import Answer, Request
from bcwm.core.tables import expense, fastest
from bcwm.problem import Problem
from bcwm.solvers import pipeline
from bcwm.solvers.bracket import PRECISION, Bracket
from bcwm.solvers.reduction import Core
from bcwm.solvers.search import Search
from bcwm.solvers.tuning import DEFAULT, Tuning
from companion.arrays import Ints
from companion.compiling import clock
from companion.plans import Status


def solve(problem: Problem, request: Request, tuning: Tuning = DEFAULT) -> Answer:
    """A plan and a lower bound within ``tuning.gap`` of it, or as near as the work allows."""
    stop, (dag, tables) = clock() + (request.time_limit or math.inf), (problem.dag, problem.tables)
    answer, deadline = _solve(problem, request, tuning, stop), request.deadline
    # Added up in another order, the times of a very deep workflow can drift past the tolerance.
    while deadline and (late := makespan(dag, tables, answer[0]) - deadline) > ROUNDING * deadline:
        choice, sooner = fastest(tables), (request.deadline or 0) - 2 * late
        if sooner > problem.least_makespan:
            choice = _solve(problem, request := request._replace(deadline=sooner), tuning, stop)[0]
        answer = Answer(choice, answer.bound)
    if request.progress:
        request.progress(1.0)
    return answer


def lower_bound(problem: Problem, budget: float) -> float:
    """A makespan that no plan within the budget can beat: the flow's bound, with no search."""
    core = Core(problem, DEFAULT, max(budget, problem.least_expense) * (1 + TOLERANCE))
    bracket = Bracket(core, core.spare, math.inf)
    bracket.price(DEFAULT.flow_sweeps[-1])
    return bracket.bound


def _solve(problem: Problem, request: Request, tuning: Tuning, stop: float) -> Answer:
    budget, deadline = (math.inf if limit is None else limit for limit in request[:2])
    tables, gap = problem.tables, math.inf
    if is_pipeline(problem.dag):
        choice, gap = pipeline.solve(tables, budget, deadline, tuning)
    if gap > tuning.gap:
        core = Core(problem, tuning, budget, deadline)
        if len(core.network.tail) == len(core.network.into) - 2 and core.bits > tuning.short_bits:
            rows, gap = pipeline.solve(Tables(*core.network[3:]), core.spare, deadline, tuning)
        elif core.has_few_plans:
            rows, gap = _best_of_all(core, deadline), 0
        if gap > tuning.gap:
            return _search(Bracket(core, core.spare, deadline, stop), request)
        choice = core.choice(rows)
    found = makespan(problem.dag, tables, choice) if budget < math.inf else expense(tables, choice)
    return Answer(choice, found / (1 + gap), Status.FEASIBLE if gap > PRECISION else Status.OPTIMAL)


def _best_of_all(core: Core, deadline: float) -> Ints:
    (time, cost), first = core.network.every_plan(), core.network.first
    soonest, counts = time[cost <= core.spare].min() * (1 + ROUNDING), first[1:] - first[:-1]
    cost[time > (soonest if deadline == math.inf else deadline)] = math.inf
    return first[1:] - 1 - cost[::-1].argmin() // (counts.cumprod() // counts) % counts


def _search(bracket: Bracket, request: Request) -> Answer:
    core, rows = bracket.core, Search(bracket, request).run()
    bound = bracket.bound + (0 if bracket.timed else core.problem.least_expense - core.least)
    if not bracket.within(PRECISION):
        status = Status.TIME_LIMIT if clock() > bracket.stop else Status.FEASIBLE
        return Answer(core.choice(rows), bound, status)
    if bracket.timed:  # of the fastest plans, find a cheap one
        as_fast = Bracket(core, math.inf, bracket.found * (1 + ROUNDING), bracket.stop)
        as_fast.offer(rows)
        rows = Search(as_fast, request._replace(progress=None)).run()
    return Answer(core.choice(rows), bound, Status.OPTIMAL)
