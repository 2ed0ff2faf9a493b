"""A diagram that is laid out once, and drawn as SVG for the screen or by matplotlib for print."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from companion.viz.shapes import Axis, Boxes, Dot, Line, Text
from companion.viz.style import GREY, INK, PALE

WIDTH = 420  # the most that a phone shows legibly

Limits = tuple[float, float]
Ticks = Mapping[Any, Any] | Iterable[float] | None


class Picture:
    """Boxes, lines, dots and text at the coordinates of the data. Later ones cover earlier ones.

    Args:
        x: The values at the left and the right edge.
        y: The values at the bottom and the top edge.
        height: Of the area between those edges, in units in which text is 14 high.
        width: Of the whole picture, with its axes.
    """

    def __init__(self, x: Limits, y: Limits, height: float = 200, width: float = WIDTH) -> None:
        if x[0] == x[1] or y[0] == y[1] or not np.isfinite([*x, *y]).all():
            raise ValueError(f"a picture needs two finite, different limits each way: {x}, {y}")
        self.x, self.y, self.height, self.width = x, y, height, width
        self.shapes: list[Boxes | Line | Dot | Text] = []
        self.across: Axis | None = None
        self.up: Axis | None = None
        self.key: dict[str, str] = {}
        self.tinted: set[str] = set()  # the colours whose boxes, and so keys, are not solid

    def box(
        self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str = GREY, text: str = "", **look: Any
    ) -> None:
        """Add a box, or one for each entry of the arrays. ``look`` is ``solid`` or ``width``."""
        corners = np.column_stack(np.broadcast_arrays(x0, y0, x1, y1)).astype(float)
        if not look.setdefault("solid", colour == PALE):  # a tint of that would not show
            self.tinted.add(colour)
        self.shapes.append(Boxes(corners, colour, **look))
        if text:
            for x, y in (corners[:, :2] + corners[:, 2:]) / 2:
                self.text(x, y, text)

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str = INK, **look: Any) -> None:
        """Join the points, within the limits. ``look`` is ``width``, ``dashed`` or ``arrow``."""
        points = np.column_stack(np.broadcast_arrays(xs, ys)).astype(float)
        self.shapes.append(Line(points, colour, **look))

    def dot(self, x: float, y: float, colour: str = INK, text: str = "", **look: Any) -> None:
        """Add a disc, only tinted if it holds text. ``look`` is ``radius`` or ``hollow``."""
        self.shapes.append(Dot(x, y, colour, solid=not text, **look))
        if text:
            self.text(x, y, text)

    def text(self, x: float, y: float, text: str, colour: str = INK, **look: Any) -> None:
        """Write text at a point. ``look`` is ``align``, ``dx``, ``dy``, ``bold`` or ``boxed``."""
        shape = Text(x, y, str(text), colour, **look)
        if shape.align not in ("start", "middle", "end"):
            raise ValueError(f"align must be 'start', 'middle' or 'end', not {shape.align!r}")
        self.shapes.append(shape)

    def x_axis(self, label: str = "", ticks: Ticks = None) -> None:
        """Add an axis below. ``ticks`` holds values, or maps each to its text."""
        self.across = _axis(label, ticks)

    def y_axis(self, label: str = "", ticks: Ticks = None) -> None:
        """Add an axis at the left, likewise."""
        self.up = _axis(label, ticks)

    def legend(self, key: Mapping[str, str]) -> None:
        """Say what the colours mean, as ``{meaning: colour}``."""
        self.key = dict(key)

    def svg(self, alt: str = "") -> str:
        """The picture as an element that takes the colours of the page around it."""
        from companion.viz.svg import Sheet

        return Sheet(self).markup(alt)

    def figure(self, axes: Any = None, *, font_size: float = 10) -> Any:
        """The picture as a matplotlib figure, drawn on ``axes`` if they are given."""
        from companion.viz.plotting import as_figure

        return as_figure(self, axes, font_size)

    _repr_html_ = svg


def _axis(label: str, ticks: Ticks) -> Axis:
    if ticks is None:
        return Axis(label, None)
    texts = ticks if isinstance(ticks, Mapping) else {value: f"{value:,g}" for value in ticks}
    return Axis(label, {float(value): str(text) for value, text in texts.items()})
