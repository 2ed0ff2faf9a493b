"""A picture as a matplotlib figure, for print and for callers who go on drawing."""

import math
import textwrap
from collections.abc import Container
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.path import Path
from matplotlib.transforms import offset_copy

from companion.viz import style
from companion.viz.picture import Picture
from companion.viz.shapes import FONT, TINT, Boxes, Dot, Line, Text, text_width

MOST_SHAPES = 3_000  # beyond this, a vector file holds the drawing as one picture
_LEGEND: dict[str, Any] = {
    "loc": "lower center",
    "bbox_to_anchor": (0.5, 1),
    "borderaxespad": 0,
    "fontsize": 9,
    "frameon": False,
    "handlelength": 0.8,
    "columnspacing": 1.2,
}


def as_figure(picture: Picture, axes: Axes | None, font_size: float) -> Any:
    """Draw a picture and return its figure. One with an axis fills the width; others keep shape."""
    scale = font_size / FONT  # points to a unit
    if axes is None:
        margins = 0.1 + 0.3 * bool(picture.key) + 0.5 * bool(picture.across)
        _, axes = style.subplots(height=picture.height * scale / 72 + margins)
        if not (picture.across or picture.up):
            axes.set_box_aspect(picture.height / picture.width)
    draw: dict[type, Any] = {Boxes: _boxes, Line: _line, Dot: _dot, Text: _text}
    for order, shape in enumerate(picture.shapes):
        draw[type(shape)](axes, shape, scale).set_zorder(3 + order / len(picture.shapes))
    _frame(axes, picture, scale)
    legend(axes, picture.key, picture.tinted)
    return axes.figure


def legend(axes: Axes, key: dict[str, str], tinted: Container[str] = ()) -> None:
    """Put ``{meaning: colour}`` above the axes, in as few rows as fit."""
    if key:
        keys = [Patch(fc=_filling(ink, ink not in tinted), ec=ink, lw=1.4) for ink in key.values()]
        in_one_row = sum(text_width(meaning) + 45 for meaning in key) * _LEGEND["fontsize"] / FONT
        rows = math.ceil(in_one_row / _width(axes))
        made = axes.legend(keys, key, ncols=math.ceil(len(key) / rows), **_LEGEND)
        for text in made.get_texts():
            text.set_parse_math(False)


def _frame(axes: Axes, picture: Picture, scale: float) -> None:
    axes.locator_params(steps=[1, 2, 5, 10])
    sides = [(picture.across, axes.xaxis, "bottom"), (picture.up, axes.yaxis, "left")]
    for axis, drawn, side in sides:
        drawn.set_visible(axis is not None)
        axes.spines[side].set_visible(axis is not None)
        if axis is not None:
            letters = max(20, int(picture.height / 6.2)) if side == "left" else 80
            drawn.set_label_text(textwrap.fill(axis.label, letters), parse_math=False)
        if axis is not None and axis.ticks is not None:
            needed = len(axis.ticks) * scale * max(map(text_width, axis.ticks.values()), default=0)
            crowded = side == "bottom" and 0.9 * needed > _width(axes)
            drawn.set_ticks([*axis.ticks], axis.ticks.values(), parse_math=False)
            drawn.set_tick_params(labelrotation=90 * crowded)
    if not (picture.across or picture.up):
        axes.set_axis_off()
    axes.set(xlim=picture.x, ylim=picture.y)


def _width(axes: Axes) -> float:
    """In points."""
    return float(72 * axes.bbox.width / axes.figure.dpi)


def _boxes(axes: Axes, boxes: Boxes, scale: float) -> Any:
    shapes = PolyCollection(
        boxes.corners[:, [[0, 1], [2, 1], [2, 3], [0, 3]]],  # type: ignore[arg-type]
        facecolor=_filling(boxes.colour, boxes.solid),
        edgecolor=boxes.colour,
        linewidth=boxes.width * scale,
        rasterized=len(boxes.corners) > MOST_SHAPES,
        clip_on=False,
    )
    return axes.add_collection(shapes, autolim=False)


def _line(axes: Axes, line: Line, scale: float) -> Any:
    look: dict[str, Any] = {"color": line.colour, "linewidth": line.width * scale}
    look["linestyle"] = "--" if line.dashed else "-"
    if not line.arrow:
        return axes.plot(*line.points.T, solid_capstyle="butt", **look)[0]
    head: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": FONT * scale}
    return axes.add_patch(FancyArrowPatch(path=Path(line.points), **head, **look))


def _dot(axes: Axes, dot: Dot, scale: float) -> Any:
    face = "none" if dot.hollow else _filling(dot.colour, dot.solid)
    size = 2 * dot.radius * scale
    return axes.plot(dot.x, dot.y, "o", color=dot.colour, mfc=face, ms=size, clip_on=False)[0]


def _text(axes: Axes, text: Text, scale: float) -> Any:
    figure: Any = axes.figure
    frame = {"facecolor": "white", "edgecolor": text.colour, "boxstyle": "square,pad=0.2"}
    return axes.text(
        text.x,
        text.y,
        text.text,
        transform=offset_copy(axes.transData, figure, text.dx * scale, text.dy * scale, "points"),
        ha={"start": "left", "middle": "center", "end": "right"}[text.align],
        va="center",
        size=FONT * scale,
        color=style.INK if text.boxed else text.colour,
        weight="bold" if text.bold else "normal",
        bbox=frame if text.boxed else None,
        parse_math=False,
    )


def _filling(colour: str, solid: bool) -> tuple[float, float, float]:
    red, green, blue = 1 - (1 if solid else TINT) * (1 - np.array(to_rgb(colour)))
    return red, green, blue
