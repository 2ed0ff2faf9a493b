"""Where a submission runs: what it can see and write, and for how long."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

HARNESS = Path(__file__).resolve().with_name("harness.py")
PACKAGES = ("bcwm", "ids", "companion", "companion_data")
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
TICK = 0.25  # seconds between two looks at a running step
MOST_PROCESSES = 100
MOST_COMPILING = 600.0  # seconds
NO_SANDBOX = (
    "Install bubblewrap (sudo apt-get install bubblewrap; it needs Linux or WSL 2). In a throwaway "
    "virtual machine you can go on with --no-sandbox, and then a submission can read the solutions"
)


class Stopped(Exception):
    """A step has ended its process: by ``time``, by ``memory`` or by a ``crash``."""


class Sandbox(NamedTuple):
    """``secrets`` stay hidden even if they lie in a folder that Python needs."""

    secrets: Sequence[Path]
    cache: Path  # of bytecode and machine code
    enabled: bool = True

    def check(self) -> None:
        """Refuse to go on unless a process can be confined here."""
        if not self.enabled:
            return
        if not shutil.which("bwrap"):
            raise ValueError(f"there is no sandbox for the students' code. {NO_SANDBOX}")
        with TemporaryDirectory() as scratch:
            command = [*self._bubblewrap(Path(scratch), trusted=False), sys.executable, "-c", ""]
            trial = subprocess.run(command, capture_output=True, text=True, check=False)
        if trial.returncode:
            raise ValueError(
                f"the sandbox does not start ({trial.stderr.strip()}). See 'The sandbox' in "
                "book/teaching.md for how to allow it, or how to go on with --no-sandbox"
            )

    @contextmanager
    def start(self, *, trusted: bool) -> Iterator["Worker"]:
        """A new process in a new scratch folder. Only a trusted one may add to the cache."""
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            self.cache.mkdir(parents=True, exist_ok=True)
            environment = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), scratch) | {
                "PATH": os.defpath,
                "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
                "PYTHONPATH": os.pathsep.join(str(p.parent) for p in _packages()),
                "PYTHONPYCACHEPREFIX": str(self.cache / "bytecode"),
                "PYTHONBREAKPOINT": "0",
                "PYTHONHASHSEED": "0",
                "PYTHONUTF8": "1",
                "NUMBA_CACHE_DIR": str(self.cache / "numba"),
                "MPLBACKEND": "agg",
                "OPENBLAS_NUM_THREADS": "1",  # idle threads would use up memory and time
            }
            command = self._bubblewrap(Path(scratch), trusted) if self.enabled else []
            process = psutil.Popen(
                [*command, sys.executable, "-P", str(HARNESS)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=scratch,
                env=environment,
            )
            worker = Worker(process)
            with suppress(BrokenPipeError), process:
                try:
                    yield worker
                finally:
                    worker.stop()

    def _bubblewrap(self, scratch: Path, trusted: bool) -> list[str]:
        libraries = [entry for entry in sys.path if entry.endswith("-packages")]
        python = [sys.base_prefix, sys.prefix, Path(sys.executable).resolve().parents[1]]
        needed: list[Any] = [*SYSTEM, *python, *libraries, *_packages(), HARNESS, self.cache]
        shown = {Path(path) for path in needed if Path(path).exists()} - {Path("/")}
        mounts = {path: ["--ro-bind", path, path] for path in shown}
        read_only = [Path("/dev"), Path("/")]
        for path in shown:
            for secret in (secret.resolve() for secret in self.secrets if secret.exists()):
                if secret.is_relative_to(path.resolve()):
                    at = path / secret.relative_to(path.resolve())
                    mounts[at] = ["--tmpfs", at] if at.is_dir() else ["--ro-bind", os.devnull, at]
                    read_only.append(at)
        mounts |= {path: ["--bind", path, path] for path in [scratch, *[self.cache] * trusted]}
        mounts[Path("/dev/shm")] = ["--bind", scratch, "/dev/shm"]  # for multiprocessing
        words: list[Any] = [shutil.which("bwrap"), "--unshare-all", "--cap-drop", "ALL"]
        words += ["--die-with-parent", "--new-session"]
        words += ["--dev", "/dev", "--proc", "/proc", "--chdir", scratch]
        words += [word for path in sorted(mounts) for word in mounts[path]]  # parents first
        words += [word for path in read_only for word in ("--remount-ro", path)]
        return list(map(str, words))


class Worker:
    """A running harness, and the clock of its present step.

    The clock counts the processor time of the process and its children, and the time that they all
    spend asleep. Waiting for a busy processor is free, and so is compiling, up to a limit.
    """

    def __init__(self, process: psutil.Popen) -> None:
        self.process = process
        self.used, self.limit = 0.0, float("inf")
        self.compiling, self.free = 0, MOST_COMPILING  # compilations under way, and their seconds
        self.ended = threading.Event()
        self.cause = "crash"
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, step: Sequence[object], seconds: float, *, go_on: bool = False) -> dict[str, Any]:
        """Run a step within ``seconds``, which with ``go_on`` include those of the step before."""
        self.used, self.limit = self.used * go_on, seconds
        try:
            self.process.stdin.write(json.dumps(step).encode() + b"\n")
            self.process.stdin.flush()
            while "compiling" in (reply := dict(json.loads(self.process.stdout.readline(200)))):
                self.compiling += reply["compiling"]
        except (OSError, TypeError, ValueError):
            raise Stopped(self.cause) from None
        if reply.get("error") == "MemoryError":
            raise Stopped("memory")
        return reply

    def stop(self) -> None:
        """End the process and all that it has started."""
        self.ended.set()
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def _watch(self) -> None:
        before: dict[int, float] = {}
        while not self.ended.wait(TICK):
            now, awake = {}, False
            for process in self._family():
                with suppress(psutil.Error):
                    now[process.pid] = sum(process.cpu_times()[:2])
                    awake |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            worked = sum(seconds - before.get(pid, 0) for pid, seconds in now.items())
            spent = worked if awake or worked > TICK / 20 else TICK
            if self.compiling and self.free > 0:
                self.free -= spent
            else:
                self.used += spent
            before = now
            if self.used > self.limit or len(now) > MOST_PROCESSES:
                self.cause = "time" if self.used > self.limit else "memory"
                self.stop()


def _packages() -> list[Path]:
    return [Path(str(spec.origin)).parent for name in PACKAGES if (spec := find_spec(name))]
