"""What a chapter shows: captioned figures and tables, and a slider through an algorithm's steps.

Styles and handlers are inline, so that an output needs no kernel, no library and no element id.
"""

import base64
import os
import re
from collections.abc import Iterable, Sequence
from html import escape
from numbers import Real
from typing import Any

from companion.viz.picture import Picture
from companion.viz.style import render

_PLAIN = "tex2jax_ignore mathjax_ignore"  # a dollar here is money
# The frames lie side by side in a strip, so a slider keeps one height and scrolls with no script.
_SLIDE = (
    "const strip = this.closest('.stepper').lastElementChild;"
    "strip.scrollLeft = this.value * strip.scrollWidth / strip.children.length"
)
_FOLLOW = (
    "this.parentNode.querySelector('input').value ="
    "Math.round(this.scrollLeft * this.children.length / this.scrollWidth)"
)
_IN_STRIP = (
    "display:inline-block;width:100%;vertical-align:top;white-space:normal;"
    "scroll-snap-align:start;scroll-snap-stop:always"
)


def publish(bundle: dict[str, Any]) -> None:
    """Hand an output, by MIME type, to the notebook. A live page replaces this function."""
    from IPython.display import display

    display(bundle, raw=True)


def show(figure: Any, caption: str, *, alt: str, anchor: str | None = None) -> None:
    """Show a picture or a matplotlib figure.

    The caption says what to see, ``alt`` says what is drawn, and links lead to the ``anchor``.
    """
    if on_paper():
        drawn = figure.figure() if isinstance(figure, Picture) else figure
        publish({"application/pdf": render(drawn, "pdf")})
        markdown(f"({anchor})=\n" * bool(anchor) + _literal(caption))
        return
    markup = _frame(figure, escape(caption), alt, "max-width:46em")
    if anchor:
        markup = f'<div data-anchor="{escape(anchor)}">{markup}</div>'
    publish({"text/html": markup, "text/plain": caption})


def slider(frames: Iterable[tuple[Any, str]], *, alt: str, stills: Sequence[int] = (0, -1)) -> None:
    """Show ``(figure, caption)`` frames one at a time. The PDF prints those in ``stills``."""
    steps = list(frames)
    if not steps:
        raise ValueError("there is no step to show")
    counts = [f"Step {index + 1} of {len(steps)}." for index in range(len(steps))]
    if on_paper():
        for index in sorted({still % len(steps) for still in stills}):
            figure, caption = steps[index]
            show(figure, f"{counts[index]} {caption}", alt=alt)
        return
    strip = "".join(
        _frame(figure, f"<b>{count}</b> {escape(caption)}", f"{alt} {count}", _IN_STRIP)
        for count, (figure, caption) in zip(counts, steps, strict=True)
    )
    markup = (
        '<div class="stepper" style="max-width:46em">'
        '<div style="display:flex;gap:.6em;align-items:center">'
        f'{_step_button("Back", "Down")}<input type="range" aria-label="Step" min="0" '
        f'max="{len(steps) - 1}" value="0" autocomplete="off" style="flex:1;min-width:0" '
        f'oninput="{_SLIDE}">{_step_button("Next", "Up")}</div>'
        '<div class="frames" style="overflow-x:auto;white-space:nowrap;'
        f'scroll-snap-type:x mandatory" onscroll="{_FOLLOW}">{strip}</div></div>'
    )
    publish({"text/html": markup, "text/plain": "\n".join(caption for _, caption in steps)})


def markdown(text: str) -> None:
    """Show computed Markdown, such as a table with links or mathematics in it."""
    publish({"text/markdown": text, "text/plain": text})


def table(frame: Any, caption: str = "", *, index: bool = False, digits: int = 2) -> None:
    """Show every row of a DataFrame, or of a dict of columns. Floats are rounded."""
    columns = [[name, *cells] for name, cells in (frame.reset_index() if index else frame).items()]
    right = [all(_is_number(cell) or cell == "" for cell in cells) for _, *cells in columns]
    rows = [[_cell(value, digits) for value in row] for row in zip(*columns, strict=True)]
    head, *body = ("| " + " | ".join(map(_literal, row)) + " |" for row in rows)
    rule = "|" + "|".join("--:" if flush else ":--" for flush in right) + "|"
    text = "\n".join([head, rule, *body])
    if on_paper():
        markdown(f":::{{table}} {_literal(caption)}\n{text}\n:::")
    else:
        markup = _table_markup(rows, right, caption)
        publish({"text/html": markup, "text/plain": f"{caption}\n{text}".lstrip()})


class say:  # lower case: it is used like a function
    """A computed value for use in prose: ``{eval}`say(gain, ".1%")```."""

    def __init__(self, value: Any, spec: str = "") -> None:
        self.text = re.sub(r"^-(?=\d)", "−", format(value, spec))

    def __repr__(self) -> str:
        return self.text


def on_paper() -> bool:
    """Whether the chapter is being run for the PDF."""
    return bool(os.environ.get("COMPANION_PDF"))


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_$|<>\[\]])", r"\\\1", text)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _cell(value: Any, digits: int) -> str:
    spec = f"z,.{digits}f" if isinstance(value, float) else ""
    return str(say(value, spec) if _is_number(value) else value)


def _frame(figure: Any, caption: str, alt: str, css: str) -> str:
    if isinstance(figure, Picture):
        drawing = figure.svg(alt)
    else:
        data = base64.b64encode(render(figure, "svg")).decode()
        drawing = f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(alt)}" width="100%">'
    return (
        f'<figure class="companion {_PLAIN}" style="margin:.5em 0;{css}">'
        f'<div style="overflow-x:auto">{drawing}</div><figcaption>{caption}</figcaption></figure>'
    )


def _step_button(name: str, way: str) -> str:
    step = f"const range = this.parentNode.children[1]; range.step{way}(); range.oninput()"
    return f'<button type="button" onclick="{step}">{name}</button>'


def _table_markup(rows: list[list[str]], right: list[bool], caption: str) -> str:
    def line(row: list[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if flush else "left"}">{escape(cell)}</{tag}>'
            for cell, flush in zip(row, right, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    title = f"<figcaption>{escape(caption)}</figcaption>" * bool(caption)
    return (
        f'<figure class="companion {_PLAIN}" style="margin:.5em 0">{title}'
        f'<div style="overflow-x:auto"><table class="table"><thead>{line(rows[0], "th")}</thead>'
        f"<tbody>{body}</tbody></table></div></figure>"
    )
