"""The figure that opens the ledger: all the paper's numbers beside ours."""

import pandas as pd

from bcwm.experiments.ledger import label
from bcwm.experiments.verdicts import NAMES, POINTS, READINGS
from companion.viz import style
from companion.viz.picture import Picture

SUBJECTS = {
    "2a": "budget factor for 100% success",
    "2b": "success rate",
    **dict.fromkeys(["3", "4", "5"], "gain, all sizes and budgets"),
    **dict.fromkeys(["6", "7", "8"], "remaining budget"),
    "9": "gain by number of jobs",
    "10": "gain by number of VM types",
    "11": "gain by structure",
}
LEFT, LOW, HIGH = -80, -10, 104  # the names stand between the first two, in the data's units
ROW = 17


def against_the_paper(judged: pd.DataFrame) -> Picture:
    """One line for each number that ``verdicts.judge`` covers: the paper's, and each reading's."""
    lines: list[str | pd.DataFrame] = []
    for subject, part in judged.groupby(judged["figure"].map(SUBJECTS), sort=False):
        figures = part["figure"].unique()
        where = label(*part.iloc[0, :3])[0]
        where = where if len(figures) == 1 else f"Figs. {figures[0]}–{figures[-1]}"
        lines.append(f"{where}: {subject}")
        lines += [rows for _, rows in part.groupby(["figure", "statistic", "rival"], sort=False)]

    picture = Picture(x=(LEFT, HIGH), y=(len(lines) - 0.4, -0.6), height=ROW * len(lines))
    for y, line in enumerate(lines):
        if isinstance(line, str):
            picture.text(LEFT, y, line, align="start", bold=True)
        else:
            _number(picture, y, line)
    picture.x_axis("percent", range(0, 101, 25))
    key = {NAMES[method]: style.METHOD_COLOURS[method] for method in READINGS["cpg"]}
    picture.legend({"paper": style.INK, f"± {POINTS:g}": style.PALE, "ours": style.BLUE} | key)
    return picture


def _number(picture: Picture, y: int, rows: pd.DataFrame) -> None:
    figure, statistic, rival, theirs, _, ours = rows.iloc[0, :6]
    name = NAMES[rival] if figure == "2a" else label(figure, statistic, rival)[1]
    picture.text(LEFT, y, name, align="start", dx=8)
    if figure == "2a":  # not a percentage, so not on this axis
        picture.text(0, y, f"paper {theirs:.1f}, ours {ours:.1f}", align="start")
        return
    picture.line([LOW, HIGH], y, style.PALE, width=0.6)
    picture.box(theirs - POINTS, y - 0.4, theirs + POINTS, y + 0.4, style.PALE, solid=True, width=0)
    picture.line([rows["ours"].min(), rows["ours"].max()], y, style.GREY)
    for method, value in zip(rows["reading"], rows["ours"], strict=True):
        colour = style.METHOD_COLOURS[method] if rival in READINGS else style.BLUE
        picture.dot(value, y, colour, radius=3.5)
    picture.line(theirs, [y - 0.4, y + 0.4], style.INK, width=2)
