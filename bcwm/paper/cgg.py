"""Alg. 4, CGG: spend what is left of the budget on the critical subgraph, greedily."""

import numpy as np

from bcwm.core.arrays import ROUNDING, Dag, Tables
from bcwm.core.paths import (
    critical,
    durations,
    heads,
    last_finish,
    tails,
    update_heads,
    update_tails,
)
from bcwm.core.tables import expense
from companion.arrays import Bools, Floats, Ints
from companion.steps import note


def cgg(dag: Dag, tables: Tables, choice: Ints, budget: float) -> Ints:
    """Improve a ``choice`` within the budget; return the last plan that cut the makespan."""
    choice, best = choice.copy(), choice.copy()  # line 1
    spare, duration = budget - expense(tables, choice), durations(tables, choice)
    head, tail = heads(dag, duration), tails(dag, duration)
    while True:  # line 2
        length, subgraph = last_finish(head, duration), critical(head, duration, tail)  # line 3
        bypass = longest_bypass(dag, head, duration, tail, subgraph)  # line 6

        ratio, job, option = best_cut(tables, choice, spare, length, bypass)  # lines 7-15
        cuts = job >= 0  # line 16
        if not cuts:
            ratio, job = best_step(tables, choice, spare, subgraph)  # lines 19-22
            if job < 0:  # lines 4-5
                return best  # line 25
            option = choice[job] - 1

        spare -= tables.expense[option] - tables.expense[choice[job]]  # lines 17 and 24
        choice[job], duration[job] = option, tables.time[option]
        update_heads(dag, duration, head, job + 1)
        update_tails(dag, duration, tail, job - 1)
        if cuts:
            best = choice.copy()  # line 18
        note(algorithm=4, line=17 if cuts else 24, job=job, ratio=ratio, choice=choice)


def best_cut(
    tables: Tables, choice: Ints, spare: float, length: float, bypass: Floats
) -> tuple[float, int, int]:
    """The affordable move with the best drop in makespan per dollar; job -1 if there is none."""
    first, time, cost = tables
    best, best_job, best_option = 0.0, -1, -1
    for job, current in enumerate(choice):
        if length - bypass[job] > ROUNDING * length:  # every critical path runs through the job
            for option in range(current - 1, first[job] - 1, -1):
                added = cost[option] - cost[current]
                if added > spare:
                    break
                ratio = min(time[current] - time[option], length - bypass[job]) / added
                if ratio > best:
                    best, best_job, best_option = ratio, job, option
    return best, best_job, best_option


def best_step(tables: Tables, choice: Ints, spare: float, subgraph: Bools) -> tuple[float, int]:
    """The critical job whose next faster option is affordable and saves most time per dollar."""
    first, time, cost = tables
    best, best_job = 0.0, -1
    for job, current in enumerate(choice):
        if subgraph[job] and current > first[job]:
            added = cost[current - 1] - cost[current]
            ratio = (time[current] - time[current - 1]) / added
            if added <= spare and ratio > best:
                best, best_job = ratio, job
    return best, best_job


def longest_bypass(
    dag: Dag, head: Floats, duration: Floats, tail: Floats, subgraph: Bools
) -> Floats:
    """For each job, the longest start-to-end path that avoids it; infinite if it is not critical.

    In topological order such a path starts after the job, ends before it, or has an arc over it.
    """
    jobs = len(head)
    rank = np.zeros(jobs + 1, np.int64)  # how many critical jobs come before each job
    for job in range(jobs):
        rank[job + 1] = rank[job] + subgraph[job]
    longest = np.zeros(rank[jobs])  # for each critical job, by its rank
    starts_after = ends_before = 0.0
    for job in range(jobs):
        finish = head[job] + duration[job]
        if subgraph[job]:
            longest[rank[job]] = max(longest[rank[job]], ends_before)
        if dag.succ_first[job] == dag.succ_first[job + 1]:
            ends_before = max(ends_before, finish)
        for arc in range(dag.succ_first[job], dag.succ_first[job + 1]):
            successor = dag.succ[arc]
            through = finish + duration[successor] + tail[successor]
            for skipped in range(rank[job + 1], rank[successor]):
                longest[skipped] = max(longest[skipped], through)
    bypass = np.empty(jobs)
    for job in range(jobs - 1, -1, -1):
        bypass[job] = max(longest[rank[job]], starts_after) if subgraph[job] else np.inf
        if dag.pred_first[job] == dag.pred_first[job + 1]:
            starts_after = max(starts_after, duration[job] + tail[job])
    return bypass
