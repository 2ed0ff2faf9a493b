"""The paper's Figs. 2 to 11 and some of our own, drawn from summaries.

Lines and bars are means, bands and whiskers are one standard deviation, hollow circles are a
second, smaller sample, and what the paper reports is black or grey. Any method that a summary holds
besides ours is drawn as one more rival.
"""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from bcwm.experiments.grids import FIGURES, STRUCTURES
from bcwm.experiments.verdicts import NAMES, STATISTICS, metric_of, readings, reported, select
from companion.viz import style

COLOURS = style.METHOD_COLOURS | {
    "job-vmc": style.BLUE,
    "job-vmt": style.ORANGE,
    "task-vmi": style.GREEN,
    "ggb-free": "#F5D999",
    "gr-free": "#BBE1F6",
    "cpg-drop-step": "#EEBF99",
    "cpg-ratio-step": "#EBC9DC",
    "barrier-bound": style.GREY,
}
GUESTS = ["#332288", "#117733", "#882255", "#999933", "#44AA99", "#661100"]
SHOWN_SIZES = {1: "#9ECAE1", 5: "#4292C6", 10: "#08519C", 20: "#041E42"}
BETA, SIZE, GAIN = "budget factor β", "problem size (Table V)", "makespan reduction (%)"
POINTS = {"models": SIZE, "sizes": SIZE, "jobs": "jobs", "vm-types": "VM types", "depth": "reach"}
PAPER = {"marker": "D", "color": style.INK, "linestyle": "", "markersize": 5}
SAMPLE = {"marker": "o", "fillstyle": "none", "linestyle": "", "markersize": 4}

Rivals = dict[str, tuple[str, str, str]]  # each method's label, colour and name in the paper


def draw(figure: str, summary: pd.DataFrame, sample: pd.DataFrame | None = None) -> Any:
    """Draw a figure from its experiment's summary, with a smaller ``sample`` beside it if given."""
    if figure not in FIGURES:
        raise ValueError(f"unknown figure {figure!r}: choose from {', '.join(FIGURES)}")
    painter = {
        "models": _success,
        "sizes": _grid,
        "jobs": _trend,
        "vm-types": _trend,
        "structures": _bars,
        "ablation": _ablation,
        "depth": _depth,
    }[FIGURES[figure]]
    rows = summary.assign(sampled=False)
    if sample is not None:
        rows = pd.concat([rows, sample.assign(sampled=True)], ignore_index=True)
    numbers = reported().set_index(["figure", "rival", "statistic"])["value"]
    canvas = painter(figure, rows, numbers.get(figure, numbers["11"]))  # ours vary Fig. 11
    if sample is not None:
        canvas.axes[-1].plot([], [], color=style.INK, label=f"sample of {_runs(sample)}", **SAMPLE)
    return with_legend(canvas)


def _success(figure: str, rows: pd.DataFrame, theirs: pd.Series) -> Any:
    canvas, axes = style.subplots(height=3.4)
    for place, model in enumerate(["job-vmc", "job-vmt", "task-vmi"]):
        own, colour = select(rows, "success", model, averaged=figure == "2b"), COLOURS[model]
        if figure == "2a":  # over all sizes; a request counts 0 or 100, so the mean gives the sd
            own = own.groupby(["sampled", "beta"], as_index=False)["mean"].mean()
            own["sd"] = np.sqrt(own["mean"] * (100 - own["mean"]))
            _curve(axes, own, "beta", NAMES[model], colour)
            axes.plot(theirs[model], [100], **PAPER, markerfacecolor=colour, zorder=5)
        else:
            _curve(axes, own, "point", NAMES[model], colour)
            aside = np.full(len(theirs[model]), 21 + 0.4 * place)  # the text gives no size for them
            axes.plot(aside, theirs[model], **PAPER | {"linestyle": "-"}, markerfacecolor=colour)
            axes.set_xticks([1, 5, 10, 15, 20])
    axes.plot([], [], label="paper: reaches 100%" if figure == "2a" else "paper: range", **PAPER)
    axes.set(xlabel=BETA if figure == "2a" else SIZE, ylabel="mapping success rate (%)")
    axes.set_ylim(-3, 104)
    return canvas


