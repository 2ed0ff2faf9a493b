"""``solve``, and the one table from method names to functions."""

import inspect
import math
import pkgutil
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from bcwm.check import fits
from bcwm.core.arrays import TOLERANCE
from bcwm.core.request import Answer, Request
from bcwm.plan import Plan
from bcwm.problem import Problem
from companion.arguments import blaming, check_method, check_time_limit, name_of
from companion.errors import InfeasibleError, InvalidPlanError

# Each is imported when it is first used. A solver maps (problem, request) to an Answer, and a
# heuristic maps (problem, budget) to a choice.
SOLVERS = {"auto": "bcwm.solvers.auto:solve", "exact": "bcwm.solvers.exact:solve"}
METHODS = SOLVERS | {
    "bawm": "bcwm.paper.methods:by_bawm",
    "cgg": "bcwm.paper.methods:by_cgg",
    "ggb": "bcwm.baselines.methods:by_ggb",
    "gr": "bcwm.baselines.methods:by_gr",
    "cpg-drop": "bcwm.baselines.methods:by_cpg_drop",
    "cpg-ratio": "bcwm.baselines.methods:by_cpg_ratio",
    "cpg-mixed": "bcwm.baselines.methods:by_cpg_mixed",
    "cpg-level": "bcwm.baselines.methods:by_cpg_level",
}

Method = str | Callable[..., Any]


def solve(
    problem: Problem,
    *,
    budget: float | None = None,
    deadline: float | None = None,
    method: Method = "auto",
    seed: int = 0,
    time_limit: float | None = None,
    progress: Callable[[float], None] | None = None,
) -> Plan:
    """Find the fastest plan within a budget, or the cheapest that meets a deadline.

    Args:
        problem: The workflow.
        budget: The most that the plan may cost. Give this or ``deadline``.
        deadline: The latest that the plan may end (``auto``, ``exact`` or your own method).
        method: ``auto`` (aims for a proven gap of 0.25%), ``exact``, the paper's ``bawm`` and
            ``cgg``, or a rival: ``ggb``, ``gr``, ``cpg-drop``, ``cpg-ratio``, ``cpg-mixed`` or
            ``cpg-level``.
            Or a function of your own, ``method(problem, budget)``, which returns a `Plan` or a
            dict from each job to a row number of ``problem.table(job)``. Under a deadline it is
            called as ``method(problem, deadline=deadline)``.
        seed: The same seed gives the same plan, unless the time limit cuts in.
        time_limit: Seconds after which ``auto`` and ``exact`` return their best so far.
        progress: Called now and then by ``auto`` with the share of its work that is done.

    Raises:
        InfeasibleError: If no plan meets the budget or deadline. It is a ``ValueError``, and its
            ``least`` is the least that can be met.
        InvalidPlanError: If your own method's plan breaks a rule.
        ValueError: If an argument is wrong, or the problem is past the method's limit.
        SolverError: If the method fails on good input.
    """
    if not isinstance(problem, Problem):
        raise ValueError(f"solve takes a Problem, not a {type(problem).__name__}: see bcwm.read")
    check_method(method, METHODS)
    if (budget is None) == (deadline is None):
        raise ValueError("give either a budget or a deadline")
    if deadline is not None and not _meets_deadlines(method):
        raise ValueError(
            f"method {name_of(method)!r} needs a budget; for a deadline use auto, exact or a "
            "function with a parameter named deadline"
        )
    check_time_limit(time_limit)
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"the seed must be a whole number, 0 or more, not {seed!r}")

    if budget is not None:
        limit = _limit("budget", budget, problem.least_expense, problem.greatest_expense)
        request = Request(limit, None, int(seed), time_limit, progress)
    else:
        limit = _limit("deadline", deadline, problem.least_makespan, problem.greatest_makespan)
        request = Request(None, limit, int(seed), time_limit, progress)
    asked: dict[str, Any] = {"method": name_of(method), "budget": budget, "deadline": deadline}
    if not isinstance(method, str):
        made = method(problem, budget) if deadline is None else method(problem, deadline=deadline)
        with blaming(method):
            return Plan.from_rows(problem, _rows(problem, made), **asked)
    run = pkgutil.resolve_name(METHODS[method])
    with blaming(method):
        answer = run(problem, request) if method in SOLVERS else Answer(run(problem, limit))
        return Plan(problem, *answer, **asked)


def _meets_deadlines(method: Method) -> bool:
    if isinstance(method, str):
        return method in SOLVERS
    return "deadline" in inspect.signature(method).parameters


def _rows(problem: Problem, made: Any) -> Any:
    """Of a user's `Plan` only the options count: its bound may be for another budget."""
    if not isinstance(made, Plan):
        return made
    if not all(map(np.array_equal, made.problem.tables, problem.tables)):
        raise InvalidPlanError("it is for a problem with other tables: return its .rows if meant")
    return made.rows


def _limit(name: str, value: float | None, least: float, ample: float) -> float:
    """The finite number that a method compares with: ``value`` and half its tolerance."""
    if not isinstance(value, Real) or isinstance(value, np.timedelta64) or math.isnan(value):
        raise ValueError(f"the {name} must be a number, not {value!r}")
    if not fits(least, value):
        message = f"no plan meets the {name} {value:.15g}: the least is {least:.15g}"
        raise InfeasibleError(message, least)
    return max(least, min(float(value), 2 * ample) * (1 + TOLERANCE / 2))
