"""A picture as SVG. It has no id and no style sheet, so it can stand anywhere, even alone."""

import cmath
import math
from collections.abc import Callable, Sequence
from html import escape
from itertools import pairwise
from typing import Any

from companion.io.numerals import written
from companion.viz.picture import Limits, Picture
from companion.viz.shapes import FONT, LINE_HEIGHT, TINT, Axis, Boxes, Dot, Line, Text, text_width
from companion.viz.style import GREY, INK, PALE

SMALLEST, LARGEST = 11 / FONT, 1.25  # pixels to a unit

# The book's colours, or else JupyterLab's, or else those of print.
_PAPER = "var(--pst-color-background,var(--jp-layout-color0,#fff))"
_INK = f"var(--pst-color-text-base,var(--jp-content-font-color1,{INK}))"
_THEMED = {INK: "currentColor", PALE: "color-mix(in srgb,currentColor 21%,var(--p))"}


class Sheet:
    """A picture in the SVG's own units, once the axes have their margins. Here y runs downwards."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        across, up = picture.across, picture.up
        self.x_ticks = _ticks(across, picture.x, 7)
        self.y_ticks = _ticks(up, picture.y, max(2, picture.height / 32))
        widest = max(map(text_width, self.x_ticks.values()), default=0)
        side = 2 + min(widest / 2, 20) if across or up else 0
        self.left = max([side, *(text_width(text) + 10 for text in self.y_ticks.values())])
        self.right = picture.width - side
        self.top = 2 + 8 * bool(up) + 22 * bool(up and up.label)
        self.bottom = self.top + picture.height
        marks = sorted((self.x(value), text_width(text)) for value, text in self.x_ticks.items())
        self.crowded = any(b - a < 0.45 * (wa + wb) for (a, wa), (b, wb) in pairwise(marks))
        tallest = max(map(_height, self.x_ticks.values()), default=0)
        below = 8 + (widest if self.crowded else tallest) if across or up else 2
        self.foot = self.bottom + below + 20 * bool(across and across.label)

    def x(self, value: float) -> float:
        low, high = self.picture.x
        return self.left + (value - low) / (high - low) * (self.right - self.left)

    def y(self, value: float) -> float:
        low, high = self.picture.y
        return self.bottom - (value - low) / (high - low) * self.picture.height

    def locate(self, corners: Sequence[float]) -> list[float]:
        """The left, top, right and bottom of a box ``x0, y0, x1, y1``."""
        left, right = sorted(map(self.x, corners[::2]))
        top, bottom = sorted(map(self.y, corners[1::2]))
        return [left, top, right, bottom]

    def markup(self, alt: str) -> str:
        """The whole element, with ``alt`` for those who cannot see it."""
        draw: dict[type, Callable[[Any], str]]
        draw = {Boxes: self._boxes, Line: self._line, Dot: self._dot, Text: self._text}
        shapes = "".join(draw[type(shape)](shape) for shape in self.picture.shapes)
        width = self.picture.width
        legend, height = _legend(self.picture, self.foot)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" '
            f'role="img" aria-label="{escape(alt)}" font-size="{FONT}" text-anchor="middle" '
            'font-family="system-ui,sans-serif" stroke-linejoin="round" '
            f'style="display:block;margin:auto;width:100%;min-width:{SMALLEST * width:.0f}px;'
            f'max-width:{LARGEST * width:.0f}px;--p:{_PAPER};color:{_INK};background:var(--p)" '
            f'fill="currentColor">{self._x_axis()}{self._y_axis()}{shapes}{legend}</svg>'
        )

    def _x_axis(self) -> str:
        if not (axis := self.picture.across):
            return ""
        marks = "".join(f"M{self.x(value):.1f} {self.bottom:.1f}v4" for value in self.x_ticks)
        markup = _rule(f"M{self.left:.1f} {self.bottom:.1f}H{self.right:.1f}{marks}")
        for value, text in self.x_ticks.items():
            x, y = self.x(value), self.bottom + 7
            if self.crowded:
                markup += _words(x, y, text, "end", f' transform="rotate(-90 {x:.1f} {y:.1f})"')
            else:
                markup += _words(x, y + _height(text) / 2, text)
        last_that_fits = max(self.right - text_width(axis.label) / 2, self.picture.width / 2)
        middle = min((self.left + self.right) / 2, last_that_fits)
        return markup + _words(middle, self.foot - 10, axis.label)

    def _y_axis(self) -> str:
        if not (axis := self.picture.up):
            return ""
        marks = "".join(f"M{self.left:.1f} {self.y(value):.1f}h-4" for value in self.y_ticks)
        markup = _rule(f"M{self.left:.1f} {self.bottom:.1f}V{self.top}{marks}")
        for value, text in self.y_ticks.items():
            markup += _words(self.left - 7, self.y(value), text, "end")
        return markup + _words(1, 11, axis.label, "start")

    def _boxes(self, boxes: Boxes) -> str:
        look = _look(boxes.colour, 1 if boxes.solid else TINT, boxes.width)
        rounded = not boxes.solid
        return "".join(_rect(self.locate(box), look, rounded) for box in boxes.corners.tolist())

    def _line(self, line: Line) -> str:
        points = [complex(self.x(x), self.y(y)) for x, y in line.points.tolist()]  # to turn easily
        inside = all(
            self.left - 1 <= p.real <= self.right + 1 and self.top - 1 <= p.imag <= self.bottom + 1
            for p in points
        )
        head = ""
        if line.arrow and len(points) > 1:
            tip, size = points[-1], 6 + 1.2 * line.width
            angle = cmath.phase(tip - points[-2])
            barbs = [tip - cmath.rect(size, angle + turn) for turn in (-0.42, 0.42)]
            head = f'<polygon points="{_points([tip, *barbs])}"{_look(line.colour, 1, 0)}/>'
            points[-1] = tip - cmath.rect(0.8 * size, angle)
        look = _look(line.colour, 0, line.width) + ' stroke-dasharray="5 4"' * line.dashed
        markup = f'<polyline points="{_points(points)}"{look}/>{head}'
        if inside:
            return markup
        x, y, w, h = self.left, self.top, self.right - self.left, self.picture.height
        window = f'x="{x:.1f}" y="{y}" width="{w:.1f}" height="{h:.1f}"'  # an inner svg clips
        return f'<svg {window} viewBox="{x:.1f} {y} {w:.1f} {h:.1f}">{markup}</svg>'

    def _dot(self, dot: Dot) -> str:
        filling = 0 if dot.hollow else 1 if dot.solid else TINT
        place = f'cx="{self.x(dot.x):.1f}" cy="{self.y(dot.y):.1f}" r="{dot.radius:g}"'
        return f"<circle {place}{_look(dot.colour, filling, 1.5 * (filling < 1))}/>"

    def _text(self, text: Text) -> str:
        x, y = self.x(text.x) + text.dx, self.y(text.y) - text.dy
        frame, look = "", ' font-weight="bold"' * text.bold
        if text.boxed:
            width, half = text_width(text.text), _height(text.text) / 2 + 1
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[text.align]
            sides = [left - 3, y - half, left + width + 3, y + half]
            frame = _rect(sides, _look(text.colour, 0.06, 1))
        elif text.colour != INK:  # some ink keeps any colour legible in either theme
            look += f' style="fill:color-mix(in srgb,{_paint(text.colour)} 70%,currentColor)"'
        return frame + _words(x, y, text.text, text.align, look)


def _ticks(axis: Axis | None, limits: Limits, most: float) -> dict[float, str]:
    """The axis's own ticks, or else round numbers."""
    if axis is None:
        return {}
    low, high = sorted(limits)
    if axis.ticks is not None:
        return {value: text for value, text in axis.ticks.items() if low <= value <= high}
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= most + 1e-9)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {n * step: written(n * step, 8).replace("-", "−") for n in counts}