def _grid(figure: str, rows: pd.DataFrame, theirs: pd.Series) -> Any:
    """A row for each method. Each panel has its own scale, as some gains are near 0."""
    metric = metric_of(figure)
    rivals = _rivals(rows, metric, theirs)
    canvas, axes = style.subplots(
        len(rivals), 2, height=1.5 + 1.8 * len(rivals), sharex="col", squeeze=False
    )
    for (left, right), (method, (label, _, rival)) in zip(axes, rivals.items(), strict=True):
        cells = select(rows[~rows["sampled"]], metric, method)
        for size, shade in SHOWN_SIZES.items():
            own = cells[cells["point"] == size]
            left.plot(own["beta"], own["mean"], ".-", ms=4, color=shade, label=f"size {size}")
        means = select(rows, metric, method, averaged=cells["beta"].nunique() > 1)
        _curve(right, means, "point", "mean over budgets", style.RED)
        best = cells.groupby("point")["mean"].max()
        right.plot(best, ":", color=style.RED, label="at the best budget")
        for statistic, value in theirs.get(rival, {}).items():
            line = {"color": style.INK, "linewidth": 1, "ls": "-" if statistic == "mean" else ":"}
            right.axhline(value, label=f"paper: {STATISTICS[statistic]}", **line)
        left.set_title(f"against {label}", loc="left")
        right.set_xticks([1, 5, 10, 15, 20])
        for panel in left, right:
            panel.grid(axis="y", color=style.PALE)
    left.set_xlabel(BETA)
    right.set_xlabel(SIZE)
    saving = "gain in remaining budget (points)"
    canvas.supylabel(GAIN if metric == "gain" else saving, fontsize="medium")
    return canvas


def _trend(figure: str, rows: pd.DataFrame, theirs: pd.Series) -> Any:
    rivals = _rivals(rows, "gain", theirs)
    canvas, panels = _panels(rivals, POINTS[FIGURES[figure]])
    for method, (label, colour, rival) in rivals.items():
        _curve(panels[rival], select(rows, "gain", method), "point", label, colour)
    for rival in filter(None, panels):
        panels[rival].axhspan(*theirs[rival], color=style.PALE, zorder=0, label="paper: range")
    return canvas


def _depth(_: str, rows: pd.DataFrame, theirs: pd.Series) -> Any:
    stages = select(rows[~rows["sampled"]], "stages", "dag").set_index("point")["mean"]
    rows, rivals = rows.assign(stages=rows["point"].map(stages)), _rivals(rows, "gain", theirs)
    canvas, panels = _panels(rivals, "stages")
    for method, (label, colour, rival) in rivals.items():
        _curve(panels[rival], select(rows, "gain", method), "stages", label, colour)
    bound, label = select(rows[~rows["sampled"]], "gain", "barrier-bound"), NAMES["barrier-bound"]
    for rival in "ggb", "gr":
        panels[rival].plot(bound["stages"], bound["mean"], ".-", color=style.GREY, label=label)
    for rival in filter(None, panels):
        panel, value = panels[rival], theirs[rival]
        panel.axhline(value["random"], color=style.INK, lw=1, ls="--", label="paper: random")
        panel.plot(stages.max(), value["chain"], label="paper: chain", **PAPER)
        panel.set_xlim(0, 108)
    return canvas


def _bars(figure: str, rows: pd.DataFrame, theirs: pd.Series) -> Any:
    rivals = {
        "11": _rivals(rows, "gain", theirs),
        "barriers": _ours(["ggb", "ggb-free", "gr", "gr-free", "barrier-bound"]),
        "readings": _ours(["cpg-drop", "cpg-drop-step", "cpg-ratio", "cpg-ratio-step"], "cpg"),
    }[figure]
    canvas, axes = style.subplots(height=3.8)
    width, whiskers = 0.8 / len(rivals), {"ecolor": style.GREY, "elinewidth": 1}
    for place, (method, (label, colour, rival)) in enumerate(rivals.items()):
        x = np.arange(len(STRUCTURES)) - 0.4 + (place + 0.5) * width
        for sampled, own in select(rows, "gain", method).set_index("point").groupby("sampled"):
            mean, sd = own["mean"].reindex(STRUCTURES), own["sd"].reindex(STRUCTURES)
            if sampled:
                axes.plot(x, mean, color=style.INK, **SAMPLE)
            else:
                axes.bar(x, mean, width, yerr=sd, color=colour, label=label, error_kw=whiskers)
        if rival:
            axes.plot(x, theirs[rival], **PAPER, markeredgecolor="white", label="paper")
    axes.axhline(0, color=style.GREY, linewidth=0.8)
    axes.set_xticks(range(len(STRUCTURES)), [name.replace("-", " ") for name in STRUCTURES])
    axes.set(xlabel="workflow structure", ylabel=GAIN)
    return canvas


