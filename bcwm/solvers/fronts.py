"""The undominated plans of a part of a workflow, and how two parts combine."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from companion.arrays import Bools, Floats, Ints


class Front(NamedTuple):
    """Plans of which none beats another: times rise, and expenses fall.

    They are the ``rows`` of one ``job``, or are made of ``parts``. If those are in series,
    ``rows`` holds each plan's place in the table of all their pairs.
    """

    time: Floats
    expense: Floats
    rows: Any = None
    job: int | None = None
    parts: tuple["Front", ...] = ()


def in_series(one: Front, other: Front, useful: Callable[[Floats, Floats], Bools]) -> Front:
    """Try every pair of plans: times add, and so do expenses. Only ``useful`` sums are kept."""
    time = (one.time[:, None] + other.time).ravel()
    expense = (one.expense[:, None] + other.expense).ravel()
    kept = useful(time, expense).nonzero()[0]
    kept = kept[undominated(time[kept], expense[kept])]
    return Front(time[kept], expense[kept], kept, parts=(one, other))


def in_parallel(fronts: list[Front], spare: float = math.inf) -> Front:
    """All share one time, and each pays for its cheapest plan that fits, up to ``spare`` in all."""
    time = np.concatenate([front.time for front in fronts])
    expense = np.concatenate([front.expense for front in fronts])
    last = np.array([len(front.time) for front in fronts]).cumsum() - 1
    surcharge = np.concatenate([[np.inf], expense[:-1] - expense[1:]])
    surcharge[last[:-1] + 1] = np.inf  # there is no going below a part's fastest plan
    order = (-time).argsort()  # from all parts at their cheapest, go faster step by step
    steps = np.concatenate([[expense[last].sum()], surcharge[order[:-1]]])
    time, expense = time[order], steps.cumsum()
    kept = ((expense <= spare) & (expense < np.inf)).nonzero()[0]
    kept = kept[undominated(time[kept], expense[kept])]
    return Front(time[kept], expense[kept], parts=tuple(fronts))


def undominated(time: Floats, expense: Floats) -> Ints:
    """The positions of the plans that no other beats, fastest first."""
    order = (time + 1j * expense).argsort(kind="stable")  # by time, and ties by expense
    record = np.minimum.accumulate(np.concatenate([[np.inf], expense[order]]))
    return order[record[1:] < record[:-1]]


def unfold(taken: Iterable[tuple[Front, int]], choice: Ints) -> Ints:
    """Given the plan taken from each of some fronts, write their jobs' rows into ``choice``."""
    pending = list(taken)
    for (time, _, rows, job, parts), plan in pending:
        if job is not None:
            choice[job] = rows[plan]
        elif rows is not None:
            pending += zip(parts, divmod(int(rows[plan]), len(parts[1].time)), strict=True)
        else:
            pending += [(part, bisect_right(part.time, time[plan]) - 1) for part in parts]
    return choice
