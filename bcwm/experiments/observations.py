"""What the workflow paper says of its results in words, and what we measure to test it."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from bcwm.experiments.verdicts import (
    BY_CONSTRUCTION,
    POINTS,
    Estimate,
    estimate,
    pooled,
    readings,
    select,
)


class Observation(NamedTuple):
    """A claim, our estimate for each method, and the test that each estimate must pass."""

    where: str
    claim: str
    link: str
    measured: str
    ours: Mapping[str, Estimate]
    holds: Callable[[float], bool] = lambda value: value > 0
    caveat: str = ""


def _rivals(summary: pd.DataFrame) -> list[str]:
    return ["ggb", "gr", *readings(summary, "cpg")]


def _models(summary: pd.DataFrame) -> Iterator[Observation]:
    yield Observation(
        "Abstract",
        "The mapping model Job-VMC beats earlier ones",
        "experiments.md#mapping-models",
        "Mean success (%), where Job-VMC has 100",
        {model: estimate(summary, "2b", "mean", model) for model in ("job-vmt", "task-vmi")},
        lambda value: value < 100,
        BY_CONSTRUCTION,
    )


def _sizes(summary: pd.DataFrame) -> Iterator[Observation]:
    def at(metric: str, method: str, factor: float) -> Estimate:
        return pooled(select(summary, metric, method).query(f"beta == {factor}"))

    for factor, budget in enumerate(["least", "greatest"]):
        yield Observation(
            "§VI-C",
            f"No gain over CPG at the {budget} budget",
            "experiments.md#makespan",
            f"Gain (%) at β = {factor}",
            {rival: at("gain", rival, factor) for rival in readings(summary, "cpg")},
            lambda value: value == 0,
            BY_CONSTRUCTION,
        )
    unspent = at("unspent", "bawm", 0.1).value
    yield Observation(
        "§VI-C",
        "All methods exhaust a tight budget",
        "experiments.md#remaining-budget",
        f"At β = 0.1, over all sizes, BAWM leaves {unspent:.1f}%. Its lead, in points",
        {rival: at("saving", rival, 0.1) for rival in _rivals(summary)},
        lambda value: max(unspent, unspent - value) <= POINTS,
    )
    yield Observation(
        "§VI-C",
        "BAWM saves much of a loose budget",
        "experiments.md#remaining-budget",
        "Unspent (%) at β = 1, over all sizes",
        {"": at("unspent", "bawm", 1)},
        lambda value: value > POINTS,
    )


def _jobs(summary: pd.DataFrame) -> Iterator[Observation]:
    def growth(method: str) -> Estimate:
        rows = select(summary, "gain", method)
        small, large = pooled(rows.head(1)), pooled(rows.tail(1))
        return Estimate(large.value - small.value, np.hypot(large.margin, small.margin))

    yield Observation(
        "§VI-C",
        "The gain grows with the number of jobs, as we read its ranges",
        "experiments.md#number-of-jobs",
        "Change (points) from 5 to 100 jobs",
        {rival: growth(rival) for rival in _rivals(summary)},
    )


def _structures(summary: pd.DataFrame) -> Iterator[Observation]:
    yield Observation(
        "Abstract, §VII",
        "BAWM beats earlier algorithms",
        "experiments.md#which-cpg",
        "Gain (%) at the default setting",
        {rival: estimate(summary, "11", "random", rival) for rival in _rivals(summary)},
    )
    for bound in readings(summary, "barrier-bound"):
        yield Observation(
            "§VI-C",
            "Stages hold GGB and GR back",
            "advantage.md#how-much-is-the-barriers",
            "Gain (%) over any plan with barriers, at least",
            {"": estimate(summary, "11", "random", bound)},
        )
    yield Observation(
        "§VI-C",
        "BAWM still gains on a pipeline",
        "experiments.md#structure",
        "Gain (%) on a chain",
        {rival: estimate(summary, "11", "chain", rival) for rival in _rivals(summary)},
    )


OBSERVED = {"models": _models, "structures": _structures, "sizes": _sizes, "jobs": _jobs}
