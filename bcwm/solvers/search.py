"""Bound and search, in turns: dives look for better plans, and proofs rule better plans out."""

from itertools import count
from random import Random

import numpy as np

from bcwm.core.arrays import ROUNDING
from bcwm.core.request import Request
from bcwm.solvers.bracket import PRECISION, Bracket
from bcwm.solvers.dives import dive, round_flow
from bcwm.solvers.proofs import Proof
from companion.arrays import Ints


class Search:
    """Narrows a bracket, in ever longer turns, until its gap is small or the work is done."""

    def __init__(self, bracket: Bracket, request: Request) -> None:
        self.bracket, self.tuning, self.progress = bracket, bracket.tuning, request.progress
        self.random, self.usual = Random(request.seed), bracket.by_size(self.tuning.work)
        self.asked = self.tuning.gap  # what the next proof aims for
        self.proofs_help = True  # they beat the flow's bound, or cost little
        self.proofs_pay = False  # they go over half of the way from that bound to the aim

    @property
    def allowed(self) -> float:
        """The work allowed. There is more if proofs pay, or a small gap is overdue."""
        overdue = self.bracket.small and not self.bracket.within(self.tuning.wide_gap)
        return self.usual + self.tuning.extra_work * (overdue or self.proofs_pay)

    def run(self) -> Ints:
        """Price, dive and prove in turns, and then polish. Returns the rows of the best plan."""
        bracket, tuning = self.bracket, self.tuning
        for turn in count():
            effort = (tuning.first_work + tuning.edge_work * len(bracket.core.fronts)) * 2**turn
            if turn < len(tuning.flow_sweeps):
                bracket.price(tuning.flow_sweeps[turn])
                round_flow(bracket)
            if turn > 0:  # the first turn's proofs are often enough
                self._dive(bracket.goal, effort * (tuning.dive_share if self.proofs_pay else 1))
            if turn < len(tuning.flow_sweeps) or self.proofs_help:
                self._prove(turn, effort)
            if not bracket.busy(bracket.goal, self.allowed):
                break
        return self._polished()

    def _dive(self, gap: float, effort: float) -> None:
        until = min(self.bracket.work + effort, self.allowed)
        while self.bracket.busy(gap, until):
            if self.progress:
                self.progress(min(self.bracket.work / self.usual, 1))
            dive(self.bracket, self.proofs_pay and self.random.random() < 0.5, self.random)

    def _prove(self, turn: int, effort: float) -> None:
        """Go on while proofs succeed. Once the finest cells have failed, ask for less next time."""
        bracket, tuning, gap = self.bracket, self.tuning, self.asked
        cells, *finer = tuning.proof_cells[turn:] or tuning.proof_cells[-1:]
        while bracket.busy(bracket.goal, self.allowed):
            if bracket.work > self.allowed / 4 and not bracket.within(tuning.wide_gap):
                gap = max(gap, tuning.wide_gap)  # late in the work, prove that much first
            before, until = bracket.found, min(bracket.work + effort, self.allowed)
            proof = Proof(bracket, PRECISION if bracket.goal == PRECISION else gap, cells, until)
            self.proofs_help = bracket.small or proof.gained > 0
            self.proofs_pay = proof.gained > proof.missing
            now = bracket.found / max(bracket.bound, bracket.found / 2) - 1
            if not proof.succeeded:
                self.asked = self.asked if finer else gap + tuning.concession * max(now - gap, 0)
                return
            self.asked = max(min(self.asked, now / 2), tuning.gap)
            gap = self.asked if bracket.found == before else max(now / 2, self.asked)  # bisect

    def _polished(self) -> Ints:
        """Dive on where little more work may give the optimum. Then use up each edge's slack."""
        bracket, network = self.bracket, self.bracket.network
        if bracket.timed and bracket.bound <= bracket.deadline and bracket.busy(PRECISION):
            dive(bracket, True, self.random)  # the least makespan of all may be affordable
        if bracket.small and bracket.work > self.tuning.long_work:
            self._dive(PRECISION, min(bracket.work, self.usual - bracket.work))
        makespan, _, rows = bracket.best
        end = makespan * (1 + ROUNDING) if bracket.timed else bracket.deadline
        return np.maximum(network.fit(network.latest(network.time[rows], end)), rows)
