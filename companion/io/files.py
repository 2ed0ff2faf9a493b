"""Opening a user's file: the size limit, notices, and errors that name the file."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_BYTES = 256_000_000

FileName = str | os.PathLike[str]

# For input that was read, but perhaps not as meant. Unless logging is set up, it goes to stderr.
NOTICES = logging.getLogger("companion")
notice = NOTICES.warning


class FileError(ValueError):
    """Bad input, in a message that begins with the name of the file."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name, once, before any ``ValueError`` from the block, if ``source`` is one."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, FileError) or not isinstance(source, str | os.PathLike):
            raise
        raise FileError(f"{source}: {error}") from None


@contextmanager
def collector_paused() -> Iterator[None]:
    """Parsing and compiling make millions of objects, and searching them for garbage is slow."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_bytes(path: FileName) -> bytes:
    """Return the content of a file that is neither empty nor past the limit."""
    too_large = ValueError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    size = Path(path).stat().st_size
    if size > MAX_BYTES:
        raise too_large
    with Path(path).open("rb") as file:
        content = file.read(size or MAX_BYTES + 1)  # a pipe has no size
    if len(content) > MAX_BYTES:
        raise too_large
    if not content:
        raise ValueError("the file is empty")
    return content
