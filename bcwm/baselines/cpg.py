"""Critical path greedy (CPG): keep speeding up one job of the current critical path."""

from typing import NamedTuple

import numpy as np

from bcwm.core.arrays import Dag, Tables
from bcwm.core.paths import critical_path, durations, heads, update_heads
from bcwm.core.tables import expense
from companion.arrays import Ints
from companion.steps import note


class Rule(NamedTuple):
    """Whether moves are compared by drop per dollar, or by drop alone."""

    ratio_within: bool  # among the options of one job
    ratio_across: bool  # among the jobs of the path
    one_step: bool = False  # only to the next faster option


BY_DROP = Rule(ratio_within=False, ratio_across=False)
BY_RATIO = Rule(ratio_within=True, ratio_across=True)
MIXED = Rule(ratio_within=True, ratio_across=False)


def cpg(dag: Dag, tables: Tables, start: Ints, budget: float, rule: Rule) -> Ints:
    """Make the best move until the critical path has no affordable one."""
    choice, jobs = start.copy(), len(start)
    spare = budget - expense(tables, choice)
    duration = durations(tables, choice)
    head = heads(dag, duration)
    # A job's best move is kept until it is made or costs more than is left.
    target, bid, cost = choice.copy(), np.zeros(jobs), np.full(jobs, np.inf)
    while True:
        best = -1
        for job in critical_path(dag, head, duration):
            if cost[job] > spare:
                move = best_move(tables, job, choice[job], spare, rule)
                target[job], bid[job], cost[job] = move
            if target[job] != choice[job] and (best < 0 or bid[job] >= bid[best]):
                best = job
        if best < 0:
            return choice
        spare, cost[best] = spare - cost[best], np.inf
        choice[best], duration[best] = target[best], tables.time[target[best]]
        update_heads(dag, duration, head, best + 1)
        note(job=best, choice=choice)


def best_move(
    tables: Tables, job: int, row: int, spare: float, rule: Rule
) -> tuple[int, float, float]:
    """A job's best affordable move: its row, its bid against other jobs, its cost."""
    move, best = (row, 0.0, 0.0), 0.0
    for faster in range(row - 1, tables.first[job] - 1, -1):
        drop = tables.time[row] - tables.time[faster]
        cost = tables.expense[faster] - tables.expense[row]
        if cost > spare:
            break
        score = drop / cost if rule.ratio_within else drop
        if score > best:
            bid = drop / cost if rule.ratio_across else drop
            move, best = (faster, bid, cost), score
        if rule.one_step:
            break
    return move
