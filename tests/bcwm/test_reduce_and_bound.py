"""The parts of ``auto``, each against brute force or a linear program."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import bcwm
from bcwm.solvers.auto import lower_bound
from bcwm.solvers.events import WAIT, edges_of
from bcwm.solvers.flow import priced_cost, relax
from bcwm.solvers.reduction import Core
from bcwm.solvers.tuning import DEFAULT
from bcwm.solvers.windows import Windows
from tests.bcwm.oracles import UNMERGED, any_tables, outcomes, problems, tangles

seeds = st.integers(0, 1000).map(np.random.default_rng)


@given(problems(most_jobs=9))
def test_the_events_keep_every_start(problem):
    plan, clock, started = bcwm.Plan(problem, problem.tables.first[:-1]), {0: 0}, {}
    for tail, head, job in edges_of(problem.dag, list(range(len(problem.jobs)))):
        started[job] = clock[tail]
        finish = clock[tail] + (0 if job == WAIT else plan.duration[job])
        clock[head] = max(clock.get(head, 0), finish)
    assert [started[job] for job in range(len(problem.jobs))] == plan.start.tolist()
    assert clock[max(clock)] == plan.makespan


def test_a_dense_layer_shares_one_event_and_implied_arcs_go():
    arcs = [(a, b) for a, b in product(range(30), repeat=2) if b // 10 > a // 10]
    problem = bcwm.Problem.from_tables({job: [(1, 1)] for job in range(30)}, arcs)
    assert edges_of(problem.dag, list(range(30))) == [
        (job // 10, job // 10 + 1, job) for job in range(30)
    ]


def best_of(plans):
    plans = set(plans)
    return {p for p in plans if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in plans)}


@settings(max_examples=60)
@given(problems() | tangles())
def test_merging_loses_no_plan_and_can_be_undone(problem):
    core, found = Core(problem, DEFAULT), []
    network = core.network
    for rows in map(np.array, product(*map(range, network.first[:-1], network.first[1:]))):
        plan = bcwm.Plan(problem, core.choice(rows))
        assert plan.expense == problem.least_expense + network.expense[rows].sum()
        assert plan.makespan == network.earliest(network.time[rows])[-1]
        found.append((plan.makespan, plan.expense))
    assert best_of(found) == best_of(outcomes(problem))


@given(problems() | tangles(), st.integers(1, 40), st.floats(0, 1))
def test_a_flow_bounds_every_plan(problem, sweeps, share):
    network = Core(problem, UNMERGED).network
    spare = problem.budget(share) - problem.least_expense
    *_, (flow, price, _, cost) = relax(network, spare, 0.0, sweeps, DEFAULT)
    least = min(expense + price * makespan for makespan, expense in outcomes(problem))
    assert (
        cost <= priced_cost(network, flow) <= (least - problem.least_expense) * (1 + 1e-12) + 1e-9
    )


def windows_with_a_plan(problem, tuning, cells, random):
    """The limits are exactly some plan's, and the first messages are arbitrary."""
    core, plans = Core(problem, tuning), sorted(best_of(outcomes(problem)))
    makespan, expense = plans[random.integers(len(plans))]
    cap = expense * (1 + 1e-15) - problem.least_expense
    flow = random.random(len(core.fronts)) * 10 ** random.uniform(-3, 3)
    return Windows(core, flow, makespan, cap, cells), cap, len(flow)


@pytest.mark.filterwarnings("error")
@settings(max_examples=200)
@given(
    problems(tables=any_tables) | tangles(any_tables) | tangles(),
    st.sampled_from([DEFAULT, UNMERGED]),
    st.sampled_from([4, 7, 128]),
    seeds,
)
def test_no_cells_rule_out_a_plan_that_exists(problem, tuning, cells, random):
    whole, cap, edges = windows_with_a_plan(problem, tuning, cells, random)
    stack = [whole]
    for _ in range(25):
        windows = stack.pop()
        if all(windows.sweep(cap)[0] <= cap for _ in range(2)):
            stack += windows.split(random.random(edges))
        assert stack


@pytest.mark.filterwarnings("error")
@settings(max_examples=200)
@given(tangles(any_tables) | tangles(), st.sampled_from([4, 7, 128]), st.booleans(), seeds)
def test_a_walk_finds_a_plan_that_exists_in_one_of_the_branches(problem, cells, timed, random):
    whole, cap, edges = windows_with_a_plan(problem, UNMERGED, cells, random)
    branches = [whole]
    for _ in range(random.integers(4)):
        alive = [each for each in branches if each.sweep(cap)[0] <= cap]
        branches = [half for each in alive for half in each.split(random.random(edges))]
    walks = [each.walk(cap, timed, 10**6) for each in branches if each.sweep(cap)[0] <= cap]
    assert all(finished for _, finished, _ in walks)
    assert any(rows is not None for rows, _, _ in walks)


@given(tangles(), st.booleans())
def test_a_walk_ends_at_the_optimum(problem, timed):
    core, plans = Core(problem, UNMERGED), sorted(best_of(outcomes(problem)))
    cap = problem.greatest_expense - problem.least_expense
    windows = Windows(core, np.ones(len(core.fronts)), problem.greatest_makespan, cap, 16)
    windows.sweep(cap)
    plan = bcwm.Plan(problem, core.choice(windows.walk(cap, timed, 10**6)[0]))
    assert plan.makespan == plans[0][0] if timed else plan.expense == plans[-1][1]


def test_cells_see_what_blending_hides():
    fan = bcwm.Problem.from_tables({job: [(10, 1), (5, 2)] for job in range(100)})
    core = Core(fan, DEFAULT)
    assert Windows(core, np.ones(1), 9.99, 90, 128).sweep()[0] == pytest.approx(100)


def lp_makespan(problem, budget):
    """The columns are a share of each option, the start of each job, and the makespan."""
    (first, time, expense), jobs = problem.tables, len(problem.jobs)
    owns = np.repeat(np.eye(jobs), np.diff(first), axis=1)
    tails, heads = np.vstack([problem.arcs, [(job, jobs) for job in range(jobs)]]).T
    start = np.eye(jobs + 1)
    order = np.hstack([(owns * time)[tails], start[tails] - start[heads]])
    return linprog(
        np.append(np.zeros(len(time)), start[-1]),
        np.vstack([order, np.append(expense, np.zeros(jobs + 1))]),
        np.append(np.zeros(len(order)), budget),
        np.hstack([owns, np.zeros((jobs, jobs + 1))]),
        np.ones(jobs),
    ).fun


@pytest.mark.parametrize("structure", ["random", "deep", "tree"])
@pytest.mark.parametrize("factor", [0.03, 0.2])
def test_the_flow_nearly_reaches_the_linear_program(structure, factor):
    problem = bcwm.generate(60, 1, structure=structure)
    budget = problem.budget(factor)
    bound = lower_bound(problem, budget)
    assert 0.998 * lp_makespan(problem, budget) <= bound
    assert bound <= bcwm.solve(problem, budget=budget).makespan