def _ablation(_: str, rows: pd.DataFrame, __: pd.Series) -> Any:
    canvas, axes = style.subplots(height=3.6)
    for part, label, colour in [
        ("cgg", "CGG alone", COLOURS["cgg"]),
        ("search", "search, save()", style.ORANGE),
        ("search+cgg", "search, CGG", style.GREEN),
        ("search+save+cgg", "search, save(), CGG", style.RED),
    ]:
        _curve(axes, select(rows, "excess", part).query("point == 'random'"), "beta", label, colour)
    axes.axhline(0, color=COLOURS["bawm"], linestyle="--", linewidth=1, label="BAWM")
    axes.set(xlabel=BETA, ylabel="makespan above BAWM's (%)")
    return canvas


def _ours(methods: Iterable[str], rival: str = "") -> Rivals:
    return {method: (NAMES[method], COLOURS[method], rival) for method in methods}


def _rivals(rows: pd.DataFrame, metric: str, theirs: pd.Series) -> Rivals:
    """Our readings of the figure's rivals, and then the methods that we do not know."""
    rivals: Rivals = {}
    for rival in theirs.index.unique("rival"):
        rivals |= _ours(readings(rows, rival), rival)
    guests = rows[(rows["metric"] == metric) & ~rows["method"].isin(NAMES)]
    for (method, own), colour in zip(guests.groupby("method", sort=False), cycle(GUESTS)):
        rivals[method] = f"{literal(method)} ({_runs(own)})", colour, ""
    return rivals


def _panels(rivals: Rivals, across: str) -> tuple[Any, dict[str, Any]]:
    """A panel of gains for each of the paper's rivals, and one for any others."""
    names = list(dict.fromkeys(rival for _, _, rival in rivals.values()))
    canvas, (axes,) = style.subplots(1, len(names), height=3.8, sharey=True, squeeze=False)
    for rival, panel in zip(names, axes, strict=True):
        panel.axhline(0, color=style.GREY, linewidth=0.8)
        panel.set(title=f"against {NAMES.get(rival, 'others')}", xlabel=across)
    axes[0].set_ylabel(GAIN)
    return canvas, dict(zip(names, axes, strict=True))


def _curve(axes: Any, rows: pd.DataFrame, x: str, label: str, colour: str) -> None:
    full, sample = rows[~rows["sampled"]], rows[rows["sampled"]]
    axes.plot(full[x], full["mean"], color=colour, label=label)
    low, high = full["mean"] - full["sd"], full["mean"] + full["sd"]
    axes.fill_between(full[x], low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(sample[x], sample["mean"], color=colour, **SAMPLE)


def _runs(summary: pd.DataFrame) -> str:
    runs = summary["runs"].iloc[0]
    return f"{runs:,} run{'s' * int(runs != 1)}"


def literal(label: str) -> str:
    """To matplotlib, dollars enclose mathematics and a leading underscore hides a label."""
    return " " * label.startswith("_") + label.rstrip().replace("$", r"\$")


def with_legend(canvas: Any) -> Any:
    """Put one legend above all the panels, with the methods first."""
    keys = {k.get_label(): k for axes in canvas.axes for k in axes.get_legend_handles_labels()[0]}
    order = sorted(keys, key=lambda label: (label.startswith("sample"), label.startswith("paper")))
    canvas.legend(map(keys.get, order), order, loc="outside upper center", ncols=3, frameon=False)
    return canvas
