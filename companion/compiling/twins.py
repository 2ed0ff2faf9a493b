"""A function's twin: the same text, read afresh whenever it changes, and run as machine code."""

import warnings
from collections.abc import Callable
from functools import cache, update_wrapper
from importlib.util import find_spec
from typing import Any, cast

import numpy as np

from companion.compiling.stopwatch import clock_stopped
from companion.compiling.text import Function, Text, Watch, python_text, rebound
from companion.errors import NotCompiledWarning

LIGHT_WORK = 100_000  # array entries that the interpreter gets through in about 50 ms


def compiled(function: Function) -> Function:
    """The same algorithm at compiled speed: ``compiled(cgg)(dag, tables, choice, budget)``.

    Every call runs the code and the constants as they are at that moment, helpers included.
    A function that numba cannot compile runs in the interpreter, with a warning that says why.
    """
    source = python_text(function)
    if source is None:
        return function
    if getattr(vars(source).get("twin"), "py_func", None) is not source:  # copies share `vars`
        source.twin = Twin(source)
    return cast(Function, source.twin)


def light_kernel(function: Function) -> Function:
    """Decorate a linear-time loop, which is interpreted until compiling would repay itself.

    It must do the same arithmetic either way: no ``sum`` of an array, whose order differs.
    """
    return cast(Function, Twin(function, patience=LIGHT_WORK))


class Twin:
    """What ``compiled`` returns. ``py_func`` is the plain function, as in numba."""

    def __init__(self, function: Any, patience: int = 0) -> None:
        update_wrapper(self, function, updated=())
        self.py_func, self.patience = function, patience
        self._current: tuple[Watch, Callable[..., Any]] | None = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if self.patience > 0:
            self.patience -= 1 + _entries(arguments)
            if self.patience > 0:
                with np.errstate(all="ignore"):  # as in machine code
                    return self.py_func(*arguments, **named)
        if self._current is None or not self._current[0].unchanged():
            with clock_stopped():
                text = Text(self.py_func)
                self._current = Watch(text), _runner(text)
        try:
            return self._current[1](*arguments, **named)
        except SystemError as error:  # how numba wraps a Ctrl-C that comes as it hands back arrays
            cause = error.__cause__
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise (cause if isinstance(cause, KeyboardInterrupt) else error) from None

    def outer(self) -> Any:
        """The function itself as plain Python, calling the twins of its helpers."""
        return _outer(Text(self.py_func))

    def __reduce__(self) -> Any:
        home = self.py_func.__globals__
        by_name = home.get("__spec__") and home.get(self.py_func.__name__) is self
        return self.py_func.__name__ if by_name else (compiled, (self.py_func,))

    def __repr__(self) -> str:
        return f"compiled({self.py_func.__name__})"


def _runner(text: Text) -> Callable[..., Any]:
    if not _have_numba():
        return cast(Callable[..., Any], text.function)

    def instead(reason: str) -> Any:
        if reason:
            message = f"{text.function.__name__} runs in the interpreter, which is slower: {reason}"
            warnings.warn(message, NotCompiledWarning, stacklevel=2)
        return _outer(text)

    if not text.compilable:
        return cast(Callable[..., Any], instead(text.obstacle))
    from companion.compiling.machine import entry

    return entry(text, instead)


def _outer(text: Text) -> Any:
    if text.writes_outside():
        return text.function
    twins = {name: compiled(text.uses[name]) for name in text.helpers}
    return rebound(text.function, text.uses | twins)


@cache
def _have_numba() -> bool:
    try:
        return find_spec("numba") is not None
    except ImportError:
        return False


def _entries(value: Any) -> int:
    return sum(map(_entries, value)) if isinstance(value, tuple) else getattr(value, "size", 0)
