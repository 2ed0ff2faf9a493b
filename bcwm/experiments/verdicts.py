"""Every number that the workflow paper reports, beside ours, with a verdict."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bcwm.experiments.grids import FIGURES
from companion import data

NAMES = {
    "job-vmc": "Job-VMC",
    "job-vmt": "Job-VMT",
    "task-vmi": "Task-VMI",
    "ggb": "GGB",
    "gr": "GR",
    "cpg": "CPG",
    "cpg-drop": "CPG by drop",
    "cpg-ratio": "CPG by ratio",
    "cpg-mixed": "CPG mixed",
    "cpg-level": "CPG by level",
    "ggb-free": "GGB, barriers lifted",
    "gr-free": "GR, barriers lifted",
    "gr-3": "GR in three rounds",
    "gr-3-free": "GR in three rounds, barriers lifted",
    "cpg-drop-step": "CPG by drop, next option",
    "cpg-ratio-step": "CPG by ratio, next option",
    "barrier-bound": "bound with barriers",
}
STATISTICS = {"full": "β for 100%", "min": "least", "mean": "mean", "max": "most"}

POINTS = 3.0  # how far a percentage may be from the paper's
GRID_STEP = 0.1  # and a budget factor
READINGS = {"cpg": ("cpg-drop", "cpg-ratio", "cpg-mixed", "cpg-level")}
ADDED_LATER = ("cpg-mixed", "cpg-level")  # after the rule was fixed and its verdicts were known
LEAST_RUNS = 100  # a tenth of the paper's; here an interval is still narrower than POINTS
TOO_FEW, BY_CONSTRUCTION = "too few runs", "by construction"


class Estimate(NamedTuple):
    """A mean, and the half-width of its 95% confidence interval."""

    value: float
    margin: float


def reported() -> pd.DataFrame:
    """The numbers in the text of the paper's §VI, by figure, statistic and rival."""
    return pd.read_csv(data.path("paper/reported.csv"), dtype={"figure": str})


def metric_of(figure: str) -> str:
    """What a figure of the paper plots."""
    return (
        "success" if figure in ("2a", "2b") else "saving" if figure in ("6", "7", "8") else "gain"
    )


def select(summary: pd.DataFrame, metric: str, method: str, averaged: bool = False) -> pd.DataFrame:
    """One method's rows: by point and budget, or by point and ``averaged`` over budgets."""
    chosen = (summary["metric"] == metric) & (summary["method"] == method)
    return summary[chosen & (summary["beta"].isna() == averaged)]


def readings(summary: pd.DataFrame, rival: str) -> list[str]:
    """Our readings of one of the paper's rivals, as far as the summary has them."""
    present = set(summary["method"])
    return [method for method in READINGS.get(rival, [rival]) if method in present]


def enough(summary: pd.DataFrame) -> bool:
    """Whether a sweep was long enough to judge the paper by."""
    return bool(summary["runs"].min() >= LEAST_RUNS)


def pooled(rows: pd.DataFrame) -> Estimate:
    """The average of the means of one or more independent rows."""
    variance = (rows["sd"] ** 2 / rows["runs"]).sum(skipna=False)
    return Estimate(float(rows["mean"].mean()), float(1.96 * np.sqrt(variance) / len(rows)))


def estimate(summary: pd.DataFrame, figure: str, statistic: str, method: str) -> Estimate:
    """Our value of a statistic: ``mean``, ``min``, ``max``, ``full`` or the name of a point.

    ``full`` is the first budget factor at which every request succeeds; it has no interval. An
    extreme has the interval of the point at which it is reached.
    """
    averaged = statistic == "mean" or figure == "2b"  # the budgets of a point share instances
    rows = select(summary, metric_of(figure), method, averaged)
    if statistic == "full":
        worst = rows.groupby("beta")["mean"].min()
        return Estimate(float(worst.index[worst == 100].min()), np.nan)
    if statistic in ("min", "max"):
        return pooled(rows[rows["mean"] == rows["mean"].agg(statistic)].head(1))
    return pooled(rows if statistic == "mean" else rows[rows["point"] == statistic])


def verdict(figure: str, theirs: float, ours: float) -> str:
    """The verdict on one number under one reading."""
    near = round(abs(ours - theirs), 9) <= (GRID_STEP if figure == "2a" else POINTS)
    if metric_of(figure) == "success":
        return "replicated" if near else "not replicated"
    if not ours * theirs > 0:
        return "not replicated"
    return "replicated" if near else "same direction"


def agreed(earned: Mapping[str, str]) -> tuple[str, str]:
    """From each reading's verdict, those on a claim: by the original readings, and by all."""
    original = {found for method, found in earned.items() if method not in ADDED_LATER}
    first, second = (
        min(found) if len(found) == 1 else "depends on the reading"
        for found in (original, set(earned.values()))
    )
    return first, second


def caveat(rival: str, theirs: float, ours: Mapping[str, Estimate], found: str) -> str:
    """Why a verdict says less than it seems to, if it does."""
    ratios = [e.value / theirs for m, e in ours.items() if theirs and m not in ADDED_LATER]
    if found == "replicated" and rival == "job-vmc":
        return BY_CONSTRUCTION
    if found == "replicated" and rival not in ("job-vmt", "task-vmi") and theirs <= POINTS:
        return "wide tolerance"
    if found == "same direction" and not all(1 / 2 <= ratio <= 2 for ratio in ratios):
        return "far off"
    return ""


def judge(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One row for each reported number that the summaries cover, and for each of its readings.

    ``verdict`` follows the original rule, and ``revised`` also counts the readings added later.
    Both are ``TOO_FEW`` for a short sweep.
    """
    rows: list[tuple[Any, ...]] = []
    for figure, statistic, rival, theirs in reported().itertuples(index=False):
        if (summary := summaries.get(FIGURES[figure])) is None:
            continue
        ours = {m: estimate(summary, figure, statistic, m) for m in readings(summary, rival)}
        earned = {method: verdict(figure, theirs, found.value) for method, found in ours.items()}
        first, revised = agreed(earned) if enough(summary) else (TOO_FEW, TOO_FEW)
        judged = (first, revised, caveat(rival, theirs, ours, first))
        rows += [(figure, statistic, rival, theirs, m, *ours[m], *judged) for m in ours]
    columns = ["figure", "statistic", "rival", "paper", "reading", "ours", "margin"]
    return pd.DataFrame(rows, columns=[*columns, "verdict", "revised", "caveat"])
