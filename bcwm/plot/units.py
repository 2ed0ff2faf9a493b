"""The units in which times and expenses are shown."""

from bcwm.problem import Problem

Units = tuple[str, str]  # of time and of expense; empty where unknown

_SECONDS = {"days": 86_400, "h": 3_600, "min": 60}


def units_of(problem: Problem) -> Units:
    """Seconds and dollars for a problem built from a catalog, and otherwise none."""
    return ("s", "$") if problem.placement else ("", "")


def time_scale(longest: float, unit: str) -> tuple[float, str]:
    """What to divide times by, and their new unit: seconds become minutes, hours or days."""
    if unit == "s":
        for name, seconds in _SECONDS.items():
            if longest >= 3 * seconds:
                return seconds, name
    return 1, unit


def axis_label(quantity: str, unit: str) -> str:
    """A quantity with its unit in brackets, if it has one."""
    return f"{quantity} ({unit})" if unit else quantity
