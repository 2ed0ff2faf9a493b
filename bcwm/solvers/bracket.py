"""What a search knows: the optimum lies between its bound and its best plan."""

import math
from typing import NamedTuple

import numpy as np

from bcwm.core.arrays import ROUNDING
from bcwm.solvers.flow import relax
from bcwm.solvers.reduction import Core
from companion.arrays import Ints
from companion.compiling import clock

PRECISION = 1e-10  # a plan this close to its bound, relatively, is optimal


class Draft(NamedTuple):
    """A row of the core for each edge. It may be over budget, or late."""

    makespan: float
    expense: float
    rows: Ints


class Bracket:
    """A core's ``best`` plan, a ``bound``, and the ``work`` done so far.

    Either the ``spare`` money is infinite, or the deadline is and the objective is ``timed``.
    """

    def __init__(self, core: Core, spare: float, deadline: float, stop: float = math.inf) -> None:
        network, timed = core.network, deadline == math.inf
        self.core, self.network, self.tuning, self.timed = core, network, core.tuning, timed
        self.spare, self.stop, self.work = spare, stop, 0.0
        self.small = len(core.fronts) <= core.tuning.small
        self.fastest = fastest = self.measure(network.first[:-1])
        # Under a budget, the deadline is the least that there can be.
        self.deadline = max(fastest.makespan * (1 + ROUNDING), 0 if timed else deadline)
        self.best = fastest if fastest.expense <= spare else self.measure(network.first[1:] - 1)
        self.bound = fastest.makespan if timed else core.least
        # If these are whole numbers then so is the objective, and a bound rounds up.
        self.whole = not (network.time % 1 if timed else network.expense % 1 + core.least % 1).any()

    @property
    def found(self) -> float:
        """The best plan's objective."""
        return self.best.makespan if self.timed else self.core.least + self.best.expense

    @property
    def goal(self) -> float:
        """The gap to aim for. A tiny core is soon solved exactly, so it is worth a try."""
        tiny = self.core.bits <= self.tuning.tiny_bits and self.work < self.tuning.tiny_work
        return PRECISION if tiny else self.tuning.gap

    def by_size(self, values: tuple[float, ...]) -> float:
        """Interpolate, for this core, between values for the sizes in ``tuning.edges``."""
        return float(np.interp(math.log(len(self.core.fronts)), np.log(self.tuning.edges), values))

    def within(self, gap: float) -> bool:
        """Whether the best plan is proven to be this close to optimal."""
        return self.found <= self.bound * (1 + gap)

    def busy(self, gap: float, until: float = math.inf) -> bool:
        """Whether the gap is still wider than this, with work and time left."""
        return not self.within(gap) and self.work < until and clock() < self.stop

    def question(self, gap: float) -> tuple[float, float]:
        """The makespan and expense that a plan must stay within to beat the best by ``gap``."""
        target = self.found / (1 + 0.999 * gap)
        target = math.ceil(target) - 0.5 if self.whole and target < 2**50 else target
        return (target, self.spare) if self.timed else (self.deadline, target - self.core.least)

    def measure(self, rows: Ints) -> Draft:
        """What a choice of rows takes and costs."""
        makespan = self.network.earliest(self.network.time[rows])[-1]
        return Draft(float(makespan), float(self.network.expense[rows].sum()), rows)

    def offer(self, rows: Ints) -> bool:
        """Keep a plan if it is the best so far. Returns whether it is within the limit."""
        draft, best = self.measure(rows), self.best
        fits = draft.expense <= self.spare if self.timed else draft.makespan <= self.deadline
        if fits and (draft[:2] < best[:2] if self.timed else draft.expense < best.expense):
            self.best = draft
        return fits

    def rule_out(self, makespan: float, expense: float) -> None:
        """Raise the bound to the one of these that is the objective."""
        if (bound := makespan if self.timed else self.core.least + expense) > self.bound:
            self.bound = float(math.ceil(bound)) if self.whole else bound

    def price(self, sweeps: int) -> None:
        """Find a flow, and the bound that it proves."""
        for prices in relax(self.network, self.spare, self.deadline, sweeps, self.tuning):
            self.prices, price, cost = prices, prices.price, prices.cost * (1 - self.core.error)
            self.rule_out((cost - self.spare) / price, cost - price * self.deadline)
            if clock() > self.stop:
                break
