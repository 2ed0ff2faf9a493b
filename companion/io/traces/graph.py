"""From a trace's statements to a checked graph of tasks, and who reads whose files.

Every write makes a file of its own, so no producer is lost and no file is made from itself. Where
a name stands for several files, each written one is called ``name@task``. A task reads what its
nearest ancestors wrote under that name. If no ancestor wrote it, a task that writes the name too
reads the workflow's input; any other reads from all writers that do not run after it, and waits
for them. With no such writer the file is an input of the workflow.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import networkx as nx

from companion.graphs import topological
from companion.io.traces.records import Sizes, Trace, check_count, checked

# Looking further back for a file's only writer could at best save a redundant edge.
_LOOK_BACK = 100


class File(NamedTuple):
    """One file of a trace.

    Attributes:
        size: Bytes, as its producer states them (for an input, the most that a reader states),
            or None if the trace does not say.
        producer: The task that writes it, or None for an input of the workflow.
        readers: The tasks that read it, never its producer. A final result has none.
    """

    size: float | None
    producer: str | None
    readers: list[str]


def build(trace: Trace, repair: bool) -> nx.DiGraph:
    """Check a parsed trace and return the graph that `read_trace` describes."""
    if not trace.tasks:
        raise ValueError("the trace has no tasks")
    check_count(len(trace.tasks))
    facts, inputs, outputs, repairs = {}, {}, {}, Counter[str]()
    for task in trace.tasks:
        if (name := task.id) in facts:
            raise ValueError(f"task {name!r} is listed twice")
        facts[name], inputs[name], outputs[name] = checked(task, repairs if repair else None)
    graph = _in_order(facts, trace.edges)
    files = _files(graph, inputs, outputs)
    undeclared = [
        (file.producer, reader)
        for file in files.values()
        for reader in file.readers
        if file.producer is not None
        and not graph.has_edge(file.producer, reader)
        and not _nearest(graph, reader, {file.producer}, {}, _LOOK_BACK)
    ]
    if undeclared:
        graph = _in_order(facts, trace.edges + undeclared)
    counts = [f"{n:,} negative {what} value{'s' * (n > 1)}" for what, n in repairs.items()]
    repaired = f"{' and '.join(counts)} taken as 0" if counts else ""
    graph.graph.update(format=trace.format, files=files, repairs=repaired)
    return graph


def _in_order(facts: dict[str, Any], edges: list[tuple[str, str]]) -> nx.DiGraph:
    tasks = list(facts)
    order, arcs = topological(tasks, edges, "task")
    tasks = [tasks[position] for position in order.tolist()]
    graph = nx.DiGraph()
    graph.add_nodes_from((task, facts[task]) for task in tasks)
    graph.add_edges_from((tasks[tail], tasks[head]) for tail, head in arcs.tolist())
    return graph


def _files(
    graph: nx.DiGraph, inputs: dict[str, Sizes], outputs: dict[str, Sizes]
) -> dict[str, File]:
    position = {task: index for index, task in enumerate(graph)}
    written: dict[str, dict[str, File]] = defaultdict(dict)
    for task in graph:
        for name, size in outputs[task].items():
            written[name][task] = File(size, task, [])
    unwritten = defaultdict(list)  # the readers of each input of the workflow
    traced: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for task in graph:
        for name in inputs[task]:
            writers = _writers_read(graph, position, task, written.get(name, ()), traced[name])
            for writer in writers:
                written[name][writer].readers.append(task)
            if not writers:
                unwritten[name].append(task)
    files = {}
    for name, readers in unwritten.items():
        sizes = [size for task in readers if (size := inputs[task][name]) is not None]
        files[name] = File(max(sizes, default=None), None, readers)
    for name, versions in written.items():
        for writer, file in versions.items():
            label = name
            while label in files or (label in written and (label != name or len(versions) > 1)):
                label += f"@{writer}"
            files[label] = file
    return files


def _writers_read(
    graph: nx.DiGraph,
    position: dict[str, int],
    task: str,
    writers: Collection[str],
    traced: dict[str, list[str]],
) -> list[str]:
    """Those of a name's writers whose file ``task`` reads. ``traced`` remembers earlier answers."""
    if len(writers) > 1:
        traced[task] = _nearest(graph, task, writers, traced)
        if traced[task]:
            return traced[task]
    if task in writers:
        return []
    return [w for w in writers if position[w] < position[task] or not nx.has_path(graph, task, w)]


def _nearest(
    graph: nx.DiGraph,
    task: str,
    writers: Collection[str],
    traced: dict[str, list[str]],
    reach: float = math.inf,
) -> list[str]:
    """The parents of ``task`` that are writers, or else the first writer on each way back."""
    found = [parent for parent in graph.pred[task] if parent in writers]
    queue = [] if found else [task]
    seen = {task}
    for node in queue:
        for parent in graph.pred[node]:
            if parent in writers:
                found.append(parent)
            elif parent in traced:
                found += traced[parent]
            elif parent not in seen:
                seen.add(parent)
                queue.append(parent)
        if len(seen) > reach:
            break
    return list(dict.fromkeys(found))