def _legend(picture: Picture, top: float) -> tuple[str, float]:
    """The markup of a legend in centred rows, and where it ends."""
    key, width, tinted = picture.key, picture.width, picture.tinted
    rows: list[dict[str, float]] = []
    for meaning in key:
        room = text_width(meaning) + 28
        if not rows or sum(rows[-1].values()) + room > width:
            rows.append({})
        rows[-1][meaning] = room
    markup = ""
    for number, row in enumerate(rows):
        x, y = (width - sum(row.values())) / 2 + 5, top + 14 + 20 * number
        for meaning, room in row.items():
            look = _look(key[meaning], TINT if key[meaning] in tinted else 1, 2)
            markup += _rect([x, y - 6, x + 12, y + 6], look)
            markup += _words(x + 17, y, meaning, "start")
            x += room
    return markup, top + 20 * len(rows) + 5 * bool(rows)


def _paint(colour: str) -> str:
    return _THEMED.get(colour) or escape(colour)


def _look(colour: str, filling: float, outline: float) -> str:
    paint = _paint(colour)
    tint = f"color-mix(in srgb,{paint} {filling:.0%},var(--p))"
    fill = "none" if filling == 0 else paint if filling == 1 else tint
    return f' style="fill:{fill};stroke:{paint};stroke-width:{outline:g}"'


def _rule(path: str) -> str:
    return f'<path d="{path}" stroke="{GREY}"/>'


def _rect(sides: list[float], look: str, rounded: bool = False) -> str:
    left, top, right, bottom = sides
    width, height = max(right - left, 0.1), max(bottom - top, 0.1)  # 0 would hide the outline
    look += f' rx="{min(4, width / 6):.2g}"' * rounded
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"{look}/>'


def _points(points: list[complex]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)


def _words(x: float, y: float, text: str, align: str = "middle", look: str = "") -> str:
    first = y + 0.35 * FONT - (_height(text) - LINE_HEIGHT) / 2
    look = f' text-anchor="{align}"' * (align != "middle") + look
    return "".join(
        f'<text x="{x:.1f}" y="{first + LINE_HEIGHT * number:.1f}"{look}>{escape(line)}</text>'
        for number, line in enumerate(text.split("\n"))
        if line
    )
