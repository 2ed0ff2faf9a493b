"""Reduce: merge the edges that lie in series or in parallel, which loses nothing."""

import math
from collections import defaultdict
from itertools import accumulate

import numpy as np

from bcwm.core.paths import heads, tails
from bcwm.core.tables import cheapest
from bcwm.problem import Problem
from bcwm.solvers.events import WAIT, Network, edges_of
from bcwm.solvers.fronts import Front, in_parallel, in_series, unfold
from bcwm.solvers.tuning import Tuning
from companion.arrays import Bools, Floats, Ints

INSTANT = Front(np.zeros(1), np.zeros(1))
SAFETY = 1e-9  # far more than rounding can add to the length of a route


class Core:
    """What is left of a problem after merging, with every plan that matters within the limits.

    Attributes:
        network: The events and edges left. Its expenses count from the cheapest plan's.
        least: What its jobs cost in that plan. Jobs that cannot be critical are left out.
        error: The most by which rounding has raised a time or an expense, relatively.
        bits: The base-2 logarithm of the number of its plans.
    """

    def __init__(
        self, problem: Problem, tuning: Tuning, budget: float = math.inf, deadline: float = math.inf
    ) -> None:
        self.problem, self.tuning, self.deadline = problem, tuning, deadline * (1 + SAFETY)
        self.spare, self.pairs = budget - problem.least_expense, 0
        # The fronts between two events, listed by head and tail, and by tail and head.
        self.into: dict[int, dict[int, list[Front]]] = defaultdict(dict)
        self.out: dict[int, dict[int, list[Front]]] = defaultdict(dict)
        jobs = _busy(problem, deadline if deadline < math.inf else problem.least_makespan)
        self.least = math.fsum(problem.tables.expense[cheapest(problem.tables)[jobs]].tolist())
        self.roundings = len(jobs) + 2
        self._add(jobs)
        self._merge(to_one_edge=budget == deadline == math.inf)
        self.fronts, self.network = self._what_is_left()
        self.error, (alone, with_edges) = self.roundings * 2.0**-52, tuning.few_bits
        self.bits = sum([math.log2(len(front.time)) for front in self.fronts])
        self.has_few_plans = self.bits <= min(alone, with_edges - math.log2(len(self.fronts)))

    def choice(self, rows: Ints) -> Ints:
        """Undo the merges: from a row of the network for each edge to an option for each job."""
        taken = zip(self.fronts, (rows - self.network.first[:-1]).tolist(), strict=True)
        return unfold(taken, cheapest(self.problem.tables))

    def _add(self, jobs: Ints) -> None:
        """Give each job an edge, without the options that alone break a limit."""
        dag, (first, time, expense) = self.problem.dag, self.problem.tables
        starts, ends = first[:-1], first[1:]
        counts = ends - starts
        extra = expense - expense[ends - 1].repeat(counts)
        if self.deadline < math.inf:
            room = self.deadline - heads(dag, time[starts]) - tails(dag, time[starts])
            ends = ends - np.add.reduceat(time > room.repeat(counts), starts)
        else:
            starts = starts + np.add.reduceat(extra > self.spare, starts)
        own = {WAIT: INSTANT}
        for job, start, end in np.array([jobs, starts[jobs], ends[jobs]]).T.tolist():
            own[job] = Front(time[start:end], extra[start:end], range(start, end), job)
        for tail, head, job in edges_of(dag, jobs.tolist()):
            self._join(tail, head, own[job])

    def _merge(self, to_one_edge: bool) -> None:
        """Remove the events that have one neighbour before them and one after."""
        into, out, tuning = self.into, self.out, self.tuning
        pending, links = sorted(into), sum(map(len, into.values()))
        for event in pending:
            if links == len(into) and not to_one_edge:  # a pipeline has a quicker way
                return
            if len(into.get(event, ())) == 1 == len(out.get(event, ())):
                (tail,), (head,) = into[event], out[event]
                one, other = self._bundle(into[event][tail]), self._bundle(out[event][head])
                pairs, left = len(one.time) * len(other.time), tuning.all_pairs - self.pairs
                if pairs <= min(tuning.most_pairs, max(left, tuning.few_pairs)):
                    del into[event], out[event], out[tail][event], into[head][event]
                    self.pairs, links = self.pairs + pairs, links - 1 - (head in out[tail])
                    self._join(tail, head, in_series(one, other, self._useful))
                    pending += tail, head

    def _what_is_left(self) -> tuple[list[Front], Network]:
        number = {event: position for position, event in enumerate([0, *sorted(self.into)])}
        ends = [(tail, head) for head in sorted(self.into) for tail in self.into[head]]
        fronts = [self._bundle(self.into[head][tail]) for tail, head in ends]
        tail, head = (np.array([number[pair[side]] for pair in ends]) for side in (0, 1))
        into = head.searchsorted(np.arange(len(number) + 1))
        first = np.array([0, *accumulate([len(front.time) for front in fronts])])
        time = np.concatenate([front.time for front in fronts])
        expense = np.concatenate([front.expense for front in fronts])
        return fronts, Network(into, tail, head, first, time, expense)

    def _useful(self, time: Floats, expense: Floats) -> Bools:
        return time <= self.deadline if self.spare == math.inf else expense <= self.spare

    def _join(self, tail: int, head: int, front: Front) -> None:
        self.into[head][tail] = bundle = self.out[tail].setdefault(head, [])
        bundle.append(front)

    def _bundle(self, fronts: list[Front]) -> Front:
        if len(fronts) > 1:
            self.roundings += sum([len(front.time) for front in fronts])
            fronts[:] = [in_parallel(fronts, self.spare)]
        return fronts[0]


def _busy(problem: Problem, end: float) -> Ints:
    """The jobs that can be on a route as long as ``end``."""
    slow = problem.tables.time[cheapest(problem.tables)]
    longest = heads(problem.dag, slow) + slow + tails(problem.dag, slow)
    return (longest >= min(end, longest.max()) * (1 - SAFETY)).nonzero()[0]
