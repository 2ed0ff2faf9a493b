"""Random workflows as in §VI-A of the paper. It does not say how it draws a DAG; we do, here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from bcwm.cloud import CONTINUOUS, Billing, Catalog
from bcwm.job import MAX_OPTIONS, Jobs, check_candidates, workloads
from bcwm.placement import priced
from bcwm.problem import Problem, check_size
from companion.arrays import Floats, Ints
from companion.graphs import topological

Random = np.random.Generator


@dataclass(frozen=True, eq=False, repr=False)
class _Drawn(Problem):
    """A problem that remembers its seed, by which a report can name it."""

    seed: Any = None


def generate(
    jobs: int | None = None,
    seed: int | Sequence[int] = 0,
    *,
    max_tasks: tuple[int, int] = (30, 50),
    vm_types: int | None = None,
    structure: str | nx.DiGraph = "random",
    reach: int | None = None,
    catalog: Any = None,
    billing: Billing | None = None,
) -> Problem:
    """Draw one of the paper's instances; the defaults are the paper's.

    Args:
        jobs: The number of jobs, which are named 0, 1, ... Default: 100, or a graph's.
        seed: The same seed gives the same jobs whatever the structure, and the same jobs and
            graph whatever the VM types, catalog and billing.
        max_tasks: The range, ends included, of each job's largest number of tasks.
        vm_types: How many rows of the catalog, from the top, can be rented. Default: all.
        structure: ``"random"``, ``"chain"``, ``"tree"``, ``"reverse-tree"``, ``"diamond"``,
            ``"deep"`` (random, with each job's predecessors among the 8 before it), or a directed
            graph, whose nodes then name the jobs.
        reach: For ``"random"``, the most jobs that an arc may span. Less gives a deeper DAG.
        catalog: A `Catalog`, or what `read_catalog` takes. Default: Table IV. A job's CPU share
            on a VM class depends only on the seed and the name of the class.
        billing: Default: continuous.
    """
    if reach is not None and (structure != "random" or reach < 1):
        raise ValueError(f"reach must be 1 or more, with the structure 'random', not {reach}")
    graph = structure if isinstance(structure, nx.DiGraph) else None
    if graph is None and not (isinstance(structure, str) and structure in STRUCTURES):
        choices = f"{', '.join(STRUCTURES)} or a directed networkx graph"
        raise ValueError(f"unknown structure {structure!r}: choose from {choices}")
    if jobs is None:
        jobs = 100 if graph is None else len(graph)
    check_size(jobs)
    if graph is not None and jobs != len(graph):
        raise ValueError(f"the graph has {len(graph):,} nodes, but jobs is {jobs:,}")
    low, high = max_tasks
    if not 1 <= low <= high <= MAX_OPTIONS:
        raise ValueError(f"max_tasks must be a range within 1 to {MAX_OPTIONS:,}, not {max_tasks}")
    if not isinstance(billing := CONTINUOUS if billing is None else billing, Billing):
        raise ValueError(f"billing must be a Billing, such as Billing(3600), not {billing!r}")
    random, catalog = np.random.default_rng(seed), _on_offer(catalog, vm_types)
    check_candidates(jobs * high, catalog)

    task_limit = random.integers(low, high, jobs, endpoint=True)
    serial = random.uniform(0.06e15, 2.16e15, jobs)
    workload = workloads(serial, high, overhead=random.uniform(0.3, 0.7, (jobs, high - 1)))
    cpu_share = _cpu_shares(jobs, catalog, random)
    memory = random.integers(1, 7, jobs, endpoint=True).astype(float) / 2

    names, order = list(range(jobs)), np.arange(jobs)
    if graph is not None:
        names = names if set(graph) == set(names) else list(graph)
        order, arcs = topological(names, graph.edges(), "job")
    else:
        arcs = _random(jobs, random, reach) if reach else STRUCTURES[structure](jobs, random)
    drawn = Jobs(
        first=np.append(0, np.cumsum(task_limit[order])),
        workload=workload[order][np.arange(high) < task_limit[order, None]],
        memory=memory[order],
        cpu_share=cpu_share[order],
    )
    ordered = tuple(names[position] for position in order.tolist())
    tables, placement = priced(ordered, drawn, catalog, billing)
    plain = np.asarray(seed).tolist() if isinstance(seed, Sequence | int | np.integer) else None
    return _Drawn(ordered, arcs, tables, placement, seed=plain)


def _on_offer(catalog: Any, vm_types: int | None) -> Catalog:
    if catalog is None:
        return Catalog.paper() if vm_types is None else Catalog.paper(vm_types)
    if not isinstance(catalog, Catalog):
        from bcwm.io.readers import read_catalog

        catalog = read_catalog(catalog)
    if vm_types is not None and not 1 <= vm_types <= len(catalog.types):
        raise ValueError(f"the catalog has 1 to {len(catalog.types)} VM types, not {vm_types}")
    return catalog if vm_types is None else Catalog(catalog.types.head(vm_types))


def _cpu_shares(jobs: int, catalog: Catalog, random: Random) -> Floats:
    """Table IV's classes are always drawn, and any other from a stream of its own."""
    classes, seeds = Catalog.paper().classes, random.bit_generator.seed_seq
    shares = dict(zip(classes, random.uniform(0.1, 1, (jobs, len(classes))).T, strict=True))
    for name in set(catalog.classes) - set(classes):
        stream = np.random.default_rng([*seeds.generate_state(4), *str(name).encode()])
        shares[name] = stream.uniform(0.1, 1, jobs)
    return np.column_stack([shares[name] for name in catalog.classes])


def _random(jobs: int, random: Random, reach: int | None = None) -> Ints:
    """One start, one end and 1.5 arcs a job if they fit; no arc spans over ``reach`` jobs."""
    reach = min(reach or jobs, jobs - 1)
    wanted = min(3 * jobs // 2, reach * jobs - reach * (reach + 1) // 2)
    later = np.arange(1, jobs)
    while True:  # give every job a predecessor, then every dead end a successor
        earlier = random.integers(np.maximum(later - reach, 0), later)
        ends = np.flatnonzero(np.bincount(earlier, minlength=jobs)[:-1] == 0)
        onward = random.integers(ends, np.minimum(ends + reach, jobs - 1)) + 1
        arcs = {*(earlier * jobs + later).tolist(), *(ends * jobs + onward).tolist()}
        if len(arcs) <= wanted:
            break
    while missing := wanted - len(arcs):  # the rest join uniformly drawn pairs
        tail = random.integers(0, jobs, missing)
        head = tail + random.integers(1, reach, missing, endpoint=True)
        arcs.update((tail * jobs + head)[head < jobs].tolist())
    return np.column_stack(np.divmod(np.array(sorted(arcs), np.int64), jobs))


def _chain(jobs: int) -> Ints:
    return np.column_stack([np.arange(jobs - 1), np.arange(1, jobs)])


def _tree(jobs: int) -> Ints:
    """A complete binary tree that fans out from job 0."""
    return np.column_stack([np.arange(jobs - 1) // 2, np.arange(1, jobs)])


def _mirrored(jobs: int, arcs: Ints) -> Ints:
    return jobs - 1 - arcs[:, ::-1]


def _diamond(jobs: int) -> Ints:
    """A tree on the first half of the jobs, each leaf joined to its twin in the mirror image."""
    half = (jobs + 1) // 2
    leaves = np.arange(half // 2, jobs // 2)
    joins = np.column_stack([leaves, jobs - 1 - leaves])
    return np.concatenate([_tree(half), joins, _mirrored(jobs, _tree(half))])


STRUCTURES: dict[str, Callable[[int, Random], Ints]] = {
    "random": _random,
    "deep": lambda jobs, random: _random(jobs, random, reach=8),
    "chain": lambda jobs, _: _chain(jobs),
    "tree": lambda jobs, _: _tree(jobs),
    "reverse-tree": lambda jobs, _: _mirrored(jobs, _tree(jobs)),
    "diamond": lambda jobs, _: _diamond(jobs),
}
