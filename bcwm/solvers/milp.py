"""Any DAG, exactly: a mixed-integer program for HiGHS, whose answers are recomputed and checked.

HiGHS works to absolute tolerances, so a large constant would hide a small choice. The model
therefore leaves out the options that cannot beat the best plan so far, and holds only
differences: delay beyond the fastest plan, and expense beyond the cheapest.
"""

import math
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse

from bcwm.core.arrays import ROUNDING
from bcwm.core.paths import heads, last_finish, makespan, slack, tails
from bcwm.core.request import Answer, Request
from bcwm.core.tables import cheapest, expense, fastest
from bcwm.problem import Problem
from companion.arrays import Bools, Floats, Ints
from companion.compiling import clock
from companion.errors import LimitError
from companion.highs import run_interruptibly, set_options
from companion.plans import Status

MAX_COLUMNS = 500_000  # options left in the model; more would take gigabytes
PRECISION = 1e-9  # HiGHS's tolerance; a plan this close to its bound, relatively, is optimal
SCALE = 10  # the model's times and expenses reach about 2 ** SCALE
ROUNDS = 20  # how often an answer may be sent back
HEURISTICS = ("rins", "rens", "root_reduced_cost", "feasibility_jump")
OPTIONS = {
    "output_flag": False,
    "threads": 1,
    # Presolve can lose the optimum when some plan is a hair over the limit. Allowing it no
    # reductions is several times quicker than turning it off.
    "presolve_reduction_limit": 0,
    "mip_allow_restart": False,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 0.0,
    "mip_feasibility_tolerance": PRECISION,
    "small_matrix_value": PRECISION / 1000,  # what counts as zero must be well below that
    # The plan in hand is good, so looking for plans would waste the time.
    **{f"mip_heuristic_run_{name}": False for name in HEURISTICS},
    "mip_heuristic_effort": 0.0,
}


class Scored(NamedTuple):
    """A plan, with what is minimised and how much of the budget or deadline it has ``used``."""

    objective: float
    used: float
    choice: Ints


class Scale(NamedTuple):
    """Times or expenses as the model holds them: in ``unit``s, and counted from ``floor``."""

    floor: float
    unit: float
    most: float  # that a plan may add to the floor
    extra: Floats  # what each option adds, over its job's least
    whole: bool


class Model(NamedTuple):
    """The columns are one binary for each of ``rows``, each job's delay, and the workflow's."""

    rows: Ints
    scale: Scale  # of the objective
    cost: Floats
    largest: Floats
    whole: Bools
    matrix: Any
    lower: Floats
    upper: Floats


def solve(
    problem: Problem, request: Request, known: Answer, nodes: int | None, stop: float
) -> Answer:
    """Improve on a plan and its bound by branch and bound, until the clock reads ``stop``.

    The better the ``known`` plan, the smaller the model. A limit on ``nodes`` repeats exactly.
    """
    timed = request.deadline is None  # is the objective the makespan?
    limit, tables = request.budget or request.deadline or 0.0, problem.tables
    refused: list[Ints] = []

    def score(choice: Ints) -> Scored:
        time, cost = makespan(problem.dag, tables, choice), expense(tables, choice)
        return Scored(time, cost, choice) if timed else Scored(cost, time, choice)

    def ask(model: Model, best: Scored) -> tuple[Scored, float, bool]:
        """The better plan, and what HiGHS claims. A plan over the limit is refused from now on."""
        choice, claimed, finished = run(model, problem, best.choice, stop, nodes)
        if (plan := score(choice)).used > limit:
            refused.append(choice)
        return plan if plan.used <= limit and plan[:2] < best[:2] else best, claimed, finished

    best = score(known.choice)
    bound = max(known.bound or 0, problem.least_makespan if timed else problem.least_expense)
    for attempt in range(ROUNDS):
        if attempt == len(refused) == 2:  # many plans may be a hair over the limit: step back once
            shy = max(limit * (1 - 100 * PRECISION), best.used)
            best = ask(formulate(problem, timed, shy, best, refused), best)[0]
        model = formulate(problem, timed, limit, best, refused)
        if (bound := max(bound, model.scale.floor)) >= best.objective:
            return Answer(best.choice, best.objective, Status.OPTIMAL)

        before, refusals = best.objective, len(refused)
        best, claimed, finished = ask(model, best)
        found, reach = best.objective, before - model.scale.floor
        if claimed <= found + PRECISION * before:  # a bound above a real plan is no bound
            bound = max(bound, claimed - PRECISION * reach / 100)
        # If the model's scale dwarfs some choice, ask again from the better plan.
        steps = np.abs(np.diff(model.scale.extra)) * model.scale.unit
        finest = steps[steps > 0].min(initial=found - model.scale.floor)
        blurred = found < before and finest < 100 * PRECISION * reach
        if bound >= found or (finished and not blurred and found - bound <= PRECISION * found):
            return Answer(best.choice, found, Status.OPTIMAL)
        if not finished or (found == before and len(refused) == refusals):
            break
    status = Status.TIME_LIMIT if clock() >= stop else Status.FEASIBLE
    return Answer(best.choice, min(bound, best.objective), status)


