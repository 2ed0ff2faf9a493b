"""What ``solve`` hands to one of our solvers, and what it gets back."""

from collections.abc import Callable
from typing import NamedTuple

from companion.arrays import Ints
from companion.plans import Status


class Request(NamedTuple):
    """Exactly one of ``budget`` and ``deadline`` is set, and some plan meets it.

    Half the tolerance is already added to it, so a method compares with a plain ``<=``.
    """

    budget: float | None
    deadline: float | None
    seed: int = 0
    time_limit: float | None = None
    progress: Callable[[float], None] | None = None  # told the share of the work done so far


class Answer(NamedTuple):
    """A choice, and what the method can prove about it."""

    choice: Ints
    bound: float | None = None
    status: Status = Status.FEASIBLE
