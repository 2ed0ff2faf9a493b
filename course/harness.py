"""The program that runs a student's code. The grader sends it steps, each as a line of JSON.

It is started as a script inside the sandbox, where the rest of ``course`` cannot be seen.
"""

import builtins
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

MEMORY = 4 * 2**30  # bytes


class Session:
    """A student's namespace, and the test that is under way."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.scope: dict[str, Any] = {}

    def run(self, code: str) -> None:
        """Run a piece of the notebook."""
        exec(code, self.namespace)

    def visible(self, code: str, given: str, answers: Sequence[str]) -> None:
        """Begin a test of the named answers.

        The test has a namespace of its own, with a fresh copy of the given code. So nothing that a
        student redefines can change it, and its names cannot clash with theirs.
        """
        if any(name not in self.namespace for name in answers):
            raise NotImplementedError
        self.scope = {"credit": 1.0}
        exec(given, self.scope)
        self.scope |= {name: self.namespace[name] for name in answers}
        exec(code, self.scope)

    def hidden(self, code: str) -> float:
        """Finish the test, and return the share of its points that it sets in ``credit``."""
        exec(code, self.scope)
        return float(max(0.0, min(self.scope["credit"], 1.0)))


def serve() -> None:
    """Answer each step with its credit or the name of its error."""
    steps, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    session = Session(_notebook_namespace())
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if sys.platform == "linux":
        import resource

        for kind, most in [(resource.RLIMIT_DATA, MEMORY), (resource.RLIMIT_FSIZE, MEMORY // 16)]:
            if not 0 <= resource.getrlimit(kind)[1] < most:
                resource.setrlimit(kind, (most, most))

    def reply(**fields: object) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    watching = False
    for action, code, *more in map(json.loads, steps):
        if not watching and re.search(r"\bimport\b", code) and re.search(r"\b(bcwm|ids)\b", code):
            watching = True
            _report_compiling(reply)
        try:
            reply(credit=getattr(session, action)(code, *more))
        except BaseException as error:
            reply(error=type(error).__name__[:40])


def _notebook_namespace() -> dict[str, Any]:
    """IPython's names, for magics and ``display``. Nobody is there to type, or to install for."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.system = lambda command: None
    vars(builtins)["input"] = lambda prompt="": ""
    return shell.user_ns


def _report_compiling(reply: Callable[..., None]) -> None:
    """A solver's first call may compile it, which is not the student's time."""
    from numba.core import event

    class Reporter(event.Listener):
        def on_start(self, _: event.Event) -> None:
            reply(compiling=+1)

        def on_end(self, _: event.Event) -> None:
            reply(compiling=-1)

    event.register("numba:compile", Reporter())


if __name__ == "__main__":
    serve()