def useful_rows(problem: Problem, budget: float, deadline: float, known: Ints) -> tuple[Ints, Ints]:
    """Each job's fastest and cheapest option that a plan within both limits could use.

    Dropping a slow option leaves less money for the other jobs, and dropping a dear one leaves
    them less time, so this repeats. The options of the ``known`` plan always stay.
    """
    dag, (first, times, expenses) = problem.dag, problem.tables
    fast, cheap, counts = fastest(problem.tables), cheapest(problem.tables), np.diff(first)
    for _ in range(ROUNDS):
        spare = budget * (1 + ROUNDING) - math.fsum(expenses[cheap])
        too_dear = expenses > np.repeat(expenses[cheap] + spare, counts)
        fast = np.minimum(first[:-1] + np.add.reduceat(too_dear, first[:-1]), known)
        quick = times[fast]
        room = slack(heads(dag, quick), quick, tails(dag, quick), deadline * (1 + ROUNDING))
        too_slow = times > np.repeat(quick + room, counts)
        slowest = np.maximum(first[1:] - 1 - np.add.reduceat(too_slow, first[:-1]), known)
        if np.array_equal(cheap, cheap := slowest):
            break
    return fast, cheap


def formulate(
    problem: Problem, timed: bool, limit: float, known: Scored, refused: list[Ints]
) -> Model:
    """Minimise the makespan if ``timed``, else the expense, among plans as good as ``known``."""
    jobs, (first, times, expenses) = len(problem.jobs), problem.tables
    budget, deadline = (limit, known.objective) if timed else (known.objective, limit)
    fast, cheap = useful_rows(problem, budget, deadline, known.choice)
    owner, rows = np.repeat(np.arange(jobs), np.diff(first)), np.arange(len(times))
    rows = rows[(fast[owner] <= rows) & (rows <= cheap[owner])]
    owner, quick = owner[rows], times[fast]

    # A job starts at its `early` time plus a delay. Job number `jobs` is the workflow's end.
    early = heads(problem.dag, quick)
    time = _scale(times[rows], quick[owner], last_finish(early, quick), deadline)
    money = _scale(expenses[rows], expenses[cheap][owner], math.fsum(expenses[cheap]), budget)
    sinks = np.flatnonzero(np.diff(problem.dag.succ_first) == 0)
    tail, head = np.vstack([problem.arcs, np.column_stack([sinks, np.full(len(sinks), jobs)])]).T
    idle = np.append(early, time.floor)[head] - (early + quick)[tail]
    room = slack(early, quick, tails(problem.dag, quick), time.floor + time.unit * time.most)

    # Each constraint: its coefficients of the binaries and of the delays, and its two limits.
    owns = sparse.eye_array(jobs, format="csc")[:, owner].tocsr()
    delay = sparse.eye_array(jobs + 1, format="csr")
    constraints: list[tuple[Any, ...]] = [
        (owns, None, 1, 1),
        (owns[tail] * time.extra, delay[tail] - delay[head], -np.inf, idle / time.unit),
    ]
    if timed:
        constraints.append((money.extra[None], None, -np.inf, money.most))
    for choice in refused:  # some job must use less of the limit than it did there
        better = rows > choice[owner] if timed else rows < choice[owner]
        constraints.append((better[None] * 1.0, None, 1, np.inf))

    cost = np.concatenate([money.extra * (not timed), np.zeros(jobs), [timed]])
    largest = np.concatenate([np.ones(len(rows)), room / time.unit, [time.most]])
    whole = np.arange(len(cost)) < len(rows)
    whole[-1] = timed and time.whole  # HiGHS can then round its bound up
    return Model(rows, time if timed else money, cost, largest, whole, *_stacked(constraints))


