"""Alg. 6, MAWMEM: a cheap plan for a deadline, built one path at a time. It may be late."""

import numpy as np

from bcwm.core.arrays import Dag, Tables
from bcwm.paper.pm import UNMAPPED, Mapping, closing, nothing_mapped, pm
from companion.arrays import Bools, Floats, Ints
from companion.errors import LimitError
from companion.steps import note

# Cancelled jobs are mapped again, so the size alone does not limit the number of rounds.
ROUNDS_IN_ALL, ROUNDS_A_JOB = 100_000, 20


def mawmem(dag: Dag, tables: Tables, deadline: float) -> Ints:
    """Choose options that aim to end the workflow by ``deadline``."""
    mapping = nothing_mapped(len(tables.first) - 1)  # lines 1-2
    for _ in range(ROUNDS_IN_ALL + ROUNDS_A_JOB * len(mapping.choice)):
        path, lft = next_path(dag, tables, deadline, mapping)  # line 4
        if len(path) == 0:  # line 3
            return mapping.choice  # lines 11-12
        note(algorithm=6, line=4, job=path[-1], lft=lft, path=path, start=mapping.start)
        on_time, last = pm(dag, tables, path, deadline, mapping)  # lines 5-6 and 10
        if not on_time:
            cancel_overlaps(dag, last, mapping)  # lines 7-9
    raise LimitError("Alg. 6 keeps cancelling its own work on this workflow: use method auto")


def longest_paths(dag: Dag, tables: Tables, choice: Ints) -> tuple[Floats, Ints, Bools]:
    """The length of the longest unmapped path to each job, and the job before it on that path.

    Also which jobs are ready: unmapped, with every successor mapped.
    """
    jobs = len(choice)
    length, previous, ready = np.empty(jobs), np.empty(jobs, np.int64), np.zeros(jobs, np.bool_)
    for job in range(jobs):
        length[job], previous[job] = -1.0, -1  # so that no path leads through a mapped job
        if choice[job] == UNMAPPED:
            ready[job], longest = True, -1.0
            for arc in range(dag.pred_first[job], dag.pred_first[job + 1]):
                before = dag.pred[arc]
                ready[before] = False  # it has an unmapped successor
                if length[before] > longest:
                    longest, previous[job] = length[before], before
            length[job] = max(longest, 0.0) + tables.time[tables.first[job]]
    return length, previous, ready


def next_path(dag: Dag, tables: Tables, deadline: float, mapping: Mapping) -> tuple[Ints, float]:
    """The longest unmapped path to the ready job with the earliest LFT, and that LFT."""
    length, previous, ready = longest_paths(dag, tables, mapping.choice)
    end, earliest = -1, np.inf
    for job in range(len(ready)):
        if ready[job]:
            lft = closing(dag, job, deadline, mapping)
            if end < 0 or lft < earliest or (lft == earliest and length[job] > length[end]):
                end, earliest = job, lft

    path, first = np.empty(len(ready), np.int64), len(ready)
    while end >= 0:  # walk back from the end
        first -= 1
        path[first], end = end, previous[end]
    return path[first:], earliest


def cancel_overlaps(dag: Dag, late: int, mapping: Mapping) -> None:
    """Unmap every descendant of a late job that starts before that job ends."""
    choice, start, finish = mapping
    descends = np.zeros(len(choice), np.bool_)
    for job in range(late, len(choice)):
        if job == late or descends[job]:
            for arc in range(dag.succ_first[job], dag.succ_first[job + 1]):
                descends[dag.succ[arc]] = True
        if descends[job] and choice[job] != UNMAPPED and start[job] < finish[late]:
            choice[job] = UNMAPPED
            note(algorithm=6, line=9, job=job, old_start=start[job], choice=choice, start=start)
