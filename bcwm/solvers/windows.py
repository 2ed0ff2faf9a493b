"""A window of time for each event, cut into cells, and what messages between them can prove.

Times become whole *ticks* and expenses whole *coins*, both powers of two and rounded down. All
that follows is arithmetic on whole numbers below 2 ** 53, which floating point does exactly.
"""

import copy
import math

import numpy as np

from bcwm.solvers.cells import BEST, LOW, SCALE, Board, sweep, walk
from bcwm.solvers.reduction import Core
from companion.arrays import Floats, Ints

OPERATION, CALL, STEP = 2e-10, 4e-5, 4e-9  # the work in a sweep, around it, and in a walk


class Windows:
    """The plans of a core that end by ``end``, with expenses told apart up to about ``money``.

    The first messages are the prices of ``flow``. The windows hold every such plan, unless
    ``between`` gives each event an earliest and a latest time, for a dive.
    """

    def __init__(
        self, core: Core, flow: Floats, end: float, money: float, cells: int,
        between: Floats | None = None, up: int = 0,
    ) -> None:  # fmt: skip
        self.network = network = core.network
        limit, shrink = 2.0 ** (50 - len(flow).bit_length()), 1 - core.error
        span, purse = (2.0 ** math.frexp(max(size, 1e-150))[1] for size in (end, money))
        self.second, self.coin = span / 2**50, 16 * purse / limit  # a tick, and a coin
        tick = np.floor(np.minimum(network.time * shrink, 2**51 * self.second) / self.second)
        cost = np.floor(np.minimum(network.expense * shrink, limit * self.coin) / self.coin)

        last, quickest = end // self.second, tick[network.first[:-1]]
        low, high = network.earliest(quickest), network.latest(quickest, last)
        self.last, high = high.astype(np.int64), np.maximum(high, low)
        if between is None:  # no event need be later than if all edges took their time
            high = np.minimum(high, network.earliest(tick[network.first[1:] - 1]))
        else:
            low, high = np.minimum(np.maximum(between / self.second, low), high)
        high[0], low[-1], high[-1] = 0, last, last
        low, high = low.astype(np.int64), high.astype(np.int64)
        scale = np.frexp((high - low) // (cells - 1))[1]
        grid = np.array([scale, *[low >> scale] * 2, *[high >> scale] * 2]).T.copy()

        slope = flow * np.ldexp(min(self.second / self.coin, 1e100), scale[network.tail])
        message = np.full((2 * len(flow), cells), -limit)
        np.floor(np.minimum(slope[:, None] * np.arange(cells), limit), out=message[::2])
        ends = np.array([network.tail, network.head]).T.ravel()
        degree, options = np.bincount(ends), (network.first, tick.astype(np.int64), cost)
        graph = np.concatenate([[0], degree.cumsum()]), ends.argsort(kind="stable"), ends
        least, scratch = -limit * degree.astype(float), np.empty((3, cells))
        self.board = Board(*graph, *options, grid, message, least, scratch, limit, up)

    def sweep(self, cap: float = math.inf, sharing: float = 1.0) -> tuple[float, float]:
        """Pass messages there and back. Returns a bound on plans within ``cap``, and the work."""
        board, cap = self.board, cap / self.coin
        bound, there = sweep(board, board.least.sum(), 1, cap, sharing)
        bound, back = sweep(board, bound, 0, cap, sharing) if bound <= cap else (bound, 0)
        return bound * self.coin, (there + back) * OPERATION + CALL

    def plan(self) -> Ints:
        """The rows that fit if events are due as their best cells end or, if ``up``, begin."""
        grid, up = self.board.grid, self.board.up
        due = ((grid[:, BEST] + 1 - up) << grid[:, SCALE]) - 1 + up
        return self.network.fit(np.minimum(due, self.last) * self.second)

    def walk(self, cap: float, timed: bool, steps: int) -> tuple[Ints | None, bool, float]:
        """Backtrack through the plans within ``cap``: the best met, whether all were, the work."""
        clock, bound = np.zeros_like(self.last), np.full(len(self.last), self.board.least.sum())
        rows, best = np.full((2, len(self.network.tail)), -1)
        limits = self.last, cap / self.coin, timed, steps
        left = walk(self.board, *limits, clock, bound, rows, best)
        return best if best[0] >= 0 else None, left > 0, (steps - left) * STEP

    def narrow(self, share: float) -> None:
        """Keep a share of each window, around its best cell."""
        low, high, best = self.board.grid[:, LOW:].T
        width = ((high - low) * share).astype(np.int64)
        low[:] = np.minimum(np.maximum(best - (width >> 1), low), high - width)
        high[:] = low + width

    def copy(self) -> "Windows":
        """Windows that can be swept and cut without changing these."""
        own = {name: getattr(self.board, name).copy() for name in ("grid", "message", "least")}
        (other := copy.copy(self)).board = self.board._replace(**own)
        return other

    def split(self, flow: Floats) -> list["Windows"]:
        """Halve a wide window with much flow and many edges. Its best cell's half comes first."""
        (scale, _, low, high, best), ends = self.board.grid.T, self.board.ends
        through = np.bincount(ends, (flow + flow.max() * 1e-3 / len(flow)).repeat(2))
        event = (through * np.bincount(ends) ** 0.5 * ((high - low) << scale)).argmax()
        if low[event] == high[event]:
            return [self]  # a sweep may still refine its cells
        upper, middle = self.copy(), (low[event] + high[event]) // 2
        high[event], upper.board.grid[event, LOW] = middle, middle + 1
        return [self, upper] if best[event] <= middle else [upper, self]
