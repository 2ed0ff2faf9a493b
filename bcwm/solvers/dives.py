"""Look for better plans: put windows around a schedule, and narrow them to one plan."""

from random import Random

import numpy as np

from bcwm.solvers.bracket import PRECISION, Bracket
from bcwm.solvers.windows import Windows
from companion.arrays import Floats


def round_flow(bracket: Bracket) -> None:
    """First plans: fit the flow's times, cut off at some end, and stretch them until affordable."""
    network, quickest = bracket.network, bracket.network.time[bracket.fastest.rows]
    early = network.earliest(bracket.prices.time)
    for end in (early[-1], bracket.bound) if bracket.timed else (bracket.deadline,):
        due = np.minimum(early, network.latest(quickest, end))
        for stretch in bracket.tuning.stretches:
            if bracket.offer(network.fit(due * stretch)):
                break


def dive(bracket: Bracket, bold: bool, random: Random) -> None:
    """Start around the best plan, with a random aim, margin and way of rounding."""
    tuning, (flow, price, *_) = bracket.tuning, bracket.prices
    end = _aim(bracket, bold, caution=random.random() ** 2)
    between = _around(bracket, end, spread=2 ** random.uniform(*tuning.spread))
    money, cells = max(bracket.best.expense, price * end), int(bracket.by_size(tuning.dive_cells))
    windows = Windows(bracket.core, flow, end, money, cells, between, up=random.randrange(2))
    descend(bracket, windows, tuning.dive_narrowing, PRECISION)


def descend(bracket: Bracket, windows: Windows, shares: tuple[float, ...], gap: float) -> None:
    """Keep each of these shares of the windows in turn, sweep, and offer the plan."""
    for share in shares:
        if bracket.busy(gap):
            windows.narrow(share)
            bracket.work += windows.sweep(sharing=0.0)[1]
            bracket.offer(windows.plan())


def _aim(bracket: Bracket, bold: bool, caution: float) -> float:
    """The deadline; or part way to what the unspent money might buy, or if bold to the bound."""
    (makespan, expense, _), price = bracket.best, bracket.prices.price
    hope = max(0 if bold else makespan - (bracket.spare - expense) / price, bracket.bound)
    beyond = bracket.timed and hope > bracket.deadline
    return hope + caution * (makespan - hope) if beyond else bracket.deadline


def _around(bracket: Bracket, end: float, spread: float) -> Floats:
    """The best plan's earliest and latest times, stretched to ``end``, and with a margin."""
    network, time = bracket.network, bracket.network.time[bracket.best.rows]
    early = network.earliest(time)
    late, stretch = network.latest(time, early[-1]), end / max(early[-1], 1e-150)
    margin = spread * max(np.average(time, weights=bracket.prices.flow), time.mean() / 2)
    return np.array([early * stretch - margin, late * stretch + margin])
