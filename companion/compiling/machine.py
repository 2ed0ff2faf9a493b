"""From a text to machine code, by numba. Compiling and running both listen for Ctrl-C."""

import inspect
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from companion.compiling.cache import DiskCache
from companion.compiling.stopwatch import before_compiling, clock_stopped
from companion.compiling.text import Text, rebound
from companion.io.files import collector_paused
from companion.steps import note

STEPS = 1024  # calls of `note` between two looks at the clock
TICKS = 50 if sys.platform == "win32" else 50_000  # of C's clock between two looks for Ctrl-C

_SETTINGS: Any = numba.config  # filled in at run time, where mypy cannot see
_dispatchers: dict[tuple[str, bool, bool], Any] = {}


def entry(text: Text, instead: Callable[[str], Any]) -> Callable[..., Any]:
    """The compiled text. For arguments that numba refuses, it runs ``instead(reason)``."""
    if _SETTINGS.DISABLE_JIT:
        return text.function
    # A reader's rule may return any index, so only our own code goes unchecked.
    dispatcher = _dispatcher(text, checked=not text.ours, outermost=True)
    fallbacks: dict[str, Any] = {}

    def run(*arguments: Any, **named: Any) -> Any:
        try:
            return dispatcher(*arguments, **named)
        except _RefusedError as refusal:
            reason = str(refusal)
        if reason not in fallbacks:
            fallbacks[reason] = instead(reason)
        return fallbacks[reason](*arguments, **named)

    return run


def _dispatcher(text: Text, checked: bool, outermost: bool) -> Any:
    if (key := (text.key, checked, outermost)) not in _dispatchers:
        helpers = {name: _dispatcher(own, checked, False) for name, own in text.helpers.items()}
        copy = rebound(text.function, text.uses | helpers)
        # The linker knows code by this name, so two versions of a function must not share it.
        copy.__qualname__ = f"{copy.__name__}_{text.key[:16]}_{checked:d}{outermost:d}"
        copy.__module__ = copy.__globals__["__name__"] = __name__
        options: dict[str, Any] = {"nopython": True, "nogil": True, "boundscheck": checked or None}
        options["error_model"] = "numpy"  # an entry divided by 0 is infinite, as in the interpreter
        # The glue for calls from Python and C is much of the compiling, and a helper needs none.
        options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": not outermost}
        _dispatchers[key] = (_Entry if outermost else CPUDispatcher)(copy, {}, options)
        if outermost:
            _dispatchers[key]._cache = DiskCache(copy.__name__, repr(key))
    return _dispatchers[key]


class _RefusedError(Exception):
    """numba cannot compile a function for these arguments."""


class _Entry(CPUDispatcher):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.refused: dict[tuple[Any, ...], str] = {}

    def _compile_for_args(self, *arguments: Any) -> Any:
        kinds = tuple(map(self.typeof_pyval, arguments))
        if kinds not in self.refused:
            with clock_stopped(), collector_paused(), _between_passes():
                try:
                    return super()._compile_for_args(*arguments)  # type: ignore[misc]
                except Exception as error:
                    lines = [line.strip() for line in str(error).splitlines()]
                    causes = (line for line in lines if line and "pipeline" not in line)
                    self.refused[kinds] = f"numba says: {next(causes, repr(error))}"
        raise _RefusedError(self.refused[kinds])


@contextmanager
def _between_passes() -> Iterator[None]:
    """Hold a Ctrl-C back until numba's next pass. Within one it can be lost, and break numba."""
    usual = signal.getsignal(signal.SIGINT)
    pending: list[tuple[Any, ...]] = []
    listening = callable(usual) and threading.current_thread() is threading.main_thread()

    def deliver() -> None:
        if pending and callable(usual):
            usual(*pending.pop())

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            while before_compiling:
                before_compiling.pop()()
            if threading.current_thread() is threading.main_thread():
                deliver()

        def on_end(self, _: event.Event) -> None:
            pass

    if listening:
        signal.signal(signal.SIGINT, lambda *details: pending.append(details))
    try:
        with event.install_listener("numba:run_pass", Listener()):
            yield
    finally:
        if listening:
            signal.signal(signal.SIGINT, usual)
        deliver()


@infer_global(note)
class _NoteTakesAnyFields(AbstractTemplate):
    def generic(self, _: Any, fields: dict[str, Any]) -> Any:
        names = [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in fields
        ]
        return signature(types.none, *fields.values()).replace(pysig=inspect.Signature(names))


@lower_builtin(note, types.VarArg(types.Any))
def _listen_for_ctrl_c(context: Any, builder: Any, *_: Any) -> Any:
    """Compiled, ``note`` records nothing. Every 50 ms it lets Python's signal handlers run."""
    word, module = ir.IntType(32), builder.module

    def variable() -> Any:
        made = cgutils.add_global_variable(module, word, module.get_unique_name("note"))
        made.linkage, made.initializer = "internal", word(0)
        return made

    def call(name: str) -> Any:
        return builder.call(
            cgutils.get_or_insert_function(module, ir.FunctionType(word, []), name), []
        )

    calls, last_look = variable(), variable()
    builder.store(count := builder.add(builder.load(calls), word(1)), calls)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.urem(count, word(STEPS)))):
        waited = builder.sub(now := call("clock"), builder.load(last_look))
        with builder.if_then(builder.icmp_unsigned(">", waited, word(TICKS))):
            builder.store(now, last_look)
            python = context.get_python_api(builder)
            state = python.gil_ensure()
            raised = call("PyErr_CheckSignals")
            python.gil_release(state)
            with builder.if_then(cgutils.is_not_null(builder, raised)):
                context.call_conv.return_exc(builder)
    return context.get_dummy_value()
