"""Run a page's live cells as a notebook would. In the book this runs in the reader's browser."""

import ast
import io
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from html import escape
from typing import Any

from companion.viz import display
from companion.viz.picture import Picture

MOST_TEXT = 5_000  # letters printed at a stretch


class _Output(io.StringIO):
    """What one cell prints and shows, in order."""

    markup = ""

    def write(self, text: str) -> int:
        if self.tell() <= MOST_TEXT:
            super().write(text)
        return len(text)

    def show(self, bundle: dict[str, str]) -> None:
        if text := self.getvalue():
            cut = text[:MOST_TEXT] + "\n…" * (len(text) > MOST_TEXT)
            self.markup += f"<pre>{escape(cut)}</pre>"
            self.truncate(self.seek(0))
        if bundle:
            self.markup += bundle.get("text/html") or f"<pre>{escape(bundle['text/plain'])}</pre>"


def run(cells: Sequence[str], report: Callable[[int, str, Any], None]) -> None:
    """Run cells in a new namespace until one fails, and ``report(number, html, error)`` each."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    sources = {f"<cell {number}>": cell for number, cell in enumerate(cells)}
    for number, (name, cell) in enumerate(sources.items()):
        output, error = _Output(), None
        display.publish = output.show
        try:
            with redirect_stdout(output), redirect_stderr(output):
                _execute(cell, name, namespace)
        except BaseException as raised:
            error = _explain(raised, sources, name)
        output.show({})
        report(number, output.markup, error)
        if error:
            return


def _execute(cell: str, name: str, namespace: dict[str, Any]) -> None:
    """Run a cell, and show the value of its last line if that is an expression."""
    module = ast.parse(cell, name)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, name, "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        if isinstance(value, Picture):
            display.publish({"text/html": value.svg()})
        elif value is not None:
            print(repr(value))


def _explain(error: BaseException, sources: dict[str, str], running: str) -> dict[str, Any]:
    """The error in two lines, and the innermost cell that it passed through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    what = str(error)
    if isinstance(error, SyntaxError):
        places, what = [*places, (error.filename or running, error.lineno)], error.msg
    name, line = [(running, 1), *(place for place in places if place[0] in sources)][-1]
    code = "".join(sources[name].split("\n")[(line or 1) - 1 :][:1]).strip()
    where = "" if code.startswith("raise ") else f"Line {line}: {code}\n"  # it would say it twice
    message = f"{where}{type(error).__name__}: {what[:300]}"
    return {"cell": list(sources).index(name), "message": message.removesuffix(": ")}
