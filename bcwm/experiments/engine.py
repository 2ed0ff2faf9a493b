"""Do one piece of work on many items: with progress, on every core or a cluster, and resumably."""

import json
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing import connection
from numbers import Integral
from pathlib import Path
from typing import Any

import cloudpickle
import loky
import numpy as np
from tqdm import tqdm

from bcwm.experiments.digest import Digest, fingerprint
from bcwm.experiments.results import replace
from companion.compiling import clock
from companion.io.files import FileName, notice

TRIAL = 1.0  # seconds of work, from which the length of the rest is judged
WORTH_A_WORKER = 5.0  # seconds of work; a new process spends about two on its imports
OPAQUE = "a method holds something whose changes cannot be seen"

Work = Callable[[Any], Any]
Results = Iterator[tuple[int, Any]]


@dataclass(frozen=True)
class Engine:
    """Where work runs and is kept. The results do not depend on it.

    Attributes:
        workers: Processes. None takes up to one a core, once the work is seen to be long enough.
        scheduler: The address of a Dask cluster, to use instead.
        checkpoints: A folder that keeps finished items, and from which the same work resumes.
        progress: Whether to show a bar once the work has taken two seconds.
    """

    workers: int | None = 1
    scheduler: str | None = None
    checkpoints: FileName | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if not (self.workers is None or (isinstance(self.workers, Integral) and self.workers > 0)):
            raise ValueError(f"the number of workers must be 1 or more, not {self.workers!r}")

    def map(
        self,
        work: Work,
        items: Sequence[Any],
        label: str,
        final: Callable[[Any], bool] = lambda _: True,
    ) -> list[Any]:
        """``work(item)`` for each item. It returns plain values, which are kept if ``final``."""
        files = self._files(work, items)
        done = {}
        for index, file in enumerate(files):
            with suppress(FileNotFoundError, ValueError):  # not done yet, or lost in a power cut
                done[index] = json.loads(file.read_bytes())
        left = {index: item for index, item in enumerate(items) if index not in done}
        pause = 0.2 if sys.stderr.isatty() else 5
        bar: dict[str, Any] = {"mininterval": pause} if self.progress else {"disable": True}
        with tqdm(desc=label, total=len(items), initial=len(done), delay=2, **bar) as meter:
            for index, result in self._results(work, left):
                done[index] = result
                if files and final(result):
                    replace(files[index], json.dumps(result, default=np.ndarray.tolist).encode())
                meter.update()
        return [done[index] for index in range(len(items))]

    def _files(self, work: Work, items: Sequence[Any]) -> list[Path]:
        if self.checkpoints is None:
            return []
        if (key := fingerprint(work, outside=True)) is None:
            notice(f"no checkpoints: {OPAQUE}")
            return []
        digest = Digest()  # one for all, since they share a catalog
        return [Path(self.checkpoints, key, f"{digest([item])}.json") for item in items]

    def _results(self, work: Work, left: dict[int, Any]) -> Results:
        """Empty ``left``. The first item is done here, so that workers find the code compiled."""
        everything = len(left)
        yield from _here(work, left, until=lambda: len(left) < everything)
        workers, start, total = self.workers or 1, clock(), len(left)
        if self.workers is None and not self.scheduler:
            yield from _here(work, left, until=lambda: clock() > start + TRIAL)
            expected = (clock() - start) / max(total - len(left), 1) * len(left)
            workers = (
                min(loky.cpu_count(), len(left), int(expected / WORTH_A_WORKER)) if left else 1
            )
        if left and (self.scheduler or workers > 1):
            try:
                yield from self._shared(work, left, workers)
            except _CannotTravelError as cause:
                notice(f"running in this process alone: {cause}")
        yield from _here(work, left, until=lambda: False)

    def _shared(self, work: Work, left: dict[int, Any], workers: int) -> Results:
        try:
            parcel = cloudpickle.dumps(work), fingerprint(work)
        except Exception as error:
            raise _CannotTravelError(f"a method cannot be sent to workers ({error})") from None
        if parcel[1] is None:
            raise _CannotTravelError(OPAQUE)
        try:
            with _cluster(self.scheduler) if self.scheduler else _processes(workers) as pool:
                if self.workers is None and not self.scheduler:  # lose no time while they start
                    yield from _here(work, left, until=pool.submit(_unpack, parcel).done)
                futures = {pool.submit(_do, parcel, item): index for index, item in left.items()}
                for future in as_completed(futures):
                    yield futures[future], future.result()
                    del left[futures[future]]
        except BrokenExecutor:
            advice = "to resume" if self.checkpoints else "with checkpoints= to keep what is done"
            raise ChildProcessError(
                f"a worker was killed, perhaps for lack of memory: rerun {advice}"
            ) from None


class _CannotTravelError(Exception):
    """Workers would not run the code that this process has."""


def _here(work: Work, left: dict[int, Any], until: Callable[[], bool]) -> Results:
    for index in list(left):
        if until():
            return
        yield index, work(left.pop(index))


def _unpack(parcel: tuple[bytes, str | None]) -> None:
    _unpacked(*parcel)


def _do(parcel: tuple[bytes, str | None], item: Any) -> Any:
    return _unpacked(*parcel)(item)


@lru_cache(maxsize=1)
def _unpacked(pickled: bytes, expected: str | None) -> Any:
    with suppress(Exception):
        work = pickle.loads(pickled)
        if fingerprint(work) == expected:
            return work
    raise _CannotTravelError(
        "the workers' code differs, by a patch made here or another version of bcwm or a library"
    )


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    """loky's workers, unlike the standard library's, do not run the user's script again."""
    lifeline, our_end = connection.Pipe(duplex=False)
    with lifeline, our_end:
        pool = loky.ProcessPoolExecutor(workers, initializer=_follow, initargs=(lifeline,))
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _follow(lifeline: connection.Connection) -> None:
    """In a worker: leave Ctrl-C to the parent, and exit as soon as it is killed."""

    def wait() -> None:
        connection.wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker

        client = Client(address, set_as_default=False, timeout=10)
    except ImportError:
        raise ValueError("a cluster needs Dask: install this package with the extra dask") from None
    except OSError:
        raise ValueError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise BrokenExecutor from None
