"""``read``: a problem from a trace, a table of datasets or a networkx graph."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from companion.io.cells import BLANKS, edges_after, place
from companion.io.files import naming, notice
from companion.io.numerals import written
from companion.io.patterns import matching
from companion.io.sheets import Sheet, read_sheet
from companion.io.traces import File, is_trace, read_trace
from ids.files import Files
from ids.problem import MAX_WITH_EDGES, Problem

YES = {"1", "1.0", "true", "t", "yes", "y", "x", "keep"}
NO = {"0", "0.0", "false", "f", "no", "n", *BLANKS}


def read(
    source: Sheet | nx.DiGraph,
    *,
    usage: float | None = None,
    usage_of: Mapping[str, float] | None = None,
    storage_price: float | None = None,
    compute_price: float | None = None,
    zero_runtime: float | None = None,
    pin_results: bool | None = None,
    keep: Iterable[Hashable] = (),
    repair: bool = False,
    encoding: str | None = None,
) -> Problem:
    """Read a dataflow from a file, a data frame or a graph.

    A table gives costs outright, in any one unit. A trace gives bytes and seconds, which become
    dollars a month; the result lists what that took in ``assumptions``. A trace's inputs are
    always kept, and so is a file made from no recorded input, which may be a download.

    Args:
        source: A trace (WfFormat in .json, Pegasus DAX in .xml or .dax); a CSV file or a frame
            with the columns ``dataset, storage, compute`` and optionally ``usage, after, keep``
            (with no ``after``, each row follows the last); or a directed graph whose nodes have
            ``storage`` and ``compute``, and optionally ``usage`` and ``keep``.
        usage: Uses a month of each dataset that has no rate of its own. Default: 1.
        usage_of: For a trace, the rates of particular files, by name.
        storage_price: For a trace, dollars a month for 10^9 bytes. Default: 0.023.
        compute_price: For a trace, dollars an hour for one core. Default: 0.067.
        zero_runtime: For a trace, the seconds that a recorded runtime of 0 stands for, since it
            only means that the clock saw nothing. Default: 1.
        pin_results: Whether to keep every final result, a dataset from which no other is made.
            Default: yes for a trace, no for a table or a graph.
        keep: Further datasets that must be stored, by name or by a pattern such as ``"*.bam"``.
        repair: Take a trace's negative runtimes and sizes as 0 instead of refusing it.
        encoding: Of a CSV file that is not in UTF-8 or UTF-16.

    Raises:
        ValueError: Naming the file and what is wrong where; also for an assumption that the
            source has no use for.
    """
    numbers = {
        "usage": usage,
        "storage_price": storage_price,
        "compute_price": compute_price,
        "zero_runtime": zero_runtime,
    }
    given: dict[str, Any] = {name: _number(name, x) for name, x in numbers.items() if x is not None}
    if usage_of:
        given["usage_of"] = usage_of
    pins: list[Hashable] = [keep] if isinstance(keep, str) else list(keep)
    with naming(source):
        dataflow: Any = read_trace(source, repair=repair) if is_trace(source) else source
        if isinstance(dataflow, nx.Graph) and "files" in dataflow.graph:
            return _from_trace(dataflow, pins, pin_results is None or pin_results, **given)
        for name in sorted(given.keys() - {"usage"}):
            raise ValueError(f"these datasets have their own costs, so {name} cannot apply")
        return _from_table(dataflow, pins, bool(pin_results), usage, encoding)


def _number(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"the {name.replace('_', ' ')} must be 0 or more, not {value!r}")
    return float(value)


def _from_trace(
    trace: nx.DiGraph,
    keep: list[Hashable],
    pin_results: bool,
    usage: float = 1.0,
    usage_of: Mapping[str, float] | None = None,
    storage_price: float = 0.023,
    compute_price: float = 0.067,
    zero_runtime: float = 1.0,
) -> Problem:
    files: dict[str, File] = trace.graph["files"]
    if all(file.size is None for file in files.values()):
        raise ValueError("the trace gives the size of no file, so there is nothing to weigh")
    if len(trace) > 1 and not trace.size():
        notice("no task waits for another, so no file is an intermediate one")
    rates = dict.fromkeys(files, usage) | dict(usage_of or {})
    for name in rates.keys() - files.keys():
        raise ValueError(f"usage_of lists {name!r}, which is not a file of the trace")
    reads, writes = defaultdict(list), defaultdict(list)
    for name, file in files.items():
        writes[file.producer].append(name)
        for task in file.readers:
            reads[task].append(name)

    seconds, cores, edges = dict.fromkeys(files, 0.0), {}, []
    for task, facts in trace.nodes(data=True):
        if not (reads[task] and writes[task]):
            continue  # nothing depends on it, or its outputs count as inputs
        if len(writes[task]) == 1:
            (node,) = writes[task]
        else:  # a node of its own, so that one run is paid for once
            node = f"task {task}"
            while node in seconds:
                node += "'"
            edges += [(node, name) for name in writes[task]]
        edges += [(name, node) for name in reads[task]]
        seconds[node], cores[node] = facts["runtime"] or zero_runtime, facts["cores"]

    results = _results(files, edges)
    assumptions = {
        "trace": f"{trace.graph['format']}, {len(trace):,} tasks, {trace.size():,} edges",
        "usage": f"{usage:g} use{'s' * (usage != 1)} a month for every file"
        + (f", but for {len(usage_of):,} with their own rates" if usage_of else ""),
        "storage price": f"${written(storage_price)} a GB-month (10^9 bytes)",
        "compute price": f"${written(compute_price)} a core-hour, with no minimum charge",
        "final results": f"{len(results):,}, {'always kept' if pin_results else 'may be deleted'}",
    }
    if zeros := sum(runtime == 0 for _, runtime in trace.nodes(data="runtime")):
        assumptions["zero runtimes"] = f"{zeros:,} taken as {zero_runtime:g} s"
    if unsized := [name for name, file in files.items() if file.size is None]:
        assumptions["files with no size"] = f"{len(unsized):,}, kept and counted as free"
    if trace.graph["repairs"]:
        assumptions["repairs"] = trace.graph["repairs"]
    tasks = [0.0] * (len(seconds) - len(files))  # they come last, with no size and no use
    sizes = np.array([file.size or 0.0 for file in files.values()] + tasks)
    runtimes = np.fromiter(seconds.values(), float)
    return Files(
        sizes / 1e9 * storage_price,
        runtimes * [cores.get(node, 1) for node in seconds] / 3600 * compute_price,
        [*rates.values(), *tasks],
        edges=edges,
        keep=[*_chosen(keep, list(files)), *unsized, *(results if pin_results else ())],
        names=seconds,
        tasks=np.arange(len(seconds)) >= len(files),
        assumptions=assumptions,
        sizes=sizes,
        runtimes=runtimes,
    )


def _chosen(patterns: list[Hashable], names: list[Hashable]) -> list[Hashable]:
    """The names that fit. A pattern that fits none stays, for `Problem` to refuse."""
    known, chosen = set(names), []
    for pattern in patterns:
        fitting = [] if pattern in known else [names[k] for k in matching(pattern, names)]
        chosen += fitting or [pattern]
    return chosen


def _results(names: Iterable[Hashable], edges: list[Any]) -> list[Hashable]:
    """The datasets that are made from others, and from which no other is made."""
    made = {child for _, child in edges} - {parent for parent, _ in edges}
    return [name for name in names if name in made]


def _from_table(
    source: Sheet | nx.DiGraph,
    keep: list[Hashable],
    pin_results: bool,
    usage: float | None,
    encoding: str | None,
) -> Problem:
    required, optional = ["dataset", "storage", "compute"], ["usage", "after", "keep"]
    rows = read_sheet(
        _nodes(source) if isinstance(source, nx.Graph) else source,
        required,
        optional,
        numbers=["storage", "compute", "usage"],
        may_be_blank=["compute", "usage"],
        most_names=MAX_WITH_EDGES,
        most_rows_each=1,
        encoding=encoding,
    )
    names = rows["dataset"].tolist()
    further = [column for column in rows if column not in required + optional]
    assumptions = {"units": "those of the input"}
    edges = None
    if isinstance(source, nx.Graph):
        edges = list(source.edges())
    elif "after" in rows:
        edges = edges_after(rows, "dataset")
    else:
        _refuse_hidden_edges(rows, further)
        assumptions["order"] = "the rows are a chain, as there is no column 'after'"
    if further:
        assumptions["columns passed over"] = ", ".join(further)

    links = list(pairwise(names)) if edges is None else edges
    uncosted = rows["compute"].isna() & rows["dataset"].isin({child for _, child in links})
    for line in rows.index[uncosted][:1]:  # an input needs none
        raise ValueError(f"{place(rows, 'dataset', line)}: the compute cost is missing or NaN")
    rates = rows.get("usage", pd.Series(np.nan, rows.index))
    if rates.isna().any():
        usage = 1.0 if usage is None else usage
        assumptions["usage"] = f"{usage:g} for every dataset with no rate of its own"
    elif usage is not None:
        raise ValueError("every dataset has its own usage, so a common one cannot apply")
    results = _results(names, links) if pin_results else []
    assumptions["final results"] = (
        "always kept" if pin_results else "kept only if marked or cheaper"
    )
    return Problem(
        rows["storage"],
        rows["compute"].fillna(0.0),
        rates.fillna(usage or 0.0),
        edges=edges,
        keep=[*_chosen(keep, names), *results, *_marked(rows)],
        names=names,
        assumptions=assumptions,
    )


def _nodes(graph: nx.Graph) -> pd.DataFrame:
    if not graph.is_directed():
        raise ValueError("a dataflow needs a directed graph")
    if len(graph) == 0:
        raise ValueError("the graph has no datasets")
    columns = {
        column: [value for _, value in graph.nodes(data=column)]
        for column in ("storage", "compute", "usage", "keep")
    }
    return pd.DataFrame({"dataset": pd.Series(list(graph), dtype=object), **columns})


def _refuse_hidden_edges(rows: pd.DataFrame, further: list[str]) -> None:
    """Predecessors under another heading must not turn a DAG into a chain."""
    names = rows["dataset"].astype(str)
    for column in further:
        first = rows[column].astype(str).str.replace(r"^\W+|\W*[,;].*|\W+$", "", regex=True)
        listed = first[~first.fillna("").str.lower().isin(BLANKS)]
        if (listed.isin(names) & (listed != names[listed.index])).mean() > 0.5:
            raise ValueError(f"the column {column!r} lists datasets: call it 'after', or drop it")


def _marked(rows: pd.DataFrame) -> list[Hashable]:
    """The datasets that the column ``keep`` marks."""
    if "keep" not in rows:
        return []
    cells = rows["keep"].dropna().astype(str)
    words = cells.str.strip().str.lower()
    for line in words.index[~words.isin(YES | NO)][:1]:
        raise ValueError(f"{place(rows, 'dataset', line)}: keep is {cells[line]!r}, not yes or no")
    return rows["dataset"][words.index[words.isin(YES)]].tolist()
