"""A DAG too large for boxes, as dots and lines in a matplotlib figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from companion.viz import style
from companion.viz.graph import Graph, rows
from companion.viz.plotting import MOST_SHAPES, legend

MOST_LINES = 20_000  # beyond this, plain arcs are a grey wash, and an even sample looks the same


def as_dots(graph: Graph, axes: Axes | None) -> Any:
    """Draw the graph on ``axes``, or on a new figure, and return the figure."""
    if axes is None:
        _, axes = style.subplots(height=4.5 + 0.3 * bool(graph.legend))
    arcs, layer = graph.arcs, graph.layer
    row, crowd = rows(layer, arcs), np.bincount(layer)
    rasterized = len(layer) + len(arcs) > MOST_SHAPES

    # A long thin graph wraps in bands, like lines of text. A crowded layer takes a few columns.
    bands = max(1, int(np.sqrt(len(crowd) / (2 * crowd.max() + 4))))
    per_band = -(-len(crowd) // bands)
    band, wrap = layer // per_band, np.array([per_band, 1])
    columns = np.ceil(crowd * bands / 90).clip(max=np.ceil(np.sqrt(crowd)))[layer]
    x = layer + 0.5 * ((row % columns + 0.5) / columns - 0.5)
    points = np.column_stack([x, -0.85 * (row + 0.5) / crowd[layer]])

    stroke = np.array(graph.arc_colours, object)
    plain = np.flatnonzero(stroke == style.GREY)
    faint = float(np.clip(15 / np.sqrt(len(plain) + 1), 0.12, 0.8))
    for chosen, weight, alpha, zorder in [
        (plain[:: len(plain) // MOST_LINES + 1], 0.5, faint, 1),
        (np.flatnonzero(stroke != style.GREY), 1, 1, 3),
    ]:
        tail_band, head_band = band[arcs[chosen]].T
        split = tail_band != head_band  # such an arc is drawn in both bands
        chosen, bands_of = np.append(chosen, chosen[split]), np.append(tail_band, head_band[split])
        segments = list(points[arcs[chosen]] - bands_of[:, None, None] * wrap)
        lines = LineCollection(segments, colors=list(stroke[chosen]), linewidths=weight)
        lines.set(alpha=alpha, zorder=zorder, rasterized=rasterized)
        axes.add_collection(lines, autolim=False)

    fill, area = np.array(graph.colours), float(np.clip(7000 / len(layer), 1, 36))
    for colour, count in zip(*np.unique(fill, return_counts=True), strict=True):
        rare = colour != style.GREY and count < len(layer) / 4  # so larger, and on top
        x, y = (points - band[:, None] * wrap)[fill == colour].T
        size = max(area, min(16, 3000 / count)) if rare else area
        axes.scatter(x, y, size, color=colour, lw=0, zorder=2 + 2 * rare, rasterized=rasterized)
    axes.set(xlim=(-0.5, per_band - 0.5), ylim=(0.1 - band.max() - 1, 0.05))
    axes.set_axis_off()
    legend(axes, graph.legend)
    return axes.figure
