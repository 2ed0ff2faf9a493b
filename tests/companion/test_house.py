import ast
import pickle
from pathlib import Path

import highspy
import numpy as np
import pytest

import bcwm
import ids
from companion import data
from companion.highs import set_options
from ids.cli import main

ROOT = Path(__file__).parents[2]
# Each may import only those before it. What is not listed stands above them all.
LAYERS = {
    "bcwm": [
        "core",
        "cloud",
        "job",
        "runs",
        "placement",
        "problem",
        "check",
        "plan",
        "paper",
        "baselines",
        "solvers",
    ],
    "ids": ["core", "problem", "files", "check", "plan", "chains", "solvers"],
}


@pytest.mark.parametrize("package", ["companion", *LAYERS])
def test_nothing_below_imports_from_above(package):
    layers = LAYERS.get(package, [])

    def height(part):
        return layers.index(part) if part in layers else len(layers) + (part == "cli")

    for file in (ROOT / package).rglob("*.py"):
        own = file.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.ImportFrom):
                top, _, rest = node.module.partition(".")
                assert top not in {*LAYERS, "course", "edition"} - {package}, file
                if top == package and rest and own != "__main__":
                    assert height(rest.partition(".")[0]) <= height(own), file


@pytest.mark.parametrize(("goal", "least"), [("budget", 15), ("deadline", 10)])
def test_an_impossible_goal_says_the_least_that_can_be_met(goal, least):
    with pytest.raises(bcwm.InfeasibleError, match=f"^no plan .* the least is {least}$") as caught:
        bcwm.solve(bcwm.examples.running_example(), **{goal: 1})
    assert isinstance(caught.value, ValueError)
    assert pickle.loads(pickle.dumps(caught.value)).least == least


def test_a_solvers_own_fault_is_not_blamed_on_the_input(monkeypatch, capsys):
    problem = bcwm.examples.running_example()
    dearest = problem.tables.first[:-1]
    monkeypatch.setattr("bcwm.paper.methods.by_cgg", lambda *_: dearest)
    with pytest.raises(bcwm.SolverError, match="over the budget") as caught:
        bcwm.solve(problem, budget=20, method="cgg")
    assert not isinstance(caught.value, ValueError)

    monkeypatch.setattr("ids.solvers.brute.solve", lambda problem: np.zeros(len(problem), bool))
    assert main(["plan", str(data.path("examples/datasets.csv")), "--method", "brute"]) == 1
    assert "datasets.csv" not in capsys.readouterr().err


def test_highs_is_heard(monkeypatch):
    highs = highspy.Highs()
    highs.silent()
    with pytest.raises(bcwm.SolverError, match="refuses the option no_such"):
        set_options(highs, {"no_such": 1})
    monkeypatch.setattr(highspy.Highs, "run", lambda _: int("broken"))
    problem = bcwm.generate(40, seed=3)  # too large for auto to settle
    with pytest.raises(bcwm.SolverError, match="HiGHS failed"):
        bcwm.solve(problem, budget=problem.budget(0.3), method="exact")


@pytest.mark.parametrize("copy", [lambda p: p, lambda p: pickle.loads(pickle.dumps(p))])
def test_a_problem_cannot_be_changed(copy):
    workflow, storage = copy(bcwm.examples.running_example()), np.ones(10**6 + 1)
    chain, fork = ids.Problem(storage, storage), copy(ids.Problem([1, 1], [1, 1], edges=[(0, 1)]))
    storage[0] = 2
    assert chain.storage[0] == 1
    for array in *workflow.tables, *workflow.dag, workflow.arcs, fork.storage, fork.arcs:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    for problem in workflow, fork:
        with pytest.raises(AttributeError):
            problem.arcs = None


def test_a_status_is_still_its_text():
    plan = ids.solve(problem=ids.examples.running_example())
    assert plan.status is ids.Status.OPTIMAL
    assert (plan.status, f"{plan.status}") == ("optimal", "optimal")
