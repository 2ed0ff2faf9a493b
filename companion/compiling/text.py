"""The whole text of an algorithm: a function, and every function and constant that it uses."""

import dis
import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from operator import is_
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from companion.steps import note

Function = TypeVar("Function", bound=Callable[..., Any])

LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "scipy"}
OURS = {"bcwm", "ids", "companion"}


def interpreted(function: Function) -> Function:
    """Mark a function that only steers: it and its callers stay Python, with compiled helpers."""
    vars(function)["only_steers"] = True
    return function


def variant(function: Function, **replacements: Any) -> Function:
    """A copy of an algorithm in which some helpers or constants, however deep, are replaced.

    The original stays as it is. ``variant(cgg, best_cut=my_rule)`` is plain Python like ``cgg``,
    and ``compiled`` takes it too.
    """
    unused = set(replacements)

    def changed(value: Any, callers: tuple[Any, ...]) -> Any:
        source = python_text(value)
        if source is None or source in callers:
            return value
        old = used_by(source)
        unused.difference_update(old)
        new = {
            name: replacements[name] if name in replacements else changed(used, (*callers, source))
            for name, used in old.items()
        }
        return value if all(map(is_, old.values(), new.values())) else rebound(source, new)

    result = changed(function, ())
    if unused:
        raise ValueError(f"{function.__name__} uses nothing named {', '.join(sorted(unused))}")
    return result


class Text:
    """A function as it stands at one moment, with the texts of its helpers.

    Attributes:
        key: A hash of all the code and values. Equal keys behave alike.
        obstacle: Why this function itself cannot be compiled, if that is plain at sight.
        compilable: Whether neither it nor a helper has an obstacle or only steers.
        ours: Whether all the code is the packages' own.
    """

    def __init__(self, function: Any, callers: tuple[Any, ...] = ()) -> None:
        self.function, self.uses, self.obstacle = function, used_by(function), ""
        self.helpers: dict[str, Text] = {}
        parts: list[Any] = [essence(function.__code__)]
        defaults = {"a default": (function.__defaults__, function.__kwdefaults__)}
        for name, value in (self.uses | defaults).items():
            if (source := python_text(value)) and source not in (*callers, function):
                self.helpers[name] = Text(source, (*callers, function))
                parts.append((name, self.helpers[name].key))
                continue
            try:
                parts.append((name, _constant(value)))
            except TypeError:
                self.obstacle = f"it uses {name}, a {type(value).__name__}"
        if self.writes_outside():
            self.obstacle = "it assigns to a name outside itself"
        self.key: str = hashlib.sha256(repr(parts).encode()).hexdigest()
        below = self.helpers.values()
        fit = not self.obstacle and "only_steers" not in vars(function)
        self.compilable: bool = fit and all(helper.compilable for helper in below)
        self.ours: bool = _home(function) in OURS and all(helper.ours for helper in below)

    def writes_outside(self) -> bool:
        """Whether the function assigns to a global or nonlocal name, as a copy could not."""
        code = self.function.__code__
        return bool(
            _names(code, "STORE_GLOBAL") or {*_names(code, "STORE_DEREF")} & {*code.co_freevars}
        )

    def walk(self) -> Iterator["Text"]:
        """This text and those of all its helpers."""
        yield self
        for helper in self.helpers.values():
            yield from helper.walk()


class Watch:
    """Tells in a microsecond or two whether anything in a text has changed since it was read."""

    def __init__(self, text: Text) -> None:
        texts = {id(each.function): each for each in text.walk()}.values()
        functions = [each.function for each in texts]
        names = {
            (id(f.__globals__), name): f.__globals__
            for f in functions
            for name in _names(f.__code__)
        }
        self.spaces, self.names = list(names.values()), [name for _, name in names]
        fields = [(f, field) for f in functions for field in ("__code__", "__defaults__")]
        fields += [(cell, "cell_contents") for f in functions for cell in f.__closure__ or ()]
        self.owners, self.fields = zip(*fields, strict=True)
        self.values = self._values()
        self.arrays = [(a, a.tobytes()) for t in texts for a in _arrays((*t.uses.values(),))]

    def _values(self) -> list[Any]:
        return [*map(dict.get, self.spaces, self.names), *map(getattr, self.owners, self.fields)]

    def unchanged(self) -> bool:
        """Whether every name still holds the same object, and every array the same numbers."""
        if self.arrays and any(array.tobytes() != numbers for array, numbers in self.arrays):
            return False
        return all(map(is_, self._values(), self.values))


def python_text(value: Any) -> Any:
    """The plain function behind a helper, or None for a library's function or any other value."""
    if type(value).__module__.startswith(("companion.", "numba.")):
        value = getattr(value, "py_func", None)
    own = isinstance(value, FunctionType) and value is not note and not _from_library(value)
    return value if own else None


def used_by(function: Any) -> dict[str, Any]:
    """What a function takes from its module and from the functions around it, by name."""
    space = function.__globals__
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    found = {name: space[name] for name in _names(function.__code__) if name in space}
    return found | {name: cell.cell_contents for name, cell in cells}


def rebound(function: Any, values: Mapping[str, Any]) -> Any:
    """A copy of a function in which the names of ``used_by`` hold other values."""
    code, space = function.__code__, {"__name__": function.__module__, **values}
    space["__builtins__"] = function.__builtins__  # where C code looks when it imports
    cells = tuple(CellType(values[name]) for name in code.co_freevars)
    copy = FunctionType(code, space, function.__name__, function.__defaults__, cells)
    copy.__kwdefaults__, copy.__doc__ = function.__kwdefaults__, function.__doc__
    vars(copy).update(vars(function))
    return copy


def _names(code: CodeType, operation: str = "LOAD_GLOBAL") -> list[str]:
    return [name for kind, name in _named_operations(code) if kind == operation]


@lru_cache(maxsize=1024)
def _named_operations(code: CodeType) -> tuple[tuple[str, Any], ...]:
    steps = dis.get_instructions(code)
    own = [(op.opname, op.argval) for op in steps if op.opname.endswith(("GLOBAL", "DEREF"))]
    inner = [_named_operations(part) for part in code.co_consts if isinstance(part, CodeType)]
    return tuple(dict.fromkeys(chain(own, *inner)))


def _home(value: Any) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]


def _from_library(value: Any) -> bool:
    return _home(value) in LIBRARIES and _home(value) != "__main__"


def essence(code: CodeType) -> tuple[list[Any], str]:
    """What decides what code does, and nothing of where it stands: its constants, and the rest."""
    constants = [essence(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags
    return constants, repr((code.co_code, code.co_exceptiontable, names, shape))


def _constant(value: Any) -> Any:
    """A full description of a value that compiled code would freeze, or else ``TypeError``."""
    kind = type(value)
    if value is None or kind in (bool, int, float, complex, str) or isinstance(value, np.dtype):
        return repr(value)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return kind.__name__, repr(value.dtype), value.shape, value.tobytes()
    if isinstance(value, tuple):
        return _constant(kind), [_constant(item) for item in value]
    if isinstance(value, type) and issubclass(value, tuple | Exception):
        fields = getattr(value, "_fields", ()), repr(getattr(value, "_field_defaults", ""))
        return value.__module__, value.__qualname__, fields
    if value is note or kind is np.ufunc or (_from_library(value) and hasattr(value, "__name__")):
        return getattr(value, "__module__", ""), value.__name__
    raise TypeError


def _arrays(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return [array for item in value for array in _arrays(item)]
    return [value] if isinstance(value, np.ndarray) else []
