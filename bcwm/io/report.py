"""A plan or a trade-off curve in words, and as a record for JSON."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd

from bcwm import outlook
from bcwm.plan import Plan
from bcwm.problem import Problem
from companion.io.numerals import written
from companion.io.output import listed, printable

MOST_ROWS = 60  # of a summary's table
MOST_CRITICAL = 12
UNITS = dict.fromkeys(["start", "finish", "makespan", "bound"], " (s)") | {"expense": " ($)"}


def plan_summary(plan: Plan, noise: float = outlook.NOISE) -> str:
    """The result, what could upset it, the assumptions, the critical jobs and what to run."""
    problem, critical = plan.problem, plan.critical
    seconds, dollars = (" s", "$") if problem.placement else ("", "")
    if plan.deadline is not None:
        goal = f"the least expense by the deadline {written(plan.deadline)}{seconds}"
    else:
        goal = f"the least makespan within the budget {dollars}{written(plan.budget or 0)}"
    result = f"{plan!r}{' (this method proves no gap)' * (plan.bound is None)}"
    parts = [
        "\n".join([result, f"Goal: {goal}", *_risks(plan, noise, seconds)]),
        _background(problem),
        _wrapped(f"Critical jobs: {listed(critical, MOST_CRITICAL)}"),
    ]
    schedule = plan.schedule.reset_index()
    if len(schedule) <= MOST_ROWS:
        return "\n\n".join([*parts, _table(schedule, problem)])
    longest_first = schedule.iloc[np.argsort(-plan.duration, kind="stable")]  # to break ties
    dearest = longest_first.nlargest(MOST_ROWS // 3, "expense").sort_values("start", kind="stable")
    parts.append(f"The {len(dearest)} dearest jobs (--csv lists all):\n{_table(dearest, problem)}")
    if problem.placement:
        others = schedule.drop(dearest.index).groupby(["tasks", "vms"], as_index=False)
        groups = others.agg(jobs=("job", "size"), expense=("expense", "sum"))
        groups = groups.sort_values("jobs", ascending=False, kind="stable")
        parts.append(f"The others:\n{_table(groups[['jobs', 'expense', 'tasks', 'vms']], problem)}")
    return "\n\n".join(parts)


def plan_table(plan: Plan) -> pd.DataFrame:
    """The schedule for a CSV file, with columns for the types and the numbers of VMs."""
    table = plan.schedule.reset_index()
    if plan.problem.placement:
        rented = plan.problem.placement.rented(plan.choice, np.arange(len(table)))
        table["vm_types"] = ["; ".join(map(str, vms)) for vms in rented]
        table["vm_counts"] = ["; ".join(map(str, vms.values())) for vms in rented]
    return table


def plan_record(plan: Plan, noise: float = outlook.NOISE) -> dict[str, Any]:
    """Everything about a plan, in plain values."""
    critical = plan.schedule.index.isin(plan.critical)
    record = {
        "makespan": plan.makespan,
        "expense": plan.expense,
        "bound": plan.bound,
        "gap": _finite(plan.gap),
        "status": plan.status,
        "method": plan.method,
        "budget": _finite(plan.budget),
        "deadline": _finite(plan.deadline),
        "assumptions": dict(plan.problem.assumptions),
        "schedule": plan.schedule.assign(critical=critical).reset_index().to_dict("records"),
    }
    if plan.deadline is not None:
        record |= {"noise": noise, "late": outlook.share_late(plan, noise)}
    if plan.problem.placement:
        record["peak_cores"], record["peak_vms"] = outlook.peak(plan)
        record["rentals"] = plan.rentals.to_dict("records")
        record["relies_on"] = outlook.reliance(plan)
    return record


def curve_summary(problem: Problem, curve: pd.DataFrame) -> str:
    """The assumptions, and the curve or evenly spaced points of it."""
    shown = np.unique(np.linspace(0, len(curve) - 1, MOST_ROWS).round().astype(int))
    note = f"{len(shown)} of {len(curve):,} points (--csv lists all):\n" * (len(shown) < len(curve))
    return f"{_background(problem)}\n\n{note}{_table(curve.iloc[shown], problem)}"


def curve_record(problem: Problem, curve: pd.DataFrame) -> dict[str, Any]:
    """A trade-off curve, in plain values."""
    points = curve.astype(object).where(curve.notna(), None).to_dict("records")
    return {"assumptions": dict(problem.assumptions), "curve": points}


def _risks(plan: Plan, noise: float, seconds: str) -> list[str]:
    lines = []
    if plan.problem.placement:
        cores, vms = outlook.peak(plan)
        lines.append(
            f"Peak: {cores:,} core{'s' * (cores != 1)}, {vms:,} VM{'s' * (vms != 1)}. "
            "Data transfers and the start-up of VMs are not counted."
        )
        least = plan.problem.placement.billing.minimum
        if (brief := int((plan.duration < least / 2).sum())) > len(plan.duration) / 2 > 1:
            lines.append(
                f"{brief:,} jobs use under half of the {written(least)} s that each pays for: "
                "merging them would cost less."
            )
    if plan.deadline is not None:
        late = outlook.share_late(plan, noise)
        share = written(100 * late, 2 if late < 0.99 else 3)
        lines.append(f"Late in {share}% of replays with runtimes off by up to ±{100 * noise:g}%.")
        safe = plan.deadline / (1 + noise)
        if late and safe >= plan.problem.least_makespan:
            safe = math.floor(safe) if safe >= max(100, plan.problem.least_makespan + 1) else safe
            lines[-1] += f" A plan for {written(safe)}{seconds} never would be."
        elif late:
            lines[-1] += " No plan is safe from that."
    if tools := list(outlook.reliance(plan).items()):
        ends = [f"{tool} ({written(end, 3)} s)" for tool, end in tools]
        intro = "Relies on assumed speed-ups; the makespan if just that one is wrong"
        lines.append(_wrapped(f"{intro}: {listed(ends)}"))
    return lines


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def _background(problem: Problem) -> str:
    assumed = [
        _wrapped(f"  {topic}: {printable(text)}") for topic, text in problem.assumptions.items()
    ]
    units = [] if problem.placement else ["  units: those of the file"]
    return "\n".join([repr(problem), "Assumptions:", *assumed, *units])


def _table(frame: pd.DataFrame, problem: Problem) -> str:
    units = UNITS if problem.placement else {}
    if problem.placement:
        frame = frame.drop(columns="class", errors="ignore")  # the VMs tell the class
    columns = []
    for name, values in frame.items():
        numeric = values.dtype.kind in "if"
        cells = _aligned(values) if numeric else [printable(value) for value in values]
        cells.insert(0, printable(name) + units.get(name, ""))
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _aligned(values: pd.Series) -> list[str]:
    """Numbers with one count of decimals: the fewest that show the largest to five digits."""
    most = max(0, 4 - math.floor(math.log10(values.max()))) if values.max() > 0 else 0
    decimals = next(d for d in range(most + 1) if values.round(d).equals(values.round(most)))
    return [f"{value:,.{decimals}f}" for value in values]


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
