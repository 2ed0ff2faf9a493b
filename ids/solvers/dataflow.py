"""A dataflow as the DAG solvers see it."""

from typing import NamedTuple

import numpy as np

from companion.arrays import Floats, Ints
from ids.core.arrays import adjacency
from ids.problem import Problem


class Flow(NamedTuple):
    """Datasets in topological order, none pinned: one that is surely stored is left out.

    The parents of ``d`` are ``parent[first[d] : first[d + 1]]``.
    """

    x: Floats  # storage cost; infinite for a dataset that is never stored
    y: Floats  # compute cost
    v: Floats  # usage rate
    first: Ints
    parent: Ints

    @classmethod
    def of(cls, problem: Problem) -> "Flow":
        """All of a problem's datasets, the pinned ones too, in ``problem.order``."""
        x = np.where(problem.storable, problem.storage, np.inf)
        return cls(x, problem.compute, problem.usage, *problem.parents).select(problem.order)

    def child(self) -> Ints:
        """The dataset at the head of each arc, to go with ``parent``."""
        return np.repeat(np.arange(len(self.x)), np.diff(self.first))

    def children(self) -> tuple[Ints, Ints]:
        """``(first, child)``: the children of ``d`` are ``child[first[d] : first[d + 1]]``."""
        return adjacency(self.parent, self.child(), len(self.x))

    def select(self, datasets: Ints) -> "Flow":
        """These datasets, numbered in the order given, with the arcs among them."""
        number = np.full(len(self.x), -1)
        number[datasets] = np.arange(len(datasets))
        child, parent = number[self.child()], number[self.parent]
        inside = (child >= 0) & (parent >= 0)
        first, parent = adjacency(child[inside], parent[inside], len(datasets))
        return Flow(self.x[datasets], self.y[datasets], self.v[datasets], first, parent)

    def window(self, start: int, end: int) -> "Flow":
        """The same for consecutive datasets, in time that does not depend on the others."""
        first = self.first[start : end + 1]
        parent = self.parent[first[0] : first[-1]] - start
        first = np.append(0, np.cumsum(parent >= 0))[first - first[0]]
        own = slice(start, end)
        return Flow(self.x[own], self.y[own], self.v[own], first, parent[parent >= 0])

    def mirrored(self) -> "Flow":
        """Datasets and arcs reversed, and ``y`` swapped with ``v``. Each plan costs the same."""
        last = len(self.x) - 1
        arcs = adjacency(last - self.parent, last - self.child(), last + 1)
        return Flow(self.x[::-1].copy(), self.v[::-1].copy(), self.y[::-1].copy(), *arcs)
