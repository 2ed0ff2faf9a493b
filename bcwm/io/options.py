"""A problem from a table of options, some of which may be repeated measurements."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from bcwm.core.tables import undominated
from bcwm.job import MAX_OPTIONS
from bcwm.problem import MAX_JOBS, Problem, in_order
from companion.arrays import Ints
from companion.io.cells import edges_after
from companion.io.sheets import Sheet, read_sheet

REQUIRED = ["job", "time", "expense"]
SAME_RATE = 0.01  # leaves room for expenses that were rounded
# Headings that number or date a run, and so do not tell one option from another.
COUNTER = re.compile(
    r"(run|rep(eat|etition|licate)?|trial|attempt|seed|id|date|timestamp|started|finished)"
    r"[\W_]*(id|no|number|at)?\W*",
    re.IGNORECASE,
)


def from_options(
    source: Sheet, repeats: str | None = None, progress: Callable[[float], None] | None = None
) -> Problem:
    """Read ``job, time, expense, after``; see `bcwm.read`."""
    if repeats not in (None, "median", "separate"):
        raise ValueError(f"repeats must be 'median' or 'separate', not {repeats!r}")
    rows = read_sheet(
        source,
        REQUIRED,
        ["after"],
        numbers=REQUIRED[1:],
        most_names=MAX_JOBS,
        most_rows_each=MAX_OPTIONS,
        progress=progress,
    )
    further = [name for name in rows if name not in (*REQUIRED, "after", "start", "finish")]
    refuse_hidden_order(rows, further)
    jobs, arcs = in_order(rows["job"].drop_duplicates().tolist(), edges_after(rows, "job"))
    rows, assumptions = rows[REQUIRED + further], {}
    if repeats != "separate" and (group := _repeats(rows, further)) is not None:
        rows = _medians(rows, group, allowed=repeats == "median")
        assumptions["repeats"] = f"the median time and expense of {(group >= 0).sum():,} rows"

    # Of a large file every column counts, so each is taken out of the frame as it is used.
    job = pd.Index(jobs, tupleize_cols=False).get_indexer(rows.pop("job"))
    first, by_job = np.cumsum([0, *np.bincount(job)]), np.argsort(job, kind="stable")
    tables, kept = undominated(first, *(rows.pop(name).to_numpy()[by_job] for name in REQUIRED[1:]))
    for k in np.flatnonzero(np.diff(tables.first) > MAX_OPTIONS)[:1]:  # a file was stopped sooner
        raise ValueError(f"job {jobs[k]!r} has more than the limit of {MAX_OPTIONS:,} options")
    described = rows.iloc[by_job[kept]] if further else None
    return Problem(jobs, arcs, tables, None, assumptions, described)


def refuse_hidden_order(frame: pd.DataFrame, further: list[str]) -> None:
    """A table of jobs with no column ``after`` may have the predecessors under another name."""
    if "after" not in frame and further and frame["job"].nunique() > 1:
        raise ValueError(
            f"there is no column 'after', but there is {further[0]!r}: "
            "list predecessors under 'after', or add it empty"
        )


def _repeats(rows: pd.DataFrame, further: list[str]) -> Ints | None:
    """For each row, a number that it shares with its repeats, or -1. None if there are none.

    Runs of one option agree in the columns that describe it, or with no such column in their
    expense per unit of time. What gives them away is that the faster run is no dearer.
    """
    time, expense = rows["time"].to_numpy(), rows["expense"].to_numpy()
    labels = [name for name in further if not COUNTER.fullmatch(name) and _describes(rows[name])]
    group = rows.groupby(["job", *labels], sort=False, dropna=False).ngroup().to_numpy(copy=True)
    if not labels:
        rate = np.divide(expense, time, out=np.zeros(len(time)), where=time > 0)
        order = np.lexsort((rate, group))
        rate, job = rate[order], group[order]
        apart = (job[1:] != job[:-1]) | (rate[1:] > rate[:-1] * (1 + SAME_RATE)) | (rate[1:] == 0)
        del rate, job
        group[order] = np.concatenate([[0], np.cumsum(apart)])
    shared = np.flatnonzero(np.bincount(group)[group] > 1)
    order = shared[np.lexsort((time[shared], group[shared]))]
    lucky = np.diff(group[order]) == 0
    lucky &= np.diff(time[order]) > 0
    dearer = np.diff(expense[order])
    lucky &= dearer >= 0 if labels else dearer > 0  # at one rate, a tie is only rounding
    return np.where(np.isin(group, group[order[1:][lucky]]), group, -1) if lucky.any() else None


def _describes(column: pd.Series) -> bool:
    """Whether a column is neither empty nor a measurement, which would have fractions."""
    try:
        distinct = pd.Series(column.dropna().unique(), dtype=object).astype(str)
    except TypeError:  # a frame's cells may be lists
        return False
    return (distinct != "").any() and not distinct.str.fullmatch(r"\d*[.,]0*[1-9]\d*").any()


def _medians(rows: pd.DataFrame, group: Ints, allowed: bool) -> pd.DataFrame:
    repeated = group >= 0
    if not allowed:
        first = rows[group == group[repeated][0]]
        lines = ", ".join(map(str, first.index[:6])) + ", …" * (len(first) > 6)
        raise ValueError(
            f"{rows.index.name}s {lines}, job {first['job'].tolist()[0]!r}: these look like "
            "repeated runs of one option, and a plan would count on the luckiest. Pass --repeats "
            "median, or --repeats separate if they are different options (in Python, repeats=)"
        )
    rows, measured = rows.copy(), REQUIRED[1:]
    medians = rows.loc[repeated, measured].groupby(group[repeated]).transform("median")
    rows.loc[repeated, measured] = medians  # of equal options only the first is kept
    return rows
