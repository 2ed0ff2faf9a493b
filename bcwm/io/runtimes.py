"""A problem from one runtime for each job, and the assumptions that this takes."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import networkx as nx
import numpy as np

from bcwm.cloud import Billing, Catalog
from bcwm.io.options import refuse_hidden_order
from bcwm.job import MAX_OPTIONS
from bcwm.placement import priced
from bcwm.problem import MAX_JOBS, Problem, in_order
from bcwm.runs import Runs
from companion.io.cells import edges_after
from companion.io.files import notice
from companion.io.numerals import written
from companion.io.output import listed
from companion.io.patterns import matching
from companion.io.sheets import Sheet, read_sheet

T = TypeVar("T")
ByTool: TypeAlias = T | Mapping[str, T]

SPEED = 2.5  # GHz, where the trace records none
IDLE_BELOW = 2.0  # GHz
# For each assumption that may differ by tool: its default, type, least and greatest value.
BY_TOOL: dict[str, tuple[Any, Any, float, float]] = {
    "max_tasks": (16, Integral, 1, MAX_OPTIONS),
    "overhead": (0.5, Real, 0, 1),
    "startup": (10.0, Real, 0, 10**9),
    "spread": (False, bool, False, True),
}


def table_as_graph(source: Sheet) -> nx.DiGraph:
    """Read a table of ``job, runtime``, and optionally ``after, cores, memory, tool``."""
    known = ["job", "runtime", "after", "cores", "memory", "tool"]
    rows = read_sheet(
        source,
        known[:2],
        known[2:],
        numbers=["runtime", "cores", "memory"],
        may_be_blank=["cores", "memory"],
        most_names=MAX_JOBS,
        most_rows_each=1,
    )
    further = [column for column in rows if column not in known]
    refuse_hidden_order(rows, further)
    if further:
        notice(f"columns passed over: {listed(further)}; a trace has {', '.join(known)}")
    facts = rows.reindex(columns=["runtime", "cores", "memory", "tool"])
    facts = facts.fillna({"cores": 1, "memory": 0})
    facts["tool"] = [tool if isinstance(tool, str) else "" for tool in facts["tool"]]
    facts["memory"] *= 2**30
    graph = nx.DiGraph()
    graph.add_nodes_from(zip(rows["job"].tolist(), facts.to_dict("records"), strict=True))
    graph.add_edges_from(edges_after(rows, "job"))
    return graph


def from_runtimes(
    graph: nx.DiGraph,
    catalog: Catalog | None = None,
    billing: Billing | None = None,
    speed: float | None = None,
    **by_tool: Any,
) -> Problem:
    """The problem of a graph whose nodes have what `companion.io.traces.read_trace` gives them."""
    if speed is not None and not 0 < speed < math.inf:
        raise ValueError(f"the speed must be above 0 GHz, not {speed}")
    jobs, arcs = in_order(graph, graph)
    runtime, memory, cores, recorded = (
        _attribute(graph, jobs, *item)
        for item in [("runtime", None), ("memory", 0), ("cores", 1), ("speed", 0)]
    )
    tools = [str(graph.nodes[job].get("tool") or job) for job in jobs]
    rules = {name: _rules(name, by_tool.get(name, {})) for name in BY_TOOL}
    speeds = np.where(recorded > 0, recorded, SPEED) if speed is None else speed
    runs = Runs(
        tool=np.array(tools, object),
        gigacycles=runtime * speeds,
        cores=np.clip(np.ceil(cores), 1, MAX_OPTIONS).astype(np.int64),
        memory=memory / 2**30,
        **{name: _for_each_job(name, rules[name], jobs, tools) for name in BY_TOOL},
    )
    origin = "the paper's Table IV, " if catalog is None else ""
    catalog, billing = catalog or Catalog.paper(), billing or Billing()
    tables, placement = priced(jobs, runs, catalog, billing)
    most_cores = catalog.machines.cores.max()
    if wide := [jobs[k] for k in np.flatnonzero((runs.cores > most_cores) & ~runs.spread)]:
        notice(f"recorded on more cores than any VM has, so planned on fewer: {listed(wide)}")
    most_memory = f"what each job used, {written(runs.memory.max(), 3)} GB at most"
    assumptions = {
        "runtimes": f"{_speed_in_words(speed, recorded)}, and inversely proportional to speed",
        **_rules_in_words(rules),
        "memory": most_memory if memory.any() else "none recorded, so any VM will do",
        "catalog": origin + catalog.describe(),
        "billing": str(billing),
    }
    if repairs := graph.graph.get("repairs"):
        assumptions["repairs"] = repairs
    return Problem(jobs, arcs, tables, placement, assumptions)


def _attribute(graph: nx.DiGraph, jobs: Sequence[Hashable], name: str, default: Any) -> np.ndarray:
    values = [graph.nodes[job].get(name, default) for job in jobs]
    for job, value in zip(jobs, values, strict=True):
        if value is None:
            raise ValueError(f"job {job!r} has no {name!r}")
        number = isinstance(value, float | Real) and not isinstance(value, np.timedelta64)
        if not (number and 0 <= float(value) < math.inf):
            raise ValueError(f"job {job!r}: the {name} must be 0 or more, not {value!r}")
    return np.array(values, float)


def _rules(name: str, given: Any) -> dict[str, Any]:
    """The value for each pattern, beginning with the one for all jobs."""
    default, kind, least, most = BY_TOOL[name]
    rules = {"*": default, **(given if isinstance(given, Mapping) else {"*": given})}
    for value in rules.values():
        if not (isinstance(value, kind) and least <= value <= most):
            what = "task limit" if name == "max_tasks" else name
            allowed = "True or False" if kind is bool else f"from {least} to {most:,}"
            raise ValueError(f"the {what} must be {allowed}, not {value!r}")
    return rules


def _for_each_job(
    name: str, rules: dict[str, Any], jobs: Sequence[Hashable], tools: list[str]
) -> np.ndarray:
    values = np.full(len(jobs), rules["*"], type(BY_TOOL[name][0]))
    for pattern, value in list(rules.items())[1:]:
        if not (chosen := matching(pattern, tools) + matching(pattern, jobs)):
            some = listed(dict.fromkeys(tools))
            raise ValueError(f"{name}: {pattern!r} fits no job or tool; the tools are {some}")
        values[chosen] = value
    return values


def _speed_in_words(given: float | None, recorded: np.ndarray) -> str:
    known = recorded[recorded > 0]
    if given is not None or not len(known):
        return f"taken as recorded at {given or SPEED:g} GHz"
    speeds = " to ".join(dict.fromkeys(written(end, 2) for end in (known.min(), known.max())))
    if known.min() < IDLE_BELOW:
        notice(
            f"the trace records {speeds} GHz. If that is the clock of an idle processor, "
            "the plan is too fast: give the true speed (--speed)"
        )
    elsewhere = f" ({SPEED} where it is silent)" * (len(known) < len(recorded))
    return f"recorded at {speeds} GHz by the trace{elsewhere}"


def _rules_in_words(rules: dict[str, dict[str, Any]]) -> dict[str, str]:
    def but(name: str) -> str:
        others = list(rules[name].items())[1:]
        return "".join(f"; {pattern}: {value}" for pattern, value in others)

    tasks, overhead, startup, spread = (rules[name]["*"] for name in BY_TOOL)
    placed = "a job may spread over several VMs" if spread else "each job runs on one VM"
    return {
        "spreading": placed + but("spread").replace(": True", " may spread"),
        "task limit": f"{tasks} for each job, or its recorded cores{but('max_tasks')}",
        "speed-up": f"two cores take {(1 + overhead) / 2:.0%} of the time of one, "
        f"by an overhead of {overhead:g}{but('overhead')}",
        "splitting": f"using more cores than recorded adds {startup:g} s{but('startup')}",
    }