def _scale(values: Floats, least: Floats, floor: float, limit: float) -> Scale:
    """Count in the greatest common divisor if that is coarse enough, else in a power of two."""
    extra, spare = values - least, limit * (1 + ROUNDING) - floor
    reach = max(spare, extra.max(), 1e-300)
    if values.max() < 2**53 and not np.any(values % 1):
        step = max(int(np.gcd.reduce(values.astype(np.int64))), 1)
        if reach / step < 100 * 2**SCALE:
            return Scale(floor, step, spare // step, extra / step, whole=True)
    unit = math.ldexp(1, math.frexp(reach)[1] - SCALE)  # dividing by it is exact
    return Scale(floor, unit, spare / unit, extra / unit, whole=False)


def _stacked(constraints: list[tuple[Any, ...]]) -> tuple[Any, Floats, Floats]:
    lower, upper = (
        np.concatenate([np.broadcast_to(each[side], each[0].shape[0]) for each in constraints])
        for side in (2, 3)
    )
    return sparse.block_array([each[:2] for each in constraints], format="csc"), lower, upper


def run(
    model: Model, problem: Problem, known: Ints, stop: float, nodes: int | None
) -> tuple[Ints, float, bool]:
    """What HiGHS claims, starting from a ``known`` plan: a plan, a bound, and that it finished."""
    binaries, matrix = len(model.rows), model.matrix
    if binaries > MAX_COLUMNS:
        if stop < math.inf:  # the caller asked for the best so far
            return known, -math.inf, False
        cause = f"method 'exact' weighs at most {MAX_COLUMNS:,} options, not {binaries:,}"
        raise LimitError(f"{cause}: use 'auto'")
    highs: Any = highspy.Highs()
    limits = {"time_limit": max(stop - clock(), 0.0), "mip_max_nodes": nodes or highspy.kHighsIInf}
    set_options(highs, OPTIONS | limits)
    columns = np.arange(len(model.cost))
    highs.passModel(
        *(*matrix.shape[::-1], matrix.nnz, highspy.MatrixFormat.kColwise),
        *(highspy.ObjSense.kMinimize, 0.0, model.cost, np.zeros(len(columns)), model.largest),
        *(model.lower, model.upper, matrix.indptr, matrix.indices, matrix.data, model.whole),
    )
    highs.setSolution(binaries, columns[:binaries], np.isin(model.rows, known).astype(float))
    run_interruptibly(highs)

    info, choice = highs.getInfo(), known
    if info.primal_solution_status == highspy.kSolutionStatusFeasible:
        taken = model.rows[np.array(highs.getSolution().col_value[:binaries]) > 0.5]
        owners = np.searchsorted(problem.tables.first, taken, "right") - 1
        choice = taken if np.array_equal(owners, np.arange(len(known))) else known
    bound = model.scale.floor + model.scale.unit * info.mip_dual_bound
    return choice, bound, highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
