"""What ``compare`` returns: the runs, their paired statistics, and figures and tables of them."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from bcwm.core.arrays import TOLERANCE
from bcwm.experiments import figures, results
from bcwm.experiments.grids import FIGURES
from bcwm.experiments.sweep import summarise
from companion.viz import style

COLOURS = [style.ORANGE, style.GREEN, style.RED, style.PURPLE, style.SKY, *figures.GUESTS]
LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


@dataclass(repr=False, eq=False)
class Comparison:
    """The result of `compare`.

    Attributes:
        runs: A frame with a row for each ``instance``, ``factor`` and ``method``: its
            ``makespan``, ``expense`` and ``seconds`` (without compiling), the proven ``bound``,
            the ``budget``, a generated instance's ``seed``, the ``error`` if the method failed,
            and for a figure's instances their ``point``.
    """

    runs: pd.DataFrame
    bawm: str | None = None  # its label, if it ran
    figure: str | None = None
    changed: bool = False

    @property
    def baseline(self) -> str:
        """What others are held against by default, which is BAWM or else the first method."""
        return self.bawm or self.runs["method"].iloc[0]

    @property
    def failures(self) -> pd.DataFrame:
        """The runs in which a method raised an error or made an invalid plan."""
        failed = self.runs["error"].notna()
        return self.runs.loc[failed, ["method", "instance", "seed", "factor", "error"]]

    def summary(self, against: str | None = None) -> pd.DataFrame:
        """Paired statistics for each factor and method, and for each point of a figure.

        ``difference`` is the mean percentage by which the makespan exceeds that of the method
        ``against`` on the same instance, so less is better; ``low`` and ``high`` are its 95%
        interval, by Student's t. ``wins``, ``ties`` and ``losses`` count instances. ``gap`` is the
        mean percentage above the proven bound, with its interval in ``gap_low`` and ``gap_high``.
        A failed run counts in ``failures`` and in nothing else.
        """
        runs, theirs = self.runs, self._beside(against)["makespan"]
        difference = _above(runs["makespan"], theirs)
        tied = difference.abs() <= 100 * TOLERANCE
        groups = runs.assign(
            difference=difference,
            wins=(difference < 0) & ~tied,
            ties=tied,
            losses=(difference > 0) & ~tied,
            gap=_above(runs["makespan"], runs["bound"]),
            seconds=runs["seconds"].where(runs["error"].isna()),
        ).groupby(["point"] * ("point" in runs) + ["factor", "method"], sort=False)

        def estimate(column: str, prefix: str) -> dict[str, pd.Series]:
            values = groups[column]
            mean, margin = values.mean(), results.margin(values.std(), values.count())
            return {column: mean, f"{prefix}low": mean - margin, f"{prefix}high": mean + margin}

        columns = {"instances": groups["makespan"].count(), "makespan": groups["makespan"].mean()}
        columns |= estimate("difference", "")
        columns |= {name: groups[name].sum() for name in ("wins", "ties", "losses")}
        columns |= estimate("gap", "gap_")
        columns |= {"seconds": groups["seconds"].mean(), "failures": groups["error"].count()}
        return pd.DataFrame(columns).reset_index()

    def plot(self, against: str | None = None) -> Any:
        """Draw the summary's differences and gaps with their intervals; return the figure."""
        return _plot(self.summary(against), against or self.baseline, self.figure)

    def paper_figure(self) -> Any:
        """Draw the paper's figure whose instances these are, with each method as one more rival.

        Like the paper's, it shows BAWM's gain, so ``"bawm"`` must be among the methods. The paper's
        rivals come from the recorded runs, unless the instances were changed.
        """
        if self.figure not in list(map(str, range(3, 12))):
            raise ValueError("this needs a comparison on paper_instances(figure), for 3 to 11")
        if self.bawm is None:
            raise ValueError("the paper's figures show BAWM's gain: add the method 'bawm'")
        if self.runs["method"].nunique() == 1:
            raise ValueError("there is no method besides BAWM to draw")
        if FIGURES[self.figure] != "sizes" and self.runs["factor"].unique().tolist() != [0.3]:
            raise ValueError(f"figure {self.figure} is drawn at the one budget factor 0.3")
        runs, ours = self.runs, self._beside(self.bawm)
        runs = runs.assign(
            gain=-_above(ours["makespan"], runs["makespan"]),
            saving=100 * (runs["expense"] - ours["expense"]) / runs["budget"],
        )[runs["method"] != self.bawm]
        parts = [] if self.changed else [results.read(FIGURES[self.figure])]
        for (label, point), rows in runs.groupby(["method", "point"], sort=False):
            for metric in ("gain", "saving"):
                values = rows.pivot(index="instance", columns="factor", values=metric).dropna()
                if len(values):  # the space keeps a label such as "ggb" apart from the recorded
                    samples = {f"{metric}/{label} ": values.to_numpy()}
                    parts.append(summarise(point, values.columns, [samples]))
        return figures.draw(self.figure, pd.concat(parts, ignore_index=True))

    def latex(self, against: str | None = None) -> str:
        """The summary as a LaTeX ``tabular``, for the package booktabs."""
        summary, against = self.summary(against), against or self.baseline
        rival = summary["method"] != against
        columns = {"Point": summary["point"].astype(str)} if "point" in summary else {}
        columns["Factor"] = summary["factor"].map("{:g}".format)
        columns["Method"] = summary["method"].str.translate(LATEX)
        versus = against.translate(LATEX)
        columns[rf"Against {versus} (\%)"] = _cells(summary["difference"].where(rival), "${:+.2f}$")
        interval = _cells(summary["low"], "$[{:.2f}, ") + _cells(summary["high"], "{:.2f}]$")
        columns[r"95\% interval"] = interval.where(rival & summary["low"].notna(), "--")
        pairs = summary[["wins", "ties", "losses"]].sum(axis=1).astype(str)
        columns["Wins"] = (summary["wins"].astype(str) + "/" + pairs).where(rival, "--")
        columns[r"Gap (\%)"] = _cells(summary["gap"], "{:.2f}")
        if summary["failures"].any():
            columns["Failures"] = summary["failures"].astype(str)
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        begin = r"\begin{tabular}{" + "".join("rl"[name == "Method"] for name in columns) + "}"
        lines = begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"
        return "\n".join(lines)

    def complaints(self) -> list[str]:
        """A line for each method that failed."""
        lines = []
        for method, rows in self.failures.groupby("method", sort=False):
            _, instance, seed, factor, error = rows.astype(object).iloc[0]
            where = f"instance {instance!r}" + f" (seed {seed})" * (seed is not None)
            more = f" (.failures lists its {len(rows):,} failed runs)" * (len(rows) > 1)
            lines.append(f"{method} failed on {where} at factor {factor:g}: {error}{more}")
        return lines

    def _beside(self, method: str | None) -> pd.DataFrame:
        """For each run, the run of this method on the same instance and budget."""
        labels = self.runs["method"].unique().tolist()
        if (method := method or self.baseline) not in labels:
            raise ValueError(f"no method is labelled {method!r}: choose from {', '.join(labels)}")
        keys, theirs = ["instance", "factor"], self.runs[self.runs["method"] == method]
        return self.runs[keys].merge(theirs, "left", keys).set_axis(self.runs.index)

    def __repr__(self) -> str:
        table = self.summary().drop(columns=["makespan", "gap_low", "gap_high", "seconds"])
        text = table.to_string(index=False, max_rows=40, float_format="{:.2f}".format)
        return "\n".join([f"Percentages, against {self.baseline}:", text, *self.complaints()])


