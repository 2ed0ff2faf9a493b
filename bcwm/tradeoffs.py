"""The whole trade-off: the least makespan that each expense buys."""

import math
from collections.abc import Callable
from numbers import Integral

import numpy as np
import pandas as pd

from bcwm.core.arrays import ROUNDING
from bcwm.core.request import Request
from bcwm.problem import Problem
from bcwm.solvers.bracket import Bracket
from bcwm.solvers.fronts import undominated
from bcwm.solvers.reduction import Core
from bcwm.solvers.search import Search
from bcwm.solvers.tuning import CURVE
from companion.arrays import Floats


def tradeoff(
    problem: Problem,
    *,
    points: int = 20,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """The plans from the cheapest to the fastest: each costs more and ends sooner than the last.

    A small or a series-parallel workflow gets every such plan, exactly, unless there are too many.
    Any other is searched at several budgets, aiming for a gap of 1%. For the schedule behind a row,
    solve with its expense as the budget; that search is a new one, and may end a little off it.

    Args:
        problem: The workflow.
        points: How many budgets are searched, the two ends included.
        seed: The same seed gives the same curve.
        progress: Called now and then with the share of the work that is done.

    Returns:
        The columns ``expense``, ``makespan`` and ``bound``. No plan that costs at most the expense
        has a makespan below the bound.
    """
    if not isinstance(points, Integral) or points < 2:
        raise ValueError(f"a curve needs a whole number of points, 2 or more, not {points!r}")
    core, report = Core(problem, CURVE), progress or (lambda _: None)
    if core.has_few_plans:
        bound, extra = makespan, _ = core.network.every_plan()
    else:
        makespan, extra, bound = _sampled(core, points, seed, report)
    report(1.0)
    kept = undominated(makespan, extra)[::-1]
    expense, makespan, bound = problem.least_expense + extra[kept], makespan[kept], bound[kept]
    # Drop what is faster than the plan before, or cheaper than the next, by rounding alone.
    kept = (makespan < np.append(np.inf, makespan[:-1]) * (1 - ROUNDING)).nonzero()[0]
    kept = kept[expense[kept] < np.append(expense[kept][1:], np.inf) * (1 - ROUNDING)]
    bound = np.minimum(np.maximum.accumulate(bound[::-1])[::-1], makespan)  # holds for less too
    rows = np.array([expense, makespan, bound]).T[kept]
    return pd.DataFrame(rows, columns=["expense", "makespan", "bound"])


def _sampled(core: Core, points: int, seed: int, report: Callable[[float], None]) -> Floats:
    """Search at budgets that crowd toward the cheap end, where the curve is steep."""
    least, request = core.problem.least_makespan, Request(None, None, seed)
    top = Bracket(core, math.inf, least * (1 + ROUNDING))
    cheapest = top.measure(core.network.first[1:] - 1)
    last = fastest = top.measure(Search(top, request).run())
    rows = [(*cheapest[:2], cheapest.makespan), (*fastest[:2], least)]
    for share in np.linspace(1, 0, points)[1:-1].tolist():
        report(1 - share)
        if (spare := share**2 * fastest.expense) < last.expense:  # or else the last plan will do
            bracket = Bracket(core, spare, math.inf)
            last = bracket.measure(Search(bracket, request).run())
            rows.append((*last[:2], bracket.bound))
    return np.array(rows).T
