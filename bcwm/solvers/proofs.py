"""Rule better plans out: sweep the windows, dive into them, walk through them, and split them."""

import math

from bcwm.solvers.bracket import Bracket
from bcwm.solvers.dives import descend
from bcwm.solvers.windows import Windows
from companion.arrays import Ints


class Proof:
    """An attempt to find a plan that beats the best by ``gap``, or to show that there is none.

    Its first sweeps ``gained`` so much over the flow's bound, and left so much ``missing``.
    """

    def __init__(self, bracket: Bracket, gap: float, cells: int, until: float) -> None:
        tuning, (flow, price, _, cost) = bracket.tuning, bracket.prices
        self.bracket, self.gap, self.until = bracket, gap, until
        self.end, self.cap = end, cap = bracket.question(gap)
        cells = max(min(cells, tuning.all_cells // len(flow)), 4)
        windows, by_flow = Windows(bracket.core, flow, end, cap, cells), cost - price * end

        least = self._sweep(windows, rival=-math.inf if bracket.small else by_flow)
        self.gained, self.missing = least - by_flow, cap - least
        bracket.rule_out(0, min(least, cap))
        if by_flow < least <= cap and bracket.core.bits > tuning.tiny_bits:
            descend(bracket, windows.copy(), tuning.proof_narrowing, gap)
        depth = min(tuning.most_splits, tuning.stack_cells // (cells * len(flow)))
        if least > cap or self._refute(windows, depth if bracket.small or self.gained > 0 else 0):
            bracket.rule_out(end, self.cap)

    @property
    def succeeded(self) -> bool:
        """Whether it has its answer, either way."""
        makespan, expense, _ = self.bracket.best
        return self.bracket.within(self.gap) or (makespan <= self.end and expense <= self.cap)

    def _sweep(self, windows: Windows, rival: float = -math.inf) -> float:
        """Sweep until the bound passes the cap, or stalls, or will not soon reach a ``rival``."""
        bracket, least = self.bracket, -math.inf
        while True:
            before, (least, work) = least, windows.sweep(self.cap)
            bracket.work, gain = bracket.work + work, least - before
            stalled = gain <= bracket.tuning.stall * (self.cap - least) or least + 2 * gain < rival
            if least > self.cap or stalled or not bracket.busy(0, self.until):
                return least

    def _refute(self, windows: Windows, depth: int) -> bool:
        """Whether swept windows are shown to hold no plan. Any that turns up is offered."""
        bracket, tuning, cap = self.bracket, self.bracket.tuning, self.cap
        self._offer(windows.plan())
        if bracket.core.bits <= tuning.walk_bits and not self.succeeded:
            rows, finished, work = windows.walk(self.cap, bracket.timed, tuning.walk_steps)
            bracket.work += work
            if rows is not None:
                self._offer(rows)
            elif finished:
                return True
        if self.succeeded or depth == 0 or not bracket.busy(0, self.until):
            return False
        parts = [windows] if self.cap < cap else windows.split(bracket.prices.flow)
        return all(self._sweep(part) > self.cap or self._refute(part, depth - 1) for part in parts)

    def _offer(self, rows: Ints) -> None:
        """After a cheaper plan the same windows will do, with a lower cap."""
        self.bracket.offer(rows)
        self.cap = self.bracket.question(self.gap)[1]
