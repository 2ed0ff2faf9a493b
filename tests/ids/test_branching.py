import _thread
import subprocess
import sys
import threading
from itertools import combinations

import highspy
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ids
from ids.solvers import milp, parts, relaxation, settle, vertex_cover, windows, work
from ids.solvers.local import improve
from tests.ids.dags import SHAPES, plain_milp, plan_of, random_dag

COSTS = {
    "ties and zeros": lambda random, size: random.integers(0, 5, size).astype(float),
    "smooth": lambda random, size: random.lognormal(0, 1, size),
    "30 orders": lambda random, size: 10 ** random.uniform(-15, 15, size),
    "a few giants": lambda random, size: (
        random.integers(1, 9, size) * np.where(random.random(size) < 0.15, 1e18, 1)
    ),
}


@st.composite
def dataflows(draw, most_parents=4):
    """Up to 15 nodes in shuffled order, some of them pinned and some tasks."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, costs = random.integers(3, 16), COSTS[draw(st.sampled_from(sorted(COSTS)))]
    label = random.permutation(size)
    edges = [
        (label[a], label[d])
        for d in range(1, size)
        for a in random.integers(max(0, d - 4), d, random.integers(1, most_parents + 1))
    ]
    kind = random.choice(3, size, p=(0.8, 0.08, 0.12))
    usage = np.where(kind == 2, 0, random.choice([0, 0.5, 1, 1, 3], size))
    storage = costs(random, size) * random.choice([1, 4, 16])
    unit = random.choice([1e-40, 1, 1e40])
    storage[label[0]] = 0  # or it could hide every difference
    compute = costs(random, size) * unit
    return ids.Problem(storage * unit, compute, usage, edges=edges, keep=kind == 1, tasks=kind == 2)


def only_forests(problem):
    return all(
        np.diff(part.first).max() <= 1 for _, part in parts.split(settle.undecided(problem)[2])
    )


def assert_optimal(problem):
    plan = ids.Plan(problem, *parts.solve(problem))
    assert plan.status == "optimal"
    assert plan.cost == pytest.approx(ids.solve(problem, method="brute").cost, rel=1e-11, abs=0)


@given(dataflows())
@settings(max_examples=300)
def test_dags_match_brute_force(problem):
    assert_optimal(problem)


@given(dataflows(most_parents=1))
@settings(max_examples=300)
def test_trees_match_brute_force(problem):
    assert only_forests(problem)
    assert_optimal(problem)


@given(dataflows(), st.booleans())
@settings(max_examples=400)
def test_the_milp_alone_matches_brute_force(problem, poor_start):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "FEW", 0)
        patch.setattr(settle, "MOST_PASSES", 0)
        if poor_start:  # far above the optimum, so that the first scale is wrong
            patch.setattr("ids.solvers.local.MOST_PASSES", 0)
        assert_optimal(problem)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("ratio", [3, 30])
def test_larger_dags_match_the_plain_milp(shape, ratio):
    problem = random_dag(shape, 60, ratio, seed=ratio)
    highs = plain_milp(problem)
    highs.run()
    plan = ids.solve(problem)
    assert plan.status == "optimal"
    assert plan.cost == pytest.approx(plan_of(problem, highs).cost, rel=1e-9)


def test_a_deep_tree_agrees_with_the_chain_method():
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 1e4, 50_000), random.uniform(0, 1, 50_000)
    chain = ids.solve(x, y)
    edges = [*nx.utils.pairwise(range(len(x))), (0, len(x))]
    tree = ids.solve([*x, 0], [*y, 0], edges=edges)
    assert (tree.method, tree.status) == ("auto", "optimal")
    assert tree.cost == pytest.approx(chain.cost, rel=1e-12)


def test_a_shared_ancestor_is_rerun_once():
    diamond = [(0, 1), (1, 2), (1, 3), (2, 4), (3, 4)]
    plan = ids.solve([0, 99, 99, 99, 15], [0, 10, 1, 1, 1], [0, 0, 0, 0, 1], edges=diamond)
    assert plan.cost == 13
    assert plan.stored.tolist() == [True, False, False, False, False]


def test_a_costly_part_does_not_blur_a_cheap_one():
    small = random_dag("deep", 40, 20, seed=0)
    x, y = (np.append(costs, costs * 1e20) for costs in (small.storage, small.compute))
    both = ids.solve(x, y, np.tile(small.usage, 2), edges=np.vstack([small.arcs, small.arcs + 40]))
    assert ids.Plan(small, both.stored[:40]).cost == pytest.approx(ids.solve(small).cost, rel=1e-12)


@given(dataflows(most_parents=1))
@settings(max_examples=200)
def test_in_trees_match_brute_force_without_a_search(tree):
    # Reversed, the leaves would be inputs and so pinned: give them a free input.
    size, arcs = len(tree), tree.arcs[:, ::-1].tolist()
    arcs += [(size, d) for d in set(range(size)) - {head for _, head in arcs}]
    x, y, v = (np.append(values, 0) for values in (tree.storage, tree.compute, tree.usage))
    problem = ids.Problem(x, y, v, edges=arcs)
    assert only_forests(problem)
    assert_optimal(problem)


def test_a_large_in_tree_costs_what_its_mirror_image_does():
    random, n = np.random.default_rng(0), 20_000
    x, y, v = 1000 * random.lognormal(size=n), random.lognormal(size=n), np.ones(n)
    arcs = [(a, int(random.integers(a + 1, min(a + 9, n)))) for a in range(1, n - 1)]
    for costs, edges in ((x, v, y), [(b, a) for a, b in arcs]), ((x, y, v), arcs):
        tops = set(range(1, n)) - {head for _, head in edges}
        plan = ids.solve(*costs, edges=edges + [(0, top) for top in tops])
        assert (plan.status, round(plan.cost, 1)) == ("optimal", 355_495.5)


def test_settling_decides_both_ways_and_splits():
    twice = [(0, 1), (1, 2), (1, 3), (2, 4), (3, 4), (4, 5), (5, 6), (5, 7)]
    problem = ids.Problem([1, 3, 3, 99, 4, 1, 1.5, 1.5], [0, 1, 1, 1, 1, 1, 1, 1], edges=twice)
    stored, datasets, flow = settle.undecided(problem)
    assert np.flatnonzero(stored).tolist() == [0, 5]
    assert datasets[flow.x == np.inf].tolist() == [3, 6, 7]
    assert [datasets[own].tolist() for own, _ in parts.split(flow)] == [[1, 2, 3, 4]]


def test_local_search_ends_where_no_single_change_saves():
    problem = random_dag("deep", 50, 20, seed=1)
    stored, datasets, flow = settle.undecided(problem)
    own = flow.x < np.inf
    cost = improve(flow, own, work.Work())
    fixed = problem.storage[stored].sum()
    stored[datasets] = own
    assert ids.Plan(problem, stored).cost == pytest.approx(cost + fixed)
    for change in np.eye(len(problem), dtype=bool)[datasets]:
        assert ids.Plan(problem, stored ^ change).cost >= cost + fixed - 1e-9


@pytest.mark.parametrize("steps", [1, 1e6, 1e7, 3e7])
def test_counted_work_gives_one_plan_and_a_true_bound(monkeypatch, steps):
    problem = random_dag("deep", 150, 100, seed=2)
    optimum = ids.solve(problem).cost
    monkeypatch.setattr(work, "STEPS", steps)
    monkeypatch.setattr(work, "STEPS_PER_DATASET", 0)
    plan = ids.solve(problem)
    assert plan.status == "feasible"
    assert 0 < plan.bound < optimum <= plan.cost * (1 + 1e-12)
    assert np.array_equal(plan.stored, ids.solve(problem).stored)


@given(dataflows(), st.integers(1, 8))
def test_windows_give_a_plan_and_a_true_bound(problem, width):
    stored, datasets, flow = settle.undecided(problem)
    fixed = problem.storage[stored].sum()
    stored[datasets], bound = windows.by_windows(flow, width, work.Work())
    optimum = ids.solve(problem, method="brute").cost
    assert (fixed + bound) * (1 - 1e-11) <= optimum <= ids.Plan(problem, stored).cost * (1 + 1e-11)


@given(dataflows())
@settings(max_examples=300)
def test_the_bound_by_arcs_is_true(problem):
    stored, _, flow = settle.undecided(problem)
    bound = problem.storage[stored].sum() + milp.bound_by_arcs(flow)
    assert bound <= ids.solve(problem, method="brute").cost * (1 + 1e-14)


def test_the_bound_by_arcs_proves_a_matching_and_needs_no_work():
    pairs = settle.undecided(vertex_cover.from_graph(nx.Graph([(0, 1), (2, 3)])))[2]
    assert milp.bound_by_arcs(pairs) == 6
    problem = random_dag("dense", 300, 3, seed=0)
    assert ids.solve(problem, time_limit=1e-9).bound > 0.45 * problem.storage.sum()


def test_an_unfinished_window_gives_its_bound_and_not_its_cost(monkeypatch):
    flow = settle.undecided(random_dag("dense", 40, 30, seed=0))[2]
    finished = windows.by_windows(flow, 20, work.Work())[1]
    monkeypatch.setattr(relaxation, "MOST_ROWS", 0)
    assert windows.by_windows(flow, 20, work.Work())[1] < 0.9 * finished


def test_windows_narrow_the_gap_of_a_part_too_large_to_finish(monkeypatch):
    problem = random_dag("deep", 1_200, 20, seed=0)
    optimum = ids.solve(problem).cost
    search = windows.branch_and_bound
    monkeypatch.setattr(  # no work for the whole part
        windows,
        "branch_and_bound",
        lambda flow, left: search(flow, left if len(flow.x) <= 600 else work.Work(1e-9)),
    )
    plan = ids.solve(problem)
    assert 0.97 * optimum < plan.bound < optimum <= plan.cost < 1.01 * optimum


def test_the_gaps_of_several_parts_add_up(monkeypatch):
    one = random_dag("dense", 40, 30, seed=0)
    costs = (np.tile(values, 3) for values in (one.storage, one.compute, one.usage))
    three = ids.Problem(*costs, edges=np.vstack([one.arcs + 40 * k for k in range(3)]))
    monkeypatch.setattr(relaxation, "MOST_ROWS", 0)
    plan = ids.solve(one)
    assert plan.gap > 0.1
    assert ids.solve(three).bound == pytest.approx(3 * plan.bound)


def test_windows_never_weaken_the_bound_of_the_whole(monkeypatch):
    problem = random_dag("dense", 40, 30, seed=0)
    monkeypatch.setattr(relaxation, "MOST_ROWS", 0)
    whole = ids.solve(problem).bound
    monkeypatch.setattr(windows, "ARCS", 0)
    monkeypatch.setattr(windows, "NARROWEST", 5)
    monkeypatch.setattr(windows, "by_windows", lambda flow, *_: (flow.x < np.inf, 0.0))
    assert ids.solve(problem).bound == whole


def test_a_tree_that_runs_out_of_work_still_gets_a_plan_and_a_bound(monkeypatch):
    problem = random_dag("tree", 300, 50, seed=0)
    optimum = ids.solve(problem).cost
    monkeypatch.setattr(parts, "solve_trees", lambda *_: None)
    plan = ids.solve(problem)
    assert plan.bound == pytest.approx(optimum) == plan.cost


def test_a_part_that_the_work_cannot_even_price_gets_a_plan_and_a_true_bound(monkeypatch):
    problem = random_dag("deep", 60, 20, seed=0)
    optimum = ids.solve(problem).cost
    monkeypatch.setattr("ids.solvers.milp.improve", lambda *_: np.inf)
    plan = ids.solve(problem, time_limit=1e-9)
    assert plan.status == "time limit"
    assert 0 < plan.bound < optimum <= plan.cost


def test_a_full_model_gives_a_bound_and_does_not_grow(monkeypatch):
    problem = random_dag("dense", 60, 30, seed=0)
    optimum = ids.solve(problem).cost
    monkeypatch.setattr(relaxation, "MOST_ROWS", 20)
    plan = ids.solve(problem)
    assert plan.status == "feasible"
    assert plan.bound < optimum <= plan.cost * (1 + 1e-12)


def test_poor_multipliers_never_give_a_false_bound():
    triangle = settle.undecided(vertex_cover.from_graph(nx.complete_graph(3)))[2]
    model = relaxation.Relaxation(triangle, np.ones(3, bool), 6.0, work.Work(None))
    assert model.solve({}, np.inf)[0] == pytest.approx(4.5)
    for duals in np.random.default_rng(0).uniform(0, relaxation.SCALE, (50, len(model.rows))):
        assert model._bound(duals, np.ones(3), np.ones(3)) <= 6 + 1e-9  # delete all: 1 + 2 + 3


def test_the_time_limit_is_reported():
    plan = ids.solve(random_dag("layers", 400, 200, seed=0), time_limit=0.05)
    assert plan.status == "time limit"
    assert 0 < plan.bound < plan.cost


def test_ctrl_c_stops_the_search_while_highs_runs(monkeypatch, ctrl_c_works):
    problem, run, timers = random_dag("layers", 400, 200, seed=1), highspy.Highs.run, []

    def run_and_interrupt(highs):
        if highs.getNumRow() > 20_000 and not timers:
            timers.append(threading.Timer(0.005, _thread.interrupt_main))
            timers[0].start()
        return run(highs)

    monkeypatch.setattr(highspy.Highs, "run", run_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        ids.solve(problem)


def test_progress_is_reported_in_order():
    shares = []
    ids.solve(random_dag("deep", 100, 20, seed=0), progress=shares.append)
    assert 0 < shares[0] < shares[-1] < 1
    assert shares == sorted(shares)


def test_the_callers_own_highs_may_use_other_threads_before_and_after():
    problem = random_dag("deep", 40, 20, seed=0)
    highspy.Highs.resetGlobalScheduler(True)  # HiGHS keeps the first thread count that it meets
    assert ids.solve(problem).status == "optimal"
    own = plain_milp(problem)
    own.setOptionValue("threads", 4)
    assert own.run() == highspy.HighsStatus.kOk
    assert ids.solve(problem).status == "optimal"
    highspy.Highs.resetGlobalScheduler(True)


def test_highs_loads_only_when_a_part_needs_it():
    code = (
        "import ids, sys; ids.solve([0, 3, 2, 2], [0, 1, 1, 1], edges=[(0, 1), (1, 2), (1, 3)]);"
        "sys.exit('highspy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("seed", range(12))
def test_vertex_cover_in_both_directions(seed):
    graph = nx.gnp_random_graph(4 + seed, 0.4, seed)
    least = next(
        size
        for size in range(len(graph))
        for cover in combinations(graph, size)
        if all(a in cover or b in cover for a, b in graph.edges)
    )
    problem = vertex_cover.from_graph(graph)
    best = ids.solve(problem)
    assert (best.cost, best.status) == (len(graph) + least, "optimal")
    anything = np.random.default_rng(seed).random(len(problem)) < 0.5
    for plan in (best, ids.Plan(problem, anything | problem.pinned)):
        cover = vertex_cover.to_cover(graph, plan)
        assert all(a in cover or b in cover for a, b in graph.edges)
        assert len(cover) <= plan.cost - len(graph)
