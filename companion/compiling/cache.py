"""Machine code on disk, named by a hash of all that went into it. It is only ever a speed-up."""

import hashlib
import os
import pickle
import sys
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from llvmlite.binding import address_of_symbol
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from companion.io.output import write_files

NAME = "cloud-workflows-companion"
MOST_VERSIONS = 24  # of one function
MOST_IDLE = 30 * 24 * 3600  # seconds

_SETTINGS: Any = numba.config
_OUR_COMPILER = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
_VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_TOOLS = hashlib.sha256(_OUR_COMPILER + repr(_VERSIONS).encode()).hexdigest()


def folder() -> Path:
    """Where the entries are. It can be deleted at any time."""
    chosen = _SETTINGS.CACHE_DIR
    return Path(chosen, NAME) if chosen else platformdirs.user_cache_path(NAME)


class DiskCache(NullCache):
    """Takes the place of numba's cache, which sees no change outside a function's own file."""

    def __init__(self, name: str, key: str) -> None:
        self.name, self.key = name.strip("<>"), key

    def load_overload(self, kinds: Any, context: Any) -> Any:
        """The stored result, or None if there is none that is whole."""
        with suppress(Exception):
            file = self._file(kinds, context.codegen())
            content = file.read_bytes()
            if content[:32] == _seal(file, content[32:]):
                with suppress(OSError):
                    os.utime(file)  # in use, so not to be pruned
                symbols, parts = pickle.loads(content[32:])
                _provide(symbols, context)
                return CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, kinds: Any, result: Any) -> None:
        """Store a result if that can be done, and drop entries that have fallen out of use."""
        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        with suppress(Exception):
            file = self._file(kinds, result.codegen)
            content = dumps((_outside_symbols(result.library._final_module), result._reduce()))
            file.parent.mkdir(parents=True, exist_ok=True)
            self._prune()
            write_files({file: _seal(file, content) + content})

    def _file(self, kinds: Any, generator: Any) -> Path:
        variables = sorted(name for name in os.environ if name.startswith("NUMBA_"))
        settings = [(name, os.environ[name]) for name in variables if "CACHE" not in name]
        arguments, processor = list(map(_spelled_out, kinds)), generator.magic_tuple()
        parts = self.key, arguments, processor, _TOOLS, settings, _SETTINGS.BOUNDSCHECK
        return folder() / f"{self.name}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:32]}.nbc"

    def _prune(self) -> None:
        used = {file: file.stat().st_mtime for file in folder().rglob("*") if file.is_file()}
        own = [file for file in used if file.name.startswith(f"{self.name}-")]
        surplus = sorted(own, key=used.__getitem__, reverse=True)[MOST_VERSIONS - 1 :]
        for file in {*surplus, *(file for file in used if used[file] < time.time() - MOST_IDLE)}:
            file.unlink(missing_ok=True)


def _outside_symbols(module: Any) -> list[str]:
    used = chain(module.functions, module.global_variables)
    return [each.name for each in used if each.is_declaration and each.name[:5] != "llvm."]


def _provide(symbols: list[str], context: Any) -> None:
    """Load the whole of numba only if the code needs it: that is a third of a small run."""
    rtsys.initialize(context)
    known = context.codegen()._engine.is_symbol_defined
    if not all(known(name) or address_of_symbol(name) for name in symbols):
        context.refresh()


def _seal(file: Path, content: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + content).digest()


def _spelled_out(kind: Any) -> Any:
    """An argument's type with the names of its fields, which numba's own name for it leaves out."""
    parts = [_spelled_out(part) for part in getattr(kind, "types", ())]
    home = getattr(getattr(kind, "instance_class", None), "__module__", "")
    return str(kind), home, getattr(kind, "fields", ()), parts