def _plot(summary: pd.DataFrame, baseline: str, figure: str | None) -> Any:
    x, across = "factor", figures.BETA
    if figure and summary["factor"].nunique() == 1:
        x, across = "point", figures.POINTS.get(FIGURES[figure], "structure")
    elif figure:  # one axis is too few for both, so take the last, which is the largest size
        summary = summary[summary["point"] == (last := summary["point"].iloc[-1])]
        across += f", at point {last}"
    panels = [("difference", "high", figures.literal(baseline))]
    if summary["gap"].notna().any():
        panels.append(("gap", "gap_high", "the bound"))
    canvas, (axes,) = style.subplots(1, len(panels), height=3.4, squeeze=False)
    joined = pd.api.types.is_numeric_dtype(summary[x])
    colours = cycle(COLOURS)
    for (method, rows), marker in zip(summary.groupby("method", sort=False), cycle("os^vD")):
        rows = rows.sort_values(x) if joined else rows
        colour = style.BLUE if method == baseline else next(colours)
        look = {"fmt": marker + "-" * joined, "color": colour, "capsize": 3, "ms": 4}
        for panel, (mean, high, base) in zip(axes, panels, strict=True):
            margin = rows[high] - rows[mean]
            panel.errorbar(rows[x], rows[mean], margin, label=figures.literal(method), **look)
            panel.set(xlabel=across, ylabel=f"makespan above {base} (%)")
            panel.grid(True, axis="y", color=style.PALE)
    return figures.with_legend(canvas)


def _above(value: pd.Series, base: pd.Series) -> pd.Series:
    return (100 * (value / base - 1)).mask(value == base, 0.0)  # both may be 0


def _cells(values: pd.Series, form: str) -> pd.Series:
    return values.map(form.format).where(np.isfinite(values), "--")
