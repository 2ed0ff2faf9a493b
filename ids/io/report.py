"""A plan in words, and as a record for JSON."""

import math
from typing import Any

from companion.io.numerals import in_bytes, in_time, written
from companion.io.output import printable
from ids.check import regeneration
from ids.plan import Plan
from ids.problem import Problem

MOST_LISTED = 15  # of the datasets to keep, and of those to delete
PATIENCE = 5 * 10**8  # arcs that the check may visit, a few seconds in all


def plan_summary(plan: Plan) -> str:
    """The result, the savings, the assumptions, and what to keep and to delete."""
    problem = plan.problem
    datasets = plan.files.assign(storage=problem.storage[problem.storable])
    traced = "bytes" in datasets

    def money(cost: float) -> str:
        return f"${written(cost, 4)} a month" if traced else written(cost)

    lines = [repr(plan), f"  this plan:        {money(plan.cost)}"]
    for label, cost in extremes(problem).items():
        if cost is None:
            verdict = "not worked out, as that would take long"
        else:
            saving = 1 - plan.cost / cost if cost > plan.cost else 0.0
            verdict = f"{money(cost)}; the plan saves {math.floor(saving * 1e3) / 1e3:.1%}"
        lines.append(f"  {label.replace('_', ' ') + ':':17} {verdict}")
    if traced:
        sizes, waits = datasets["bytes"], datasets["wait"]
        freed = f"{in_bytes(sizes[~datasets['stored']].sum())} of {in_bytes(sizes.sum())}"
        longest = f"{in_time(waits.max())}, for {printable(waits.idxmax())}"
        lines.append(f"  frees:            {freed}")
        lines.append(f"  longest wait:     {longest if waits.any() else 'none'}")
    lines += ["", repr(problem), "Assumptions:"]
    lines += [f"  {topic}: {printable(text)}" for topic, text in problem.assumptions.items()]

    for title, chosen in [
        ("Always kept (inputs and pinned datasets)", datasets["pinned"]),
        ("Keep", datasets["stored"] & ~datasets["pinned"]),
        ("Delete, and regenerate when needed", ~datasets["stored"]),
    ]:
        group = datasets[chosen].sort_values("storage", ascending=False, kind="stable")
        lines += ["", f"{title}: {len(group):,}, costing {money(group['cost'].sum())}"]
        listed = group.head(MOST_LISTED // 3 if group["pinned"].any() else MOST_LISTED)
        lines += [
            f"  {printable(row.Index)}  ({_fate(row, traced)})" for row in listed.itertuples()
        ]
        if len(group) > len(listed):
            lines.append(f"  and {len(group) - len(listed):,} smaller ones (--csv lists all)")
    return "\n".join(lines)


def plan_record(plan: Plan) -> dict[str, Any]:
    """Everything about a plan, in plain values."""
    problem, files, gap = plan.problem, plan.files, plan.gap
    record = {
        "cost": plan.cost,
        "stored": files.index[files["stored"]].tolist(),
        "deleted": files.index[~files["stored"]].tolist(),
        "bound": plan.bound,
        "gap": gap if gap is not None and math.isfinite(gap) else None,
        "status": plan.status,
        "method": plan.method,
        **extremes(problem),
        "assumptions": problem.assumptions,
    }
    if "bytes" in files:
        record["bytes_freed"] = float(files["bytes"][~files["stored"]].sum())
        record["longest_wait"] = float(files["wait"].max())
        record["files"] = files.reset_index().to_dict("records")
    return record


def _fate(row: Any, traced: bool) -> str:
    def money(cost: float) -> str:
        return f"${written(round(cost, 7), 3)}" if traced else written(cost, 4)

    text = money(row.cost) + f" instead of {money(row.storage)}" * (not row.stored)
    if traced:
        text = f"{in_bytes(row.bytes)}, {text}" + f", wait {in_time(row.wait)}" * (not row.stored)
    return text


def extremes(problem: Problem) -> dict[str, float | None]:
    """The costs of keeping everything, and of keeping nothing but what is pinned.

    In a large deep DAG the second takes quadratic time; if that proves too long, it is None.
    """
    rerun = regeneration(problem, problem.pinned, PATIENCE)
    pinned = float(problem.storage[problem.pinned].sum())
    nothing = None if rerun is None else pinned + float((problem.usage * rerun).sum())
    return {"keep_everything": Plan(problem, problem.storable).cost, "keep_nothing": nothing}
