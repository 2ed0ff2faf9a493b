"""A hash of code as it stands in this process, with all the values that it can reach.

Files say too little: a constant may have been patched, and a notebook's function has no file.
"""

import copyreg
import dis
import hashlib
import os
import pkgutil
import sys
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from bcwm.cloud import Catalog
from companion.compiling.text import essence, used_by

# Methods are imported by name, so no reference leads to them: these modules count whole.
DECIDING = "check cloud instances job methods plan problem core paper baselines solvers"
CACHES = ("twin", "_abc_impl")


class Digest:
    """Hashes values by their content, and libraries by their names and versions.

    Attributes:
        texts: The strings that it met, some of which may name files, and the files of modules.
    """

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._seen: dict[int, tuple[Any, str]] = {}  # holds the value, so that its id stays its own
        self._depth = 0

    def __call__(self, value: Any) -> str:
        if type(value) is str:
            self.texts.add(value)
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, f"cycle {self._depth}"
            self._depth += 1
            kind = ModuleType if isinstance(value, ModuleType) else type(value)  # see share_patches
            parts = [kind.__name__, *map(self, self._parts(value))]
            self._depth -= 1
            self._seen[id(value)] = value, hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, tuple):
            return value
        if kind in (dict, MappingProxyType):
            return [*value, *value.values()]
        if isinstance(value, set | frozenset):
            return sorted(map(self, value))
        if kind is np.ndarray and not value.dtype.hasobject:
            return repr((value.dtype.descr, value.shape)), value.tobytes()
        if isinstance(value, os.PathLike):
            return [os.fspath(value)]
        if kind is CodeType:
            return essence(value)
        if isinstance(value, ModuleType):
            return self._module(value)
        home = sys.modules.get(str(getattr(value, "__module__", "")))
        name = str(getattr(value, "__name__", ""))
        if (
            home
            and _is_library(home)
            and (isinstance(value, type) or vars(home).get(name) is value)
        ):
            return sys.modules[home.__name__.partition(".")[0]], home.__name__, name
        if kind is FunctionType:
            return _function(value)
        if isinstance(value, type):
            return name, value.__bases__, _members(value)
        if isinstance(value, property | cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if hasattr(value, "__wrapped__"):  # compiled, cached, or a static or class method
            return [value.__wrapped__]
        reducer: Any = copyreg.dispatch_table.get(kind)
        state = reducer(value) if reducer else value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in state]

    def _module(self, module: ModuleType) -> Any:
        self.texts.add(str(vars(module).get("__file__")))
        if _is_library(module) or module.__name__.partition(".")[0] == "bcwm":
            return module.__name__, str(vars(module).get("__version__"))
        for folder in vars(module).get("__path__", ()):  # its modules may not be loaded yet
            self.texts.update(map(str, Path(folder).rglob("*.py")))
        return module.__name__, _members(module)


def fingerprint(work: Any = None, *, outside: bool = False) -> str | None:
    """A hash of the package and of ``work``, or None if ``work`` holds what cannot be seen into.

    With ``outside``, it also follows the files and environment variables that ``work`` names.
    """
    ours, theirs = Digest(), Digest()
    try:
        parts = [ours([*map(_members, _deciding()), Catalog.paper().types.to_csv()]), theirs(work)]
    except Exception:  # a lock, an open file, or whatever an object's own pickling may raise
        return None
    parts.append(ours([import_module("numba"), np]))
    if outside:
        variables = filter(str.isupper, theirs.texts & os.environ.keys())
        files = map(os.stat, sorted(filter(os.path.isfile, theirs.texts)))
        parts.append(ours([(file.st_size, file.st_mtime_ns) for file in files]))
        parts.append(ours([(name, os.environ[name]) for name in sorted(variables)]))
    return ours(parts)[:16]


def _deciding() -> list[ModuleType]:
    modules = [import_module(f"bcwm.{name}") for name in DECIDING.split()]
    return modules + [
        import_module(inner.name)
        for module in modules
        for inner in pkgutil.iter_modules(vars(module).get("__path__", []), f"{module.__name__}.")
    ]


def _function(function: Any) -> tuple[Any, ...]:
    code, uses, space = function.__code__, used_by(function), function.__globals__.get("__name__")
    imports = []
    if space in sys.modules and _is_library(sys.modules[space]):  # the wrapper of a decorator
        uses = {name: uses[name] for name in code.co_freevars}
    elif not str(space).startswith("bcwm."):
        imports = list(_imports(code))
    defaults = function.__defaults__, function.__kwdefaults__
    return code, repr([*uses]), [*uses.values()], imports, defaults, _members(function)


def _members(owner: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in sorted(vars(owner).items())
        if name not in CACHES and (not name.startswith("__") or isinstance(value, FunctionType))
    }


def _imports(code: CodeType) -> Iterator[ModuleType]:
    """The modules that a function imports as it runs."""
    for operation in dis.get_instructions(code):
        if operation.opname == "IMPORT_NAME":
            yield import_module(operation.argval)
        elif isinstance(operation.argval, CodeType):
            yield from _imports(operation.argval)


def _is_library(module: ModuleType) -> bool:
    top = module.__name__.partition(".")[0]
    installed = "-packages" in str(vars(module).get("__file__"))
    known = top in sys.stdlib_module_names or top == "companion"
    return top not in ("bcwm", "__main__") and (installed or known)
